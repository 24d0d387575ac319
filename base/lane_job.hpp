// What an executor may know about the jobs of a parallel loop, so that it wakes no thread in vain.
#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "base/executor.hpp"

namespace henge {

class LaneGroup;

/// One step of one lane of runLanes.
struct LaneJob {
  Executor* executor;
  std::shared_ptr<LaneGroup> group;
  std::size_t lane;

  void operator()() const;

  /// Whether `job` is one whose loop has ended, and so would do nothing.
  static bool isSpent(const std::function<void()>& job);
};

/// While one lives, this thread's job is as good as done, so the thread can take the next job of its pool.
class JobEnding {
 public:
  JobEnding() { isOffered() = true; }
  JobEnding(const JobEnding&) = delete;
  JobEnding& operator=(const JobEnding&) = delete;
  ~JobEnding() { isOffered() = false; }

  /// For the pool. True at most once.
  static bool takeOffer() { return std::exchange(isOffered(), false); }

 private:
  static bool& isOffered() {
    thread_local bool offered = false;
    return offered;
  }
};

}  // namespace henge
