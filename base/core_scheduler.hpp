// Shares a node's cores among queries, a morsel at a time: the higher priority first, and among equals the
// one that has had the least time. So a new query starts at once, and a long one pauses for it. Thread-safe.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <stop_token>
#include <thread>
#include <vector>

#include "base/clock.hpp"
#include "base/executor.hpp"

namespace henge {

class CoreScheduler {
 public:
  /// Claims count as equal within this much time, so that they do not swap cores at every morsel.
  static constexpr Millis kSlice{20};

  /// One query's executor. Its own thread is the driver, and the jobs that it submits are helpers.
  class Claim final : public Executor {
   public:
    /// `cancellation` ends a pause.
    Claim(CoreScheduler& scheduler, std::int64_t priority, std::stop_token cancellation)
        : scheduler_(scheduler), priority_(priority), cancellation_(std::move(cancellation)) {}

    /// Only the driver and the helpers may call this.
    void submit(std::function<void()> job) override;
    [[nodiscard]] std::size_t lanes() const override { return scheduler_.pool_.lanes(); }
    /// Pauses only the driver: a helper gives its core back by returning.
    void giveWay() override;

   private:
    friend class CoreScheduler;

    [[nodiscard]] bool hasDriver() const { return driver_.load() != std::thread::id(); }

    CoreScheduler& scheduler_;
    const std::int64_t priority_;
    const std::stop_token cancellation_;
    std::atomic<std::thread::id> driver_;
    std::atomic<bool> mayDrive_ = true;
    /// Only the driver uses this.
    SteadyTime lastAsked_;

    // These need the scheduler's lock.
    std::condition_variable_any resumed_;
    bool paused_ = false;
    std::ptrdiff_t helpers_ = 0;
    std::deque<std::function<void()>> jobs_;
    Millis spent_{};
  };

  /// Makes the calling thread a claim's driver while this lives.
  class Driving {
   public:
    explicit Driving(const std::shared_ptr<Claim>& claim);
    Driving(const Driving&) = delete;
    Driving& operator=(const Driving&) = delete;
    ~Driving();

   private:
    Claim& claim_;
  };

  /// `pool` runs the helpers, and has a lane for each core. After `longestPause` a driver takes one morsel
  /// whatever its claim, so that nothing starves.
  CoreScheduler(Executor& pool, const Clock& clock, Millis longestPause = Millis(1000))
      : pool_(pool), clock_(clock), longestPause_(longestPause) {}

  [[nodiscard]] std::size_t pausedClaims() const;

 private:
  /// Applies `change` under the lock, then deals the cores out anew.
  void update(const std::function<void()>& change);
  void chargeTime();
  /// Returns the helpers to start.
  std::vector<std::function<void()>> dealCores();

  Executor& pool_;
  const Clock& clock_;
  const Millis longestPause_;
  std::atomic<bool> contended_ = false;
  mutable std::mutex mutex_;
  /// Those with a driver, helpers or jobs. The best is first.
  std::vector<std::shared_ptr<Claim>> claims_;
  SteadyTime chargedUntil_;
};

}  // namespace henge
