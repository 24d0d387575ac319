#include "base/digest.hpp"

#include <xxhash.h>

namespace henge {

Digest digestOf(std::string_view bytes) {
  const auto hash = XXH3_128bits(bytes.data(), bytes.size());
  return {fmt::format("{:016x}{:016x}", hash.high64, hash.low64)};
}

}  // namespace henge
