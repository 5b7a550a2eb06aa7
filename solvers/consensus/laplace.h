// The Laplace approximation over the poses: the likelihood of the kept factors with the map
// integrated out, and how it would change if one factor or one run were explained differently.
#pragma once

#include <memory>

#include "pgobench/solvers/consensus/sites.h"
#include "pgobench/solvers/workspace.h"

namespace pgo::consensus {

// What the rest of the graph says about a factor, to first order.
struct Innovation {
  // The change in log likelihood if the factor were at each level. For a false factor, that is its
  // whole log density there. Levels past the best one are not worked out, and have −∞.
  std::array<float, kOdometryLevels> at_level{};
  // The same change if a kept loop or prior became false. At the first kept member of a run that
  // has several, also the change if all became false.
  float if_false = 0;
  float if_run_false = 0;
  // Of a false factor at level 0: its χ², and the log determinant of its whitened covariance.
  float chi2 = 0;
  float log_determinant = 0;
};

struct Innovations {
  std::vector<Innovation> factors;
  PerPart<PartFit> parts;
  // The robots' biases, in the axes in which both the posterior and the file's covariances rule out
  // that they are zero.
  std::vector<OdometryBias> biases;
};

class Laplace {
 public:
  // The workspace is that of the factors' graph.
  static std::unique_ptr<Laplace> Make(Workspace& workspace, const Factors& factors,
                                       const Sites& sites, bool with_drift);
  virtual ~Laplace() = default;

  struct Fitted {
    double log_likelihood = 0;
    bool converged = false;
  };
  // Moves the poses and the drift to their optimum, by at most this many Gauss-Newton steps.
  virtual Fitted Fit(int most_steps, Explanation* explanation) = 0;
  // Of the explanation that was fitted last.
  virtual Innovations Check(const Explanation& explanation) const = 0;
  // The Gauss-Newton steps so far.
  virtual int steps() const = 0;
};

}  // namespace pgo::consensus
