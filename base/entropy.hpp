// Numbers that differ in every process, for seeds and names. A simulation draws from Random instead.
#pragma once

#include <cstdint>
#include <random>
#include <string>

#include <fmt/format.h>

namespace henge {

inline std::uint64_t drawEntropy() {
  std::random_device entropy;
  return (std::uint64_t{entropy()} << 32U) | entropy();
}

/// Of 128 bits, in hexadecimal.
inline std::string randomName() {
  return fmt::format("{:016x}{:016x}", drawEntropy(), drawEntropy());
}

}  // namespace henge
