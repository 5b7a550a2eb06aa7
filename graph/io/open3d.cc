// Open3D's PoseGraph. Matrices are flat, column by column. An edge's transformation is
// X_target⁻¹ X_source, so our edge runs from its target to its source.
#include "pgobench/graph/io/open3d.h"

#include <fmt/format.h>

#include "pgobench/graph/io/json_field.h"
#include "pgobench/graph/io/matrix_reader.h"
#include "pgobench/graph/io/record_sink.h"

namespace pgo {
namespace {

constexpr RecordType kOpen3dNode{
    .tag = "PoseGraphNode", .role = Role::kVertex, .dialect = Dialect::kOpen3d};
constexpr RecordType kOpen3dCertainEdge{.tag = "PoseGraphEdge",
                                        .role = Role::kEdge,
                                        .dialect = Dialect::kOpen3d,
                                        .trust = Trust::kCertain};
constexpr RecordType kOpen3dUncertainEdge{.tag = "PoseGraphEdge",
                                          .role = Role::kEdge,
                                          .dialect = Dialect::kOpen3d,
                                          .trust = Trust::kDoubted};

Pose Open3dPose(const JsonField& field) {
  const Eigen::Matrix4d transform(field.Reals(16).data());
  return field.Checked([&] { return PoseOfTransform(transform); });
}

PoseId Open3dNodeId(const JsonField& field, std::size_t nodes) {
  if (field.Id() >= nodes) {
    field.Fail(
        fmt::format("names node {}, but the file has {}", field.Id(), Counted(nodes, "node")));
  }
  return field.Id();
}

void AppendJsonList(std::string_view key, std::span<const double> values, std::string* out) {
  *out += fmt::format(R"(, "{}": )", key);
  const std::size_t first_comma = out->size();
  AppendReals(values, out, ',');
  (*out)[first_comma] = '[';
  *out += ']';
}

void AppendTransform(std::string_view key, const Pose& pose, std::string* out) {
  Eigen::Matrix4d transform = Eigen::Matrix4d::Identity();
  transform.topRows<3>() << pose.rotation.toRotationMatrix(), pose.translation;
  AppendJsonList(key, {transform.data(), 16}, out);
}

// Open3D refuses an object without its class and version.
std::string Open3dHeading(std::string_view class_name) {
  return fmt::format(R"({{"class_name": "{}", "version_major": 1, "version_minor": 0)", class_name);
}

void AppendOpen3dEdge(const Edge& edge, double confidence, Cost cost, std::string* out) {
  *out += Open3dHeading("PoseGraphEdge");
  *out += fmt::format(
      R"(, "source_node_id": {}, "target_node_id": {}, "uncertain": {}, "confidence": {})", edge.to,
      edge.from, !edge.trusted, confidence);
  AppendTransform("transformation", edge.measurement, out);
  SmallMatrix information = Swapped(edge.information).Matrix();
  if (cost == Cost::kG2o) {  // From half the angle to the full one.
    information.topRows(3) /= 2;
    information.leftCols(3) /= 2;
  }
  AppendJsonList("information", {information.data(), 36}, out);
  *out += '}';
}

std::string Open3dText(const PoseGraph& graph, const Poses& poses, Cost cost,
                       const std::vector<double>& confidences) {
  RequireOpen3dGroup(graph.group, "cannot write");
  std::string out = Open3dHeading("PoseGraph") + ",\n\"nodes\": [";
  const auto next_line = [&] { out += out.ends_with('[') ? "\n" : ",\n"; };
  for (const Pose& pose : poses) {
    next_line();
    out += Open3dHeading("PoseGraphNode");
    AppendTransform("pose", pose, &out);
    out += '}';
  }
  out += "\n],\n\"edges\": [";
  for (std::size_t k = 0; k < graph.edges.size(); ++k) {
    next_line();
    AppendOpen3dEdge(graph.edges[k], confidences[k], cost, &out);
  }
  return out + "\n]}\n";
}

}  // namespace

void ParseOpen3d(const JsonField& document, RecordSink* sink) {
  const std::vector<JsonField> nodes = document["nodes"].Elements();
  for (PoseId id = 0; id < nodes.size(); ++id) {
    sink->Add(kOpen3dNode, {.ids = {id, id}, .pose = Open3dPose(nodes[id]["pose"])},
              {.path = nodes[id].path()});
  }
  if (!document.Has("edges")) return;
  for (const JsonField& edge : document["edges"].Elements()) {
    RecordValues values;
    RecordDetails details{.path = edge.path()};
    bool uncertain = false;
    try {
      values.ids = {Open3dNodeId(edge["target_node_id"], nodes.size()),
                    Open3dNodeId(edge["source_node_id"], nodes.size())};
      values.pose = Open3dPose(edge["transformation"]);
      sink->ReadRotationFirstMatrix(edge["information"], Group::kSe3, &values);
      uncertain = edge.Has("uncertain") && edge["uncertain"].Bool();
      if (edge.Has("confidence")) details.confidence = edge["confidence"].Real();
    } catch (const InputError& error) {
      sink->SkipMalformed(error);
      continue;
    }
    sink->Add(uncertain ? kOpen3dUncertainEdge : kOpen3dCertainEdge, values, std::move(details));
  }
}

bool NamesOpen3dFile(const std::filesystem::path& path) {
  return Lowered(path.extension().string()) == ".json";
}

void RequireOpen3dGroup(Group group, std::string_view name) {
  if (ResidualDim(group) == ResidualDim(Group::kSe3)) return;
  throw InputError(
      fmt::format("{}: Open3D's format holds only se3 graphs, and this one is {}; write it as .g2o",
                  name, Name(group)));
}

std::string FormatOpen3d(const PoseGraph& graph, const Poses& poses, Cost cost) {
  return Open3dText(graph, poses, cost, std::vector<double>(graph.edges.size(), 1));
}

std::string RewriteOpen3d(const LoadedGraph& loaded, const Poses& poses, Cost cost,
                          const KeptFactors& keep) {
  std::vector<double> confidences;
  for (std::size_t k = 0; k < loaded.graph.edges.size(); ++k) {
    if (!keep.HasEdge(k)) continue;
    const GraphSource* source = loaded.source.get();
    // Open3D requires a confidence of 1 of an edge that is not uncertain.
    const bool has_own =
        !loaded.graph.edges[k].trusted && source && k < source->edge_records.size();
    confidences.push_back(has_own ? source->DetailsOf(source->edge_records[k]).confidence : 1);
  }
  return Open3dText(KeepFactors(loaded.graph, keep), poses, cost, confidences);
}

}  // namespace pgo
