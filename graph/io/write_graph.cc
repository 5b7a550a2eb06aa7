#include "pgobench/graph/io/write_graph.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "pgobench/graph/io/matrix_reader.h"
#include "pgobench/graph/io/records.h"

namespace pgo {
namespace {

// g2o's Sim(3) vertices end in a camera's fx fy cx cy, which play no part in a pose graph.
constexpr std::string_view kUnitCamera = " 1 1 0 0";

// Appends records of one group, each without its line end.
class RecordWriter {
 public:
  RecordWriter(const PoseGraph& graph, std::uint64_t unused_offset_id)
      : graph_(graph),
        spelling_(Choose(Spelling::kPlanar, Spelling::kQuaternion, Spelling::kSim3Expmap)),
        unused_offset_id_(unused_offset_id) {}

  // Keeps the tag and camera of the record that it replaces, if there is one.
  void Vertex(int index, const Pose& pose, std::string* out,
              const SourceRecord* original = nullptr) const {
    *out += original ? original->type->tag
                     : Choose("VERTEX_SE2", "VERTEX_SE3:QUAT", "VERTEX_SIM3:EXPMAP");
    AppendId(graph_.ids[index], out);
    AppendPose(pose, spelling_, out);
    if (graph_.group != Group::kSim3) return;
    if (original == nullptr) {
      *out += kUnitCamera;
      return;
    }
    const TextFile text{.text = std::string(original->text)};
    LineReader line(text);
    line.Next();
    for (int k = 2 + FieldsOf(spelling_); k < line.size(); ++k) out->append(" ").append(line[k]);
  }

  void Factor(const Edge& edge, std::string* out) const {
    *out += Choose("EDGE_SE2", "EDGE_SE3:QUAT", "EDGE_SIM3:EXPMAP");
    AppendId(graph_.ids[edge.from], out);
    AppendId(graph_.ids[edge.to], out);
    Measurement(edge.measurement, edge.information, out);
  }

  void Factor(const Prior& prior, std::string* out) {
    const bool at_body = prior.offset.translation.isZero(0) &&
                         (prior.position_only || prior.offset.rotation.vec().isZero(0));
    if (prior.position_only && at_body) return PositionPrior(prior, out);
    // A sensor's position is written as its pose, with no information on the rotation.
    const bool names_offset = graph_.group != Group::kSe2 || !at_body;
    if (names_offset) DefineOffset(prior.offset, out);
    *out += Choose(at_body ? "EDGE_PRIOR_SE2" : "EDGE_SE2_OFFSET_PRIOR", "EDGE_SE3_PRIOR",
                   "EDGE_SIM3_PRIOR");
    AppendId(graph_.ids[prior.pose], out);
    if (names_offset) AppendId(unused_offset_id_ - 1, out);
    Measurement(prior.measurement, prior.information, out);
  }

 private:
  template <class T>
  T Choose(T planar, T rigid, T similar) const {
    return graph_.group == Group::kSe2 ? planar : graph_.group == Group::kSim3 ? similar : rigid;
  }

  void Measurement(const Pose& pose, const Information& information, std::string* out) const {
    AppendPose(pose, spelling_, out);
    AppendReals(graph_.group == Group::kSim3 ? Swapped(information).upper() : information.upper(),
                out);
  }

  void PositionPrior(const Prior& prior, std::string* out) const {
    const int space = SpaceDim(graph_.group);
    *out += Choose("EDGE_PRIOR_SE2_XY", "EDGE_SE3_PRIORXYZ", "EDGE_SIM3_PRIORXYZ");
    AppendId(graph_.ids[prior.pose], out);
    AppendPose(prior.measurement, space == 2 ? Spelling::kXy : Spelling::kXyz, out);
    for (int row = 0; row < space; ++row) {
      for (int column = row; column < space; ++column)
        AppendReals({{prior.information(row, column)}}, out);
    }
  }

