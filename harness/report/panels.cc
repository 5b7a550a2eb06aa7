#include "pgobench/harness/report/panels.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>
#include <set>

#include <fmt/format.h>

#include "pgobench/harness/report/names.h"

namespace pgo {
namespace {

constexpr std::size_t kMostPanelsBeforePooling = 12;

// A value that the config renamed keeps its place on the axis.
std::optional<double> LabelAsNumber(const Experiment& experiment, const std::string& axis,
                                    std::string label) {
  const auto names = experiment.renamed.find(axis);
  if (names != experiment.renamed.end() && names->second.contains(label))
    label = names->second.at(label);
  double value = 0;
  const auto [end, error] = std::from_chars(label.data(), label.data() + label.size(), value);
  if (error != std::errc() || end != label.data() + label.size()) return std::nullopt;
  return value;
}

std::size_t CountScenarios(const Experiment& experiment, const Strings& axes) {
  std::set<Strings> distinct;
  for (const Block& block : experiment.blocks) distinct.insert(LabelsAlong(axes, block.labels));
  return distinct.size();
}

// Sets of scenario axes, each of which splits the run into panels.
std::vector<Strings> ScenarioSplits(const Experiment& experiment, const PanelRequest& request) {
  Strings axes = experiment.Varying(ShortNames(experiment).scenario_axes);
  std::erase(axes, request.along);
  if (!request.pool || CountScenarios(experiment, axes) <= kMostPanelsBeforePooling) return {axes};
  const Strings part = std::erase(axes, "part") > 0 ? Strings{"part"} : Strings{};
  std::vector<Strings> splits = {part};
  for (const std::string& axis : axes) {
    Strings split = part;
    split.push_back(axis);
    if (CountScenarios(experiment, split) <= kMostPanels / 2) splits.push_back(split);
  }
  return splits;
}

// Drops the columns in which a panel has no trial, as when each scenario has counts of its own.
void DropEmptyColumns(Panel* panel) {
  for (std::size_t c = panel->columns.size(); c-- > 0;) {
    const auto empty = [c](const Panel::Series& series) { return series.cells[c].trials.empty(); };
    if (!std::ranges::all_of(panel->series, empty)) continue;
    panel->columns.erase(panel->columns.begin() + c);
    for (Panel::Series& series : panel->series) series.cells.erase(series.cells.begin() + c);
  }
}

// The table's rows are `panel_axes`, then `series_axes`.
std::vector<Panel> PanelsOfTable(const Experiment& experiment, Table table,
                                 const Strings& panel_axes, const Strings& series_axes) {
  std::multimap<double, std::size_t> columns;
  for (std::size_t c = 0; c < table.columns.size(); ++c) {
    const Strings& labels = table.columns[c].labels;
    if (const auto value =
            labels.empty() ? 0 : LabelAsNumber(experiment, table.spec.columns[0], labels[0]))
      columns.emplace(*value, c);
  }
  std::vector<Panel> panels;
  std::map<std::string, std::size_t> panel_indices;
  std::map<std::string, int> styles;
  for (std::size_t r = 0; r < table.rows.size(); ++r) {
    const std::string title = JoinLabels(panel_axes, table.rows[r].data());
    const auto [index, added] = panel_indices.emplace(title, panels.size());
    if (added) panels.push_back({.title = title});
    Panel::Series series = {JoinLabels(series_axes, table.rows[r].data() + panel_axes.size())};
    series.style = styles.emplace(series.label, styles.size()).first->second;
    for (const auto& [value, c] : columns) {
      series.cells.push_back(std::move(table.cells[r * table.columns.size() + c]));
      const Strings& labels = table.columns[c].labels;
      if (added) panels.back().columns.push_back(labels.empty() ? "" : labels[0]);
    }
    panels[index->second].series.push_back(std::move(series));
  }
  for (Panel& panel : panels) {
    if (panel.series.size() > kMostSeries) {
      panel.title += fmt::format(" (first {} of {} solvers)", kMostSeries, panel.series.size());
      panel.series.resize(kMostSeries);
    }
    DropEmptyColumns(&panel);
  }
  std::erase_if(panels, [](const Panel& panel) { return panel.columns.empty(); });
  return panels;
}

}  // namespace

std::vector<Panel> MakePanels(const Run& run, const PanelRequest& request) {
  const Experiment& experiment = run.experiment;
  const Strings settings = ShortNames(experiment).setting_axes;
  const bool compares_solvers = !experiment.Varying({"solver"}).empty();
  Strings series_axes = {"solver"};
  if (!compares_solvers) series_axes.insert(series_axes.end(), settings.begin(), settings.end());

  const MetricColumn& metric = experiment.metrics[request.metric];
  std::vector<Panel> panels;
  for (Strings axes : ScenarioSplits(experiment, request)) {
    if (compares_solvers) axes.insert(axes.end(), settings.begin(), settings.end());
    TableSpec spec = {.rows = axes};
    spec.rows.insert(spec.rows.end(), series_axes.begin(), series_axes.end());
    if (!request.along.empty()) spec.columns = {request.along};
    spec.values = {{metric.name, metric.kind == MetricKind::kRate ? "rate" : "median"}};
    for (Panel& panel : PanelsOfTable(experiment, ComputeTable(run, spec), axes, series_axes)) {
      if (panel.title.empty() || panel.title[0] == ' ') panel.title.insert(0, experiment.name);
      panels.push_back(std::move(panel));
    }
  }
  return panels;
}

Strings NumericAxes(const Experiment& experiment) {
  Strings axes = experiment.scenario_axes;
  std::erase_if(axes, [&](const std::string& axis) {
    std::set<std::string> values;
    for (const Block& block : experiment.blocks) {
      const std::string* label = FindLabel(block.labels, axis);
      if (label && !label->empty()) values.insert(*label);
    }
    return values.size() < 2 || !std::ranges::all_of(
                                    values,
                                    [&](const std::string& value) {
                                      return LabelAsNumber(experiment, axis, value).has_value();
                                    });
  });
  return axes;
}

}  // namespace pgo
