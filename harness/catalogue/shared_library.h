// libcurl and libarchive bring some forty libraries with them. Linked, they would double the time
// that every command takes to start, so they are loaded when a dataset first needs them.
#pragma once

namespace pgo {

// Loads the library for good. Throws InputError if it or the function is missing.
void* FindSharedFunction(const char* library, const char* function);

}  // namespace pgo

// A pointer to the function, of the type that the library's header declares.
#define PGO_SHARED_FUNCTION(library, function) \
  reinterpret_cast<decltype(&(function))>(::pgo::FindSharedFunction(library, #function))
