// An executor on real threads, for code that is tested without actors.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "base/executor.hpp"

namespace henge::test {

/// Runs what is still queued before it is destroyed.
class ThreadPool final : public Executor {
 public:
  explicit ThreadPool(std::size_t lanes) : lanes_(lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
    }
  }

  void submit(std::function<void()> job) override {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back(std::move(job));
    queued_.notify_one();
  }

  [[nodiscard]] std::size_t lanes() const override { return lanes_; }

 private:
  void work(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (queued_.wait(lock, stop, [this] { return !jobs_.empty(); })) {
      auto job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      std::exchange(job, nullptr)();
      lock.lock();
    }
  }

  std::size_t lanes_;
  std::mutex mutex_;
  std::condition_variable_any queued_;
  std::deque<std::function<void()>> jobs_;
  std::vector<std::jthread> threads_;
};

}  // namespace henge::test
