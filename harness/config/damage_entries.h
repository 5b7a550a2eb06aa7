// A scenario's "faults" and "outliers", with their sweeps written out.
#pragma once

#include <string>
#include <vector>

#include "pgobench/harness/config/sweeps.h"

namespace pgo {

// One value of ScenarioSpec::faults or ScenarioSpec::outliers, and its axes.
struct Damage {
  std::string spec;
  Labels labels;
};

// With no node, both give one entry that does nothing.
std::vector<Damage> ReadFaults(const PartScope& scope, const ConfigNode* node);
std::vector<Damage> ReadOutliers(const PartScope& scope, const ConfigNode* node);

}  // namespace pgo