  void DefineOffset(const Pose& offset, std::string* out) {
    if (offset_ && offset_->translation == offset.translation &&
        offset_->rotation.coeffs() == offset.rotation.coeffs()) {
      return;
    }
    offset_ = offset;
    *out += Choose("PARAMS_SE2OFFSET", "PARAMS_SE3OFFSET", "PARAMS_SE3OFFSET");
    AppendId(unused_offset_id_++, out);
    AppendPose(offset, Choose(Spelling::kPlanar, Spelling::kQuaternion, Spelling::kQuaternion),
               out);
    *out += '\n';
  }

  const PoseGraph& graph_;
  Spelling spelling_;
  std::uint64_t unused_offset_id_;
  std::optional<Pose> offset_;  // The last one defined.
};

std::string FormatRecords(const PoseGraph& graph, const Poses& poses, bool every_vertex) {
  RecordWriter writer(graph, 0);
  std::string out;
  for (int k = 0; k < graph.size(); ++k) {
    if (!every_vertex && !graph.has_vertex[k]) continue;
    writer.Vertex(k, poses[k], &out);
    out += '\n';
  }
  for (const int pose : graph.fixed) {
    out += "FIX";
    AppendId(graph.ids[pose], &out);
    out += '\n';
  }
  for (const Edge& edge : graph.edges) {
    writer.Factor(edge, &out);
    out += '\n';
  }
  for (const Prior& prior : graph.priors) {
    writer.Factor(prior, &out);
    out += '\n';
  }
  return out;
}

// Copies the source, changing only the records that must change.
class SourceRewriter {
 public:
  SourceRewriter(const LoadedGraph& loaded, const Poses& poses, const KeptFactors& keep,
                 const TextSink& sink)
      : graph_(loaded.graph),
        source_(*loaded.source),
        poses_(poses),
        keep_(keep),
        sink_(sink),
        same_group_(ResidualDim(graph_.group) == ResidualDim(source_.group)),
        writer_(graph_, source_.unused_offset_id) {}

  void Rewrite() {
    for (int k = 0; k < graph_.size(); ++k) {
      if (graph_.has_vertex[k]) continue;
      FlushIfFull();
      writer_.Vertex(k, poses_[k], &out_);
      out_ += '\n';
    }
    auto record = source_.records.begin();
    for (int file = 0; file < source_.files.size(); ++file) {
      rest_ = source_.files[file].text;
      line_end_ = LineEndOf(rest_);
      at_line_start_ = true;
      for (; record != source_.records.end() && record->file == file; ++record) Visit(*record);
      CopyAside(rest_.size());
      if (!out_.ends_with('\n')) out_ += '\n';
    }
    sink_(out_);
    sink_(deferred_);
  }

 private:
  // The last byte stays, to tell whether a line has ended.
  void FlushIfFull() {
    constexpr std::size_t kPieceBytes = 64 << 10;
    if (out_.size() < kPieceBytes) return;
    sink_(std::string_view(out_).substr(0, out_.size() - 1));
    out_.erase(0, out_.size() - 1);
  }

  // Text between records. Other programs' readers trip on byte-order marks and carriage returns.
  void CopyAside(std::size_t size) {
    std::string_view aside = rest_.substr(0, size);
    rest_.remove_prefix(size);
    while (!aside.empty()) {
      while (at_line_start_ && aside.starts_with(kByteOrderMark))
        aside.remove_prefix(kByteOrderMark.size());
      std::string_view line = aside.substr(0, aside.find(line_end_));
      at_line_start_ = line.size() < aside.size();
      aside.remove_prefix(std::min(line.size() + 1, aside.size()));
      if (line.ends_with('\r')) line.remove_suffix(1);
      out_ += line;
      if (at_line_start_) out_ += '\n';
    }
  }

  // A record may have become two priors.
  int PriorCountOf(const SourceRecord& record) const {
    const std::vector<int>& records = source_.prior_records;
    return std::ranges::equal_range(records, records[record.index]).size();
  }

  std::vector<int> KeptPriorsOf(const SourceRecord& record) const {
    std::vector<int> kept;
    for (int k = 0; k < PriorCountOf(record); ++k) {
      if (keep_.HasPrior(record.index + k)) kept.push_back(record.index + k);
    }
    return kept;
  }

