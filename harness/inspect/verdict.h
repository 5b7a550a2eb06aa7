#pragma once

#include <string>

namespace pgo {

struct InspectVerdict {
  enum Grade { kFine, kUnknown, kFault };
  Grade grade = kUnknown;
  std::string text;  // What was found, and the way on.
};

}  // namespace pgo
