// The hash of a number. Stored sketches depend on it, so it never changes.
#pragma once

#include <cstdint>

namespace henge {

/// A bijection that spreads every bit over the whole word: one step of SplitMix64.
constexpr std::uint64_t mixBits(std::uint64_t bits) {
  bits += 0x9E3779B97F4A7C15U;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return bits ^ (bits >> 31U);
}

}  // namespace henge
