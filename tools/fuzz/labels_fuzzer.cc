// Any bytes are either refused with an InputError or label every factor of a small graph.
#include <cstdlib>

#include "pgobench/graph/io/labels.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const pgo::LoadedGraph kGraph =
      pgo::ParseGraph({{"graph",
                        "EDGE_SE2 0 1 1 0 0\nEDGE_SE2 1 2 1 0 0\nEDGE_SE2 0 2 2 0 0\nEDGE_SE2 0 2 "
                        "3 0 0\nEDGE_PRIOR_SE2 1 0 0 0\n"}});
  pgo::LoadedGraph loaded = kGraph;
  try {
    ParseLabels({"labels", std::string(data, data + size)}, &loaded);
  } catch (const pgo::InputError&) {
    return 0;
  }
  if (loaded.is_false.size() != 4 || loaded.prior_is_false.size() != 1) std::abort();
  return 0;
}
