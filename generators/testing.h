// Support for tests that need a generated graph.
#pragma once

#include <cstdint>
#include <string_view>

#include "pgobench/generators/scenario.h"

namespace pgo::test {

// Such as Generate("ring:poses=100").
Scenario Generate(std::string_view spec, std::uint64_t seed = 1);
// Such as WithFaults(scenario, "parked+slip").
Scenario WithFaults(Scenario scenario, std::string_view faults, std::uint64_t seed = 1);
// With the truth as the policy's reference. Nothing is shuffled.
Scenario Spoil(Scenario scenario, std::string_view policy, std::uint64_t seed = 1);

}  // namespace pgo::test
