// An executor made of detached actors, each with its own thread, so that no job holds up CAF's scheduler.
#pragma once

#include <deque>
#include <mutex>
#include <utility>
#include <vector>

#include <caf/actor.hpp>

#include "base/executor.hpp"
#include "base/long_wait.hpp"

namespace henge {

class ActorPool final : public Executor, private LongWait::Pool {
 public:
  /// A thread starts when a job finds the others busy.
  ActorPool(caf::actor_system& system, std::size_t threads) : system_(system), threads_(threads) {}

  /// The actors end once the queue is empty. Jobs submitted later are dropped.
  void close();

  void submit(std::function<void()> job) override;
  /// Runs the job on the calling thread, which counts as one of the pool's meanwhile. Submits it if the pool
  /// is full.
  void runAsGuest(std::function<void()> job);
  [[nodiscard]] std::size_t lanes() const override { return threads_; }

 private:
  void drain(std::size_t worker);
  void noteWaiting(bool isWaiting) override;
  void wakeWorker(std::unique_lock<std::mutex>& lock);
  [[nodiscard]] std::size_t working() const { return workers_.size() + guests_ - idle_.size() - waiting_; }

  caf::actor_system& system_;
  const std::size_t threads_;
  std::mutex mutex_;
  std::vector<caf::actor> workers_;
  /// Workers in a LongWait, for which others stand in.
  std::size_t waiting_ = 0;
  std::size_t guests_ = 0;
  bool closed_ = false;
  /// Bounded by its users, each of which waits for its job before it submits another.
  std::deque<std::function<void()>> jobs_;
  /// The last to have worked is woken first, while its caches are warm.
  std::vector<std::size_t> idle_;
};

}  // namespace henge
