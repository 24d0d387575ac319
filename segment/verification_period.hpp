// A block's checksum is checked at its first read in each period. The page cache may drop the block and read
// it from the disk again at any time, so one check cannot stand for ever.
#pragma once

#include <atomic>
#include <cstdint>

namespace henge {

/// Of the whole process. Never zero.
inline std::atomic<std::uint32_t> currentVerificationPeriod = 1;

inline void beginVerificationPeriod() {
  ++currentVerificationPeriod;
}

}  // namespace henge
