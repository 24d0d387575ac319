// Waiting for something outside the process, without holding up the jobs that are queued behind this thread.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <utility>

namespace henge {

/// While one lives, the pool that its thread belongs to, if any, may run another thread in its place.
class LongWait {
 public:
  class Pool {
   public:
    virtual ~Pool() = default;
    virtual void noteWaiting(bool isWaiting) = 0;
    /// True if it has, as only a simulation can.
    virtual bool passTime(std::chrono::milliseconds /*pause*/) { return false; }
  };

  /// Null during a wait, so that waits can nest.
  static Pool*& poolOfThread() {
    thread_local Pool* pool = nullptr;
    return pool;
  }

  LongWait() {
    if (pool_ != nullptr) {
      pool_->noteWaiting(true);
    }
  }
  LongWait(const LongWait&) = delete;
  LongWait& operator=(const LongWait&) = delete;
  ~LongWait() {
    if (pool_ != nullptr) {
      pool_->noteWaiting(false);
    }
    poolOfThread() = pool_;
  }

 private:
  Pool* pool_ = std::exchange(poolOfThread(), nullptr);
};

inline void sleepUnlessStopped(std::chrono::milliseconds pause, const std::stop_token& cancellation) {
  if (auto* pool = LongWait::poolOfThread(); pool != nullptr && pool->passTime(pause)) {
    return;
  }
  const LongWait waiting;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, cancellation, pause, [] { return false; });
}

}  // namespace henge
