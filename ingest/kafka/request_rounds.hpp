// A thread that serves all the requests that are waiting in one go, when the least patient of them is due.
#pragma once

#include <condition_variable>
#include <functional>
#include <thread>
#include <utility>
#include <vector>

#include "base/time.hpp"

namespace henge {

template <class Request>
class RequestRounds {
 public:
  /// `serve` must not throw. The destructor waits for a round that is running or due, and drops the rest.
  explicit RequestRounds(std::function<void(const std::vector<Request>&)> serve)
      : serve_(std::move(serve)), thread_([this](const std::stop_token& stop) { run(stop); }) {}

  /// Thread-safe.
  void add(Request request, Millis patience) {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(request));
    if (const auto due = Time::clock::now() + patience; due < due_) {
      due_ = due;
      hastened_.notify_one();
    }
  }

 private:
  using Time = std::chrono::steady_clock::time_point;

  void run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (true) {
      if (const auto due = due_; due <= Time::clock::now()) {
        const auto round = std::exchange(waiting_, {});
        due_ = Time::max();
        lock.unlock();
        serve_(round);
        lock.lock();
      } else if (stop.stop_requested()) {
        return;
      } else {
        hastened_.wait_until(lock, stop, due, [&] { return due_ < due; });
      }
    }
  }

  std::function<void(const std::vector<Request>&)> serve_;
  std::mutex mutex_;
  std::condition_variable_any hastened_;
  std::vector<Request> waiting_;
  Time due_ = Time::max();
  std::jthread thread_;
};

}  // namespace henge
