// A row of an answer is written whole, and may name one long value thousands of times.
#pragma once

#include "base/bytes.hpp"
#include "base/error.hpp"

namespace henge::native {

inline void checkRowBytes(std::size_t bytes) {
  constexpr std::size_t kMaxRowBytes = 128 * kMiB;
  if (bytes > kMaxRowBytes) {
    fail(ErrorKind::ResourceLimit, "A row of the answer is larger than the limit of {} MiB",
         kMaxRowBytes / kMiB);
  }
}

}  // namespace henge::native
