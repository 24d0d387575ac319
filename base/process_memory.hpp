// What a process holds in memory, as the kernel counts it.
#pragma once

#include <cstddef>

#include <sys/types.h>

namespace henge {

/// Resident, without mapped files. Zero if there is no such process.
std::size_t privateBytesOf(pid_t process);

}  // namespace henge
