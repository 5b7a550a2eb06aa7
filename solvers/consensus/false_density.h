// How likely measurements are if they are false. The false members of a run measure the path truly,
// but for one unknown offset.
#pragma once

#include <memory>

#include "pgobench/solvers/consensus/sites.h"

namespace pgo::consensus {

// The log density of a false factor, and the level at which it agrees with the false ones before
// it. If it does not agree, or is the first, that is kFalse.
struct FalseTerm {
  double log_density = 0;
  Level level = kFalse;
};

class FalseDensity {
 public:
  // The explanation gives the noise and the map, and must outlive the result.
  static std::unique_ptr<FalseDensity> Make(const Factors& factors, const Explanation& explanation);
  virtual ~FalseDensity() = default;

  // The log density of the members that `levels` has as false, and the site's placing if any is
  // true. It fills in their `terms`, if there are any. Both are per factor.
  virtual double Weigh(const Site& site, std::span<const Level> levels,
                       std::span<FalseTerm> terms = {}) = 0;
  // The evidence, in nats, of finding a loop's two ends close together in the map at all. A site
  // gives it once.
  virtual double Placing(int factor) const = 0;
  // The log density of a factor that agrees with nothing.
  virtual double Unrelated(int factor, bool placed) const = 0;
};

}  // namespace pgo::consensus
