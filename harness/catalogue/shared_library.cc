#include "pgobench/harness/catalogue/shared_library.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "pgobench/graph/error.h"

namespace pgo {

void* FindSharedFunction(const char* library, const char* function) {
  void* handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
  void* found = handle == nullptr ? nullptr : dlsym(handle, function);
  if (found == nullptr) throw InputError(fmt::format("cannot load {}: {}", library, dlerror()));
  return found;
}

}  // namespace pgo
