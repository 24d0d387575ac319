#include "apps/henge/heap_keeper.hpp"

#include <fmt/format.h>
#include <jemalloc/jemalloc.h>
#include <unistd.h>

#include "base/long_wait.hpp"
#include "base/process_memory.hpp"
#include "base/time.hpp"

/// Large blocks are kept too, and small ones are cut out of them.
// NOLINTNEXTLINE(readability-identifier-naming)
const char* malloc_conf = "oversize_threshold:0,lg_extent_max_active_fit:32,background_thread:true";

namespace henge {

std::jthread keepHeapWithin(std::size_t limitBytes) {
  // jemalloc 5.3 makes its first arena before it applies oversize_threshold.
  std::size_t threshold = SIZE_MAX;
  mallctl("arena.0.oversize_threshold", nullptr, nullptr, &threshold, sizeof threshold);
  return std::jthread([limitBytes](const std::stop_token& stop) {
    const auto purgeAll = fmt::format("arena.{}.purge", MALLCTL_ARENAS_ALL);
    while (!stop.stop_requested()) {
      const auto bytes = memoryOf(getpid()).privateBytes;
      if (bytes > limitBytes) {
        mallctl(purgeAll.c_str(), nullptr, nullptr, nullptr, 0);
      }
      sleepUnlessStopped(bytes > limitBytes / 2 ? 20ms : 100ms, stop);
    }
  });
}

}  // namespace henge
