// The hash of Apache DataSketches, which Henge's HLL and theta sketches share so that they combine with its.
#pragma once

#include <array>

#include <murmurhash.h>

#include "base/bytes.hpp"

namespace henge {

inline std::array<std::uint64_t, 2> murmurHashOf(std::string_view bytes) {
  constexpr std::uint32_t kDefaultSeed = 9001;
  std::array<std::uint64_t, 2> hash{};
  lmmh_x64_128(bytes.data(), static_cast<unsigned>(bytes.size()), kDefaultSeed, hash.data());
  return hash;
}

}  // namespace henge
