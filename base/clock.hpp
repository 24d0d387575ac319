// The seams for time and randomness. Implementations are thread-safe.
#pragma once

#include <cstdint>
#include <mutex>
#include <random>

#include "base/time.hpp"

namespace henge {

/// For measuring waits. Means nothing to another process.
using SteadyTime = std::chrono::time_point<std::chrono::steady_clock, Millis>;

class Clock {
 public:
  virtual ~Clock() = default;

  [[nodiscard]] virtual Timestamp now() const = 0;
  [[nodiscard]] virtual SteadyTime steady() const = 0;
};

class SystemClock final : public Clock {
 public:
  [[nodiscard]] Timestamp now() const override {
    return std::chrono::floor<Millis>(std::chrono::system_clock::now());
  }
  [[nodiscard]] SteadyTime steady() const override {
    return std::chrono::floor<Millis>(std::chrono::steady_clock::now());
  }
};

/// Ids that need only be unique; not for secrets. A seed replays exactly.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t next() {
    const std::scoped_lock lock(mutex_);
    return engine_();
  }

 private:
  std::mutex mutex_;
  std::mt19937_64 engine_;
};

}  // namespace henge
