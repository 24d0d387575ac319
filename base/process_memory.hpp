// What a process holds in memory, as the kernel counts it.
#pragma once

#include <cstddef>

#include <sys/types.h>

namespace henge {

struct ProcessMemory {
  std::size_t residentBytes = 0;
  /// Resident, without mapped files.
  std::size_t privateBytes = 0;
  /// Its heap and stacks, resident or not.
  std::size_t dataBytes = 0;
};

/// All zero if there is no such process.
ProcessMemory memoryOf(pid_t process);

}  // namespace henge
