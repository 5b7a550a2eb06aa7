#pragma once

#include <string_view>

namespace pgo {

// Of the sources that a trial's result can depend on. cmake/write_sources.cmake computes it at each
// build, so that builds of one source for different machines share their trials.
std::string_view SourcesChecksum();

}  // namespace pgo
