#include "pgobench/generators/testing.h"

#include "pgobench/generators/generator.h"

namespace pgo::test {

Scenario Generate(std::string_view spec, std::uint64_t seed) {
  GeneratorRegistry registry;
  AddBuiltInGenerators(registry);
  const auto [generator, options] = registry.generators.Configure(spec);
  return generator->generate(options, seed);
}

Scenario WithFaults(Scenario scenario, std::string_view faults, std::uint64_t seed) {
  GeneratorRegistry registry;
  AddBuiltInGenerators(registry);
  ApplyFaults(registry, faults, seed, &scenario);
  return scenario;
}

Scenario Spoil(Scenario scenario, std::string_view policy, std::uint64_t seed) {
  GeneratorRegistry registry;
  AddBuiltInGenerators(registry);
  const auto [part, options] = registry.policies.Configure(policy);
  part->spoil(options, seed, scenario.truth.poses, &scenario);
  return scenario;
}

}  // namespace pgo::test
