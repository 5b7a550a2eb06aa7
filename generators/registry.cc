#include "pgobench/generators/generator.h"

namespace pgo {

void AddBuiltInGenerators(GeneratorRegistry& registry) {
  PGO_REGISTER(AddGarage, registry);
  PGO_REGISTER(AddCube, registry);
  PGO_REGISTER(AddTorus, registry);
  PGO_REGISTER(AddSphere, registry);
  PGO_REGISTER(AddManhattan, registry);
  PGO_REGISTER(AddRing, registry);
  PGO_REGISTER(AddCircuit, registry);
  PGO_REGISTER(AddMonocularLoop, registry);
  PGO_REGISTER(AddInertialWalk, registry);

  PGO_REGISTER(AddVertigoPolicies, registry);
  PGO_REGISTER(AddSpoiledPolicy, registry);
  PGO_REGISTER(AddAliasedPolicy, registry);
  PGO_REGISTER(AddDisguisedPolicies, registry);

  PGO_REGISTER(AddParkedFault, registry);
  PGO_REGISTER(AddBiasFaults, registry);
  PGO_REGISTER(AddSlipFault, registry);
  PGO_REGISTER(AddGnssFault, registry);
  PGO_REGISTER(AddCovarianceFaults, registry);
  PGO_REGISTER(AddHeavyTailFault, registry);
  PGO_REGISTER(AddRedundantFault, registry);
}

}  // namespace pgo
