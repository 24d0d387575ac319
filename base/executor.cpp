#include "base/executor.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <utility>

#include "base/lane_job.hpp"

namespace henge {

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

  [[nodiscard]] bool isClosed() const { return closed_; }

  void join() {
    // Without yielding, which could give the core away for milliseconds.
    const auto until = std::chrono::steady_clock::now() + kJoinPatience;
    while (running_ > 0 && std::chrono::steady_clock::now() < until) {
    }
    std::unique_lock lock(mutex_);
    idle_.wait(lock, [this] { return running_ == 0; });
    if (failure_) {
      std::rethrow_exception(std::exchange(failure_, nullptr));
    }
  }

 private:
  /// The last steps of a short loop end sooner than a thread can go to sleep and be woken.
  static constexpr std::chrono::microseconds kJoinPatience{100};

  const std::function<bool(std::size_t)>* step_;
  std::mutex mutex_;
  std::condition_variable idle_;
  /// These two change only under the lock.
  std::atomic<std::size_t> running_ = 0;
  std::atomic<bool> closed_ = false;
  std::exception_ptr failure_;
};

void LaneJob::operator()() const {
  if (group->runStep(lane)) {
    const JobEnding ending;
    executor->submit(*this);
  }
}

bool LaneJob::isSpent(const std::function<void()>& job) {
  const auto* step = job.target<LaneJob>();
  return step != nullptr && step->group->isClosed();
}

void runLanes(Executor& executor, std::size_t lanes, const std::function<bool(std::size_t)>& step) {
  const auto group = std::make_shared<LaneGroup>(step);
  for (std::size_t lane = 1; lane < lanes; ++lane) {
    executor.submit(LaneJob{&executor, group, lane});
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
