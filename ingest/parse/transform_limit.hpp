// Tells the limit on what transforms compute, which no retry passes, from a passing lack of memory.
#pragma once

#include "base/error.hpp"

namespace henge {

/// Only an error's kind and words come from another node.
inline constexpr std::string_view kTransformsComputeTooMuch = "the transforms compute more than the limit";

inline bool isPastTransformLimit(const Error& error) {
  return error.kind() == ErrorKind::ResourceLimit &&
         std::string_view(error.what()).find(kTransformsComputeTooMuch) != std::string_view::npos;
}

}  // namespace henge
