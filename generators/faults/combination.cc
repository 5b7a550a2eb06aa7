#include <cctype>

#include "pgobench/generators/generator.h"

namespace pgo {

Strings SplitFaults(std::string_view text) {
  Strings specs;
  if (!text.empty()) specs.emplace_back();
  for (std::size_t k = 0; k < text.size(); ++k) {
    // The sign of an exponent, as in 1e+3, has a digit after it.
    const bool in_number =
        k + 1 < text.size() &&
        (std::isdigit(static_cast<unsigned char>(text[k + 1])) || text[k + 1] == '.');
    if (text[k] == '+' && !in_number) {
      specs.emplace_back();
    } else {
      specs.back() += text[k];
    }
  }
  return specs;
}

void ApplyFaults(const GeneratorRegistry& registry, std::string_view text, std::uint64_t seed,
                 Scenario* scenario) {
  for (const std::string& spec : SplitFaults(text)) {
    const auto [fault, options] = registry.faults.Configure(spec);
    fault->apply(options, seed, scenario);
  }
}

}  // namespace pgo
