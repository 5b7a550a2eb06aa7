// A front-end that confuses two places keeps confusing them for a while, so loops that join the
// same two stretches of path and agree with each other are one piece of evidence, not many.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "pgobench/solvers/consensus/check.h"
#include "pgobench/solvers/consensus/spreads.h"

namespace pgo::consensus {

class LoopLinks {
 public:
  // The edges are sorted by lower pose, then by higher.
  LoopLinks(const PoseGraph& graph, Cost cost, const Spreads& spreads);

  // Judges the same cycles against the spreads of another map.
  void SetSpreads(const Spreads& spreads);

  // Every loop is in one cluster. Two neighbours agree if chance would hardly put them so close,
  // or if they are as close as noise of this scale allows.
  std::vector<std::vector<int>> Clusters(std::optional<double> scale) const;

  // The noise scale that the links which are too close for chance suggest, if there are enough.
  std::optional<double> Scale() const;

  // How many times worse the linked loops fit a map than they fit each other, typically. It is
  // about 1 unless false loops have bent the map. `checks` is per edge.
  std::optional<double> Strain(const std::vector<Check>& checks) const;

 private:
  // The short cycle through two loops and the odometry between their ends.
  struct Link {
    int one;
    int other;
    int between;  // Poses.
    double chi2;
    double log_determinant;  // Of its covariance.
    double log_volume;       // Of its unit ellipsoid, over the room that unrelated loops have.

    double Chance(int dof) const;  // That unrelated loops agree as well.
  };

  // Of a value over the links that are too close for chance, if there are more than chance gives.
  std::optional<double> MedianOverRare(const std::function<double(const Link&)>& value) const;

  const PoseGraph* graph_;
  std::vector<Link> links_;
};

}  // namespace pgo::consensus
