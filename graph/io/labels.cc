#include "pgobench/graph/io/labels.h"

#include <algorithm>
#include <map>
#include <optional>

#include <fmt/format.h>

namespace pgo {
namespace {

bool IsOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

struct LabelColumns {
  int edge = -1;
  int from = 0;
  int to = 1;
  int label = 2;
  // If the label's heading is a question, such as "outlier": whether a yes means a false factor.
  std::optional<bool> yes_is_false;
};

// Nothing, unless the line names the columns.
std::optional<LabelColumns> LabelColumnsOf(const LineReader& heading) {
  LabelColumns columns{.from = -1, .to = -1, .label = -1};
  for (int k = 0; k < heading.size(); ++k) {
    const std::string name = Lowered(heading[k]);
    if (name == "edge") columns.edge = k;
    if (IsOneOf(name, {"from", "i", "id1", "source"})) columns.from = k;
    if (IsOneOf(name, {"to", "j", "id2", "target"})) columns.to = k;
    const bool asks_false = IsOneOf(name, {"outlier", "is_outlier", "is_false", "rejected"});
    const bool asks_true = IsOneOf(name, {"inlier", "is_inlier", "is_true"});
    if (name != "label" && !asks_false && !asks_true) continue;
    if (columns.label >= 0) heading.Fail("two columns hold labels; keep one");
    columns.label = k;
    if (name != "label") columns.yes_is_false = asks_false;
  }
  if (columns.from < 0 || columns.to < 0) return std::nullopt;
  if (columns.label < 0) heading.Fail("no column is named label, inlier or outlier");
  return columns;
}

bool LabelIsFalse(const LineReader& line, const LabelColumns& columns) {
  const std::string word = Lowered(line[columns.label]);
  if (columns.yes_is_false) {
    if (IsOneOf(word, {"1", "1.0", "true", "yes"})) return *columns.yes_is_false;
    if (IsOneOf(word, {"0", "0.0", "false", "no"})) return !*columns.yes_is_false;
    line.Fail(Quoted(word) + " does not answer the column's heading; write 1 or 0");
  }
  if (IsOneOf(word, {"outlier", "false"})) return true;
  if (IsOneOf(word, {"inlier", "true", "odometry"})) return false;
  line.Fail(Quoted(word) + " does not say whether this is true or false; write inlier or outlier" +
            (ToReal(word) ? ", or head the columns from,to,inlier or from,to,outlier" : ""));
}

struct LabelRow {
  int line;
  bool is_false;
};

// The factors that have the same ids, in the graph's order, and the rows that name them.
struct LabelledFactors {
  std::vector<int> factors;
  std::vector<LabelRow> rows;
};

// Numbers the priors after the edges.
class Labeller {
 public:
  Labeller(const TextFile& file, LoadedGraph* loaded)
      : file_(file),
        loaded_(*loaded),
        graph_(loaded->graph),
        labels_(graph_.edges.size() + graph_.priors.size()) {
    int factor = 0;
    for (const Edge& edge : graph_.edges) {
      by_ids_[{graph_.ids[edge.from], graph_.ids[edge.to]}].factors.push_back(factor++);
    }
    for (const Prior& prior : graph_.priors) {
      by_ids_[{graph_.ids[prior.pose], std::nullopt}].factors.push_back(factor++);
    }
  }

  void AddRow(const LineReader& line, const LabelColumns& columns) {
    if (line.size() <= std::max({columns.edge, columns.from, columns.to, columns.label})) {
      line.Fail(
          "a row needs two ids and a label, such as 12,40,outlier; or for a prior, 12,,outlier");
    }
    const PoseId from = line.Id(columns.from);
    const LabelRow row{line.number(), LabelIsFalse(line, columns)};
    if (line[columns.to].empty()) {
      if (loaded_.counts.dropped_priors > 0) return;
      const auto priors = by_ids_.find({from, std::nullopt});
      if (priors == by_ids_.end()) line.Fail(fmt::format("pose {} has no prior", from));
      return priors->second.rows.push_back(row);
    }
    const PoseId to = line.Id(columns.to);
    auto edges = by_ids_.find({from, to});
    if (edges == by_ids_.end()) edges = by_ids_.find({to, from});
    if (edges == by_ids_.end()) line.Fail(fmt::format("no edge joins {} and {}", from, to));
    if (columns.edge < 0) return edges->second.rows.push_back(row);
    const std::uint64_t edge = line.Id(columns.edge);
    if (edge >= graph_.edges.size() ||
        !std::ranges::binary_search(edges->second.factors, static_cast<int>(edge))) {
      line.Fail(fmt::format("edge {} does not join {} and {}; are these another graph's labels?",
                            edge, from, to));
    }
    Set(static_cast<int>(edge), row);
  }

