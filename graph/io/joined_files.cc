#include "pgobench/graph/io/joined_files.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace pgo {

std::vector<bool> FindSharedCopies(const GraphSource& source, const Records& records) {
  std::vector<bool> is_copy(source.records.size());
  if (source.files.size() == 1 && source.details.empty()) return is_copy;
  struct Copies {
    std::pair<int, int> owner{-1, 0};  // A file, and a robot within it.
    int of_owner = 0;
    int kept = 0;
  };
  using Ids = std::array<PoseId, 2>;
  std::map<std::tuple<Ids, Ids, const RecordType*, std::vector<double>>, Copies> factors;
  for (std::size_t k = 0; k < is_copy.size(); ++k) {
    const SourceRecord& record = source.records[k];
    if (!record.type->IsFactor()) continue;
    const RecordValues& values = records.values[k];
    const Pose& z = values.pose;
    std::vector<double> numbers = {
        z.translation.x(), z.translation.y(), z.translation.z(), z.rotation.x(),
        z.rotation.y(),    z.rotation.z(),    z.rotation.w(),    z.scale};
    numbers.insert(numbers.end(), records.MatrixOf(k).begin(), records.MatrixOf(k).end());
    const Ids offsets = record.type->HasSharedInfix() ? values.infix : Ids{};
    Copies& copies = factors[{values.ids, offsets, record.type, std::move(numbers)}];
    const std::pair owner(record.file, source.DetailsOf(k).arrival.value_or(Arrival{}).robot);
    if (owner != copies.owner) copies = {owner, 0, copies.kept};
    is_copy[k] = ++copies.of_owner <= copies.kept;
    copies.kept = std::max(copies.kept, copies.of_owner);
  }
  return is_copy;
}

void CheckChainsApart(const PoseGraph& graph, const GraphSource& source) {
  std::vector<int> first_file(graph.size(), -1);  // With the step from each pose to the next.
  std::vector<Tally> overlaps(source.files.size());
  for (std::size_t k = 0; k < graph.edges.size(); ++k) {
    const Edge& edge = graph.edges[k];
    if (!edge.trusted) continue;
    const int file = source.records[source.edge_records[k]].file;
    int& first = first_file[std::min(edge.from, edge.to)];
    if (first < 0) first = file;
    if (first != file) overlaps[file].Add(source.edge_records[k]);
  }
  for (const Tally& overlap : overlaps) {
    // A file of loops may well join a few neighbours.
    if (overlap.count < std::max(2, graph.size() / 10)) continue;
    source.Fail(overlap.first,
                "an earlier file has other odometry between the same ids; if these are two runs, "
                "--sessions gives each file its own ids and frame, and if one, join the files");
  }
}

}  // namespace pgo