  bool IsLeftOut(const SourceRecord& record) const {
    const Role role = record.type->role;
    if (record.index < 0) {  // A repeat, or a record that is no part of the graph.
      return role == Role::kVertex || role == Role::kOffset || record.type->IsFactor();
    }
    if (role == Role::kPrior) return !graph_.priors.empty() && KeptPriorsOf(record).empty();
    return (role == Role::kEdge || role == Role::kSwitch) && !keep_.HasEdge(record.index);
  }

  void Visit(const SourceRecord& record) {
    if (record.text.data() < rest_.data()) return;  // A further id of one FIX line.
    FlushIfFull();
    CopyAside(record.text.data() - rest_.data());
    rest_.remove_prefix(record.text.size());
    const Role role = record.type->role;
    // g2o drops a factor that comes before its vertices, and those may be in a later file.
    const bool defer = source_.files.size() > 1 &&
                       (role == Role::kEdge || role == Role::kPrior || role == Role::kFix);
    if (!IsLeftOut(record)) {
      Write(record, defer ? &deferred_ : &out_);
      if (!defer) return;
      deferred_ += '\n';
    }
    if (rest_.starts_with("\r\n")) rest_.remove_prefix(1);
    at_line_start_ = rest_.starts_with(line_end_);
    if (at_line_start_) rest_.remove_prefix(1);
  }

  void Write(const SourceRecord& record, std::string* out) {
    const RecordType& type = *record.type;
    const bool is_g2o = type.dialect == Dialect::kG2o || type.dialect == Dialect::kExpmap;
    const bool stays =
        same_group_ && is_g2o && (record.replacement < 0 || type.infix != Infix::kMixture);
    if (type.role == Role::kPrior && graph_.priors.empty()) {  // Dropped on reading.
      out->append("# ").append(record.text);
    } else if (type.role == Role::kVertex) {
      writer_.Vertex(record.index, poses_[record.index], out, stays ? &record : nullptr);
    } else if (type.role == Role::kEdge && !stays) {
      writer_.Factor(graph_.edges[record.index], out);
    } else if (type.role == Role::kPrior &&
               (!stays || KeptPriorsOf(record).size() < PriorCountOf(record))) {
      for (const char* separator = ""; const int prior : KeptPriorsOf(record)) {
        *out += std::exchange(separator, "\n");
        writer_.Factor(graph_.priors[prior], out);
      }
    } else {
      // An unused vertex cannot stay among those of another group.
      if (type.role == Role::kEquivalence || (&type == &kPassedOver && !same_group_)) *out += "# ";
      *out += record.replacement < 0 ? record.text : source_.replacements[record.replacement];
    }
  }

  const PoseGraph& graph_;
  const GraphSource& source_;
  const Poses& poses_;
  const KeptFactors& keep_;
  const TextSink& sink_;
  bool same_group_;
  RecordWriter writer_;
  std::string_view rest_;  // Of the current file.
  char line_end_ = '\n';
  bool at_line_start_ = true;
  std::string out_;
  std::string deferred_;
};

}  // namespace

std::string FormatGraph(const PoseGraph& graph) { return FormatRecords(graph, graph.poses, false); }

std::string FormatGraph(const PoseGraph& graph, const Poses& poses) {
  return FormatRecords(graph, poses, true);
}

std::string RewriteGraph(const LoadedGraph& loaded, const Poses& poses, const KeptFactors& keep) {
  std::string text;
  StreamRewrittenGraph(loaded, poses, keep, [&](std::string_view piece) { text += piece; });
  return text;
}

void StreamRewrittenGraph(const LoadedGraph& loaded, const Poses& poses, const KeptFactors& keep,
                          const TextSink& sink) {
  if (loaded.source && loaded.source->keeps_text) {
    return SourceRewriter(loaded, poses, keep, sink).Rewrite();
  }
  sink(FormatGraph(KeepFactors(loaded.graph, keep), poses));
}

}  // namespace pgo