  // `lists_all`: whether a loop without a row is a fault, whatever the other rows say.
  void Finish(bool lists_all) {
    for (const auto& [ids, named] : by_ids_) Assign(named);
    const bool unlisted_are_false = LabelUnlistedLoops(lists_all);
    loaded_.is_false.clear();
    loaded_.prior_is_false.clear();
    for (std::size_t k = 0; k < labels_.size(); ++k) {
      (k < graph_.edges.size() ? loaded_.is_false : loaded_.prior_is_false)
          .push_back(labels_[k] ? labels_[k]->is_false : IsLoop(k) && unlisted_are_false);
    }
  }

 private:
  bool IsLoop(std::size_t factor) const {
    return factor < graph_.edges.size() && !graph_.edges[factor].trusted;
  }

  void Set(int factor, const LabelRow& row) {
    if (labels_[factor] && labels_[factor]->is_false != row.is_false) {
      FailAt(file_.name, row.line, fmt::format("line {} says the opposite", labels_[factor]->line));
    }
    labels_[factor] = row;
  }

  void Assign(const LabelledFactors& named) {
    const bool lone = named.factors.size() == 1;
    if (!lone && !named.rows.empty() && named.rows.size() != named.factors.size()) {
      FailAt(file_.name, named.rows.front().line,
             fmt::format("{} factors have these ids, and the file has {} for them; give each one "
                         "a row, in the graph's order",
                         named.factors.size(), Counted(named.rows.size(), "row")));
    }
    for (std::size_t k = 0; k < named.rows.size(); ++k)
      Set(named.factors[lone ? 0 : k], named.rows[k]);
  }

  // A list of only the false loops, or of only the true ones, implies the rest. Returns whether
  // those are false.
  bool LabelUnlistedLoops(bool lists_all) {
    std::vector<int> unlisted;
    bool any_false = false;
    bool any_true_loop = false;
    for (std::size_t k = 0; k < labels_.size(); ++k) {
      if (labels_[k]) {
        any_false |= labels_[k]->is_false;
        any_true_loop |= IsLoop(k) && !labels_[k]->is_false;
      } else if (IsLoop(k)) {
        unlisted.push_back(k);
      }
    }
    if (unlisted.empty()) return false;
    if (lists_all || any_false == any_true_loop) {
      const Edge& edge = graph_.edges[unlisted.front()];
      throw InputError(fmt::format(
          "{}: has no row for the loop from {} to {} ({} in all); label every loop, or list only "
          "the false ones or only the true ones, as from,to,label",
          file_.name, graph_.ids[edge.from], graph_.ids[edge.to],
          Counted(unlisted.size(), "loop")));
    }
    loaded_.notices.push_back(
        fmt::format("{}: lists only what is {}, so the rest is taken as {} ({})", file_.name,
                    any_false ? "false" : "true", any_true_loop ? "false" : "true",
                    Counted(unlisted.size(), "loop")));
    return any_true_loop;
  }

  const TextFile& file_;
  LoadedGraph& loaded_;
  const PoseGraph& graph_;
  std::vector<std::optional<LabelRow>> labels_;  // Per factor.
  std::map<std::pair<PoseId, std::optional<PoseId>>, LabelledFactors> by_ids_;
};

// A title has no id where a row has one.
bool IsLabelRow(const LineReader& line) {
  return ToId(line[0]) || (line.size() > 1 && ToId(line[1]));
}

}  // namespace

void ReadLabels(const std::filesystem::path& path, LoadedGraph* loaded) {
  ParseLabels(ReadTextFile(path), loaded);
}

void ParseLabels(const TextFile& file, LoadedGraph* loaded) {
  LineReader line(file, LineReader::Separator::kTable);
  std::optional<LabelColumns> named;
  bool more = line.Next();
  for (; more && !named && !IsLabelRow(line); more = line.Next()) named = LabelColumnsOf(line);
  if (!more) throw InputError(file.name + ": has no labels");
  const LabelColumns columns = named.value_or(LabelColumns{});
  Labeller labeller(file, loaded);
  for (; more; more = line.Next()) {
    if (!named && line.size() > 3) {
      line.Fail("with more than three columns, a heading must name from, to and label");
    }
    labeller.AddRow(line, columns);
  }
  labeller.Finish(/*lists_all=*/columns.edge >= 0);
}

}  // namespace pgo
