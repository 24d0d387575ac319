#include "base/executor.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <utility>

namespace henge {
namespace {

/// Outlives runLanes for the sake of lanes still queued, which find it closed and never touch `step_`.
class LaneGroup {
 public:
  explicit LaneGroup(const std::function<bool(std::size_t)>& step) : step_(&step) {}

  /// False once the lane has nothing more to do.
  bool runStep(std::size_t lane) {
    std::unique_lock lock(mutex_);
    if (closed_) {
      return false;
    }
    ++running_;
    lock.unlock();

    bool more = false;
    std::exception_ptr failure;
    try {
      more = (*step_)(lane);
    } catch (...) {
      failure = std::current_exception();
    }

    lock.lock();
    if (!failure_) {
      failure_ = std::move(failure);
    }
    closed_ = closed_ || !more;
    if (--running_ == 0) {
      idle_.notify_all();
    }
    return !closed_;
  }

  void join() {
    std::unique_lock lock(mutex_);
    idle_.wait(lock, [this] { return running_ == 0; });
    if (failure_) {
      std::rethrow_exception(std::exchange(failure_, nullptr));
    }
  }

 private:
  const std::function<bool(std::size_t)>* step_;
  std::mutex mutex_;
  std::condition_variable idle_;
  std::size_t running_ = 0;
  bool closed_ = false;
  std::exception_ptr failure_;
};

void submitLane(Executor& executor, const std::shared_ptr<LaneGroup>& group, std::size_t lane) {
  executor.submit([&executor, group, lane] {
    if (group->runStep(lane)) {
      submitLane(executor, group, lane);
    }
  });
}

}  // namespace

void runLanes(Executor& executor, std::size_t lanes, const std::function<bool(std::size_t)>& step) {
  const auto group = std::make_shared<LaneGroup>(step);
  for (std::size_t lane = 1; lane < lanes; ++lane) {
    submitLane(executor, group, lane);
  }
  while (group->runStep(0)) {
  }
  group->join();
}

void parallelFor(Executor& executor, std::size_t count,
                 const std::function<void(std::size_t, std::size_t)>& body) {
  std::atomic<std::size_t> next = 0;
  runLanes(executor, std::min(count, executor.lanes()), [&](std::size_t lane) {
    const auto index = next++;
    if (index < count) {
      body(index, lane);
    }
    return index + 1 < count;
  });
}

}  // namespace henge
