// What any long piece of work is given: memory, threads, a deadline and a way to be cancelled.
#pragma once

#include <stop_token>

#include "base/clock.hpp"
#include "base/executor.hpp"
#include "base/memory_budget.hpp"

namespace henge {

/// Cheap to copy, and safe to share between threads.
struct WorkContext {
  MemoryBudget& memory;
  Executor& executor;
  const Clock& clock;
  SteadyTime deadline = SteadyTime::max();
  std::stop_token cancellation{};

  /// Work calls this between morsels, and may be paused here, so it should hold no lock that others need.
  void throwIfStopped() const {
    executor.giveWay();
    if (cancellation.stop_requested()) {
      fail(ErrorKind::Cancelled, "The work was cancelled");
    }
    if (clock.steady() >= deadline) {
      fail(ErrorKind::Timeout, "The query ran past its timeout");
    }
  }
};

}  // namespace henge
