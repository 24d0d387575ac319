#include "apps/henge/heap_keeper.hpp"

#include <condition_variable>
#include <mutex>

#include <fmt/format.h>
#include <jemalloc/jemalloc.h>
#include <unistd.h>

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
    std::mutex mutex;
    std::condition_variable_any stopped;
    std::unique_lock lock(mutex);
    while (!stop.stop_requested()) {
      const auto bytes = privateBytesOf(getpid());
      if (bytes > limitBytes) {
        mallctl(purgeAll.c_str(), nullptr, nullptr, nullptr, 0);
      }
      stopped.wait_for(lock, stop, bytes > limitBytes / 2 ? 20ms : 100ms, [] { return false; });
    }
  });
}

}  // namespace henge
