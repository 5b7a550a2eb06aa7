#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace pgo {

using TextSink = std::function<void(std::string_view)>;
// Hands a text to the sink piece by piece, so that it is never in memory as a whole.
using TextSource = std::function<void(const TextSink&)>;

// As WriteFileAtomically in files.h. If the source throws, the file stays as it was.
void StreamFileAtomically(const std::filesystem::path& path, const TextSource& source);

}  // namespace pgo
