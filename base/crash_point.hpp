// Lets a test end the process at a chosen step, as SIGKILL would. Thread-safe.
#pragma once

#include <atomic>
#include <csignal>
#include <cstdlib>

#include "base/log.hpp"

namespace henge {

/// Does nothing unless HENGE_CRASH_AT has this name. Then the process dies when it comes here the second
/// time, so that the crash also finds what the first pass left.
inline void crashPoint(std::string_view name) {
  static const char* const kChosen = std::getenv("HENGE_CRASH_AT");  // NOLINT(concurrency-mt-unsafe)
  static std::atomic<bool> hasPassed = false;
  if (kChosen != nullptr && name == kChosen && hasPassed.exchange(true)) {
    log::warning("Crashing at [{}], as HENGE_CRASH_AT asks", name);
    std::raise(SIGKILL);
  }
}

}  // namespace henge
