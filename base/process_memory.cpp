#include "base/process_memory.hpp"

#include <fstream>

#include <fmt/format.h>
#include <unistd.h>

namespace henge {

ProcessMemory memoryOf(pid_t process) {
  std::size_t unused = 0;
  std::size_t resident = 0;
  std::size_t shared = 0;
  std::size_t data = 0;
  std::ifstream pages(fmt::format("/proc/{}/statm", process));
  pages >> unused >> resident >> shared >> unused >> unused >> data;
  const auto pageBytes = static_cast<std::size_t>(getpagesize());
  return {resident * pageBytes, (resident - shared) * pageBytes, data * pageBytes};
}

}  // namespace henge
