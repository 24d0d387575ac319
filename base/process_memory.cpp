#include "base/process_memory.hpp"

#include <fstream>

#include <fmt/format.h>
#include <unistd.h>

namespace henge {

std::size_t privateBytesOf(pid_t process) {
  std::size_t mapped = 0;
  std::size_t resident = 0;
  std::size_t shared = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> mapped >> resident >> shared;
  return (resident - shared) * static_cast<std::size_t>(getpagesize());
}

}  // namespace henge
