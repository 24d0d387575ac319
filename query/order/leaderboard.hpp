// Tells early which rows a sort with a limit will drop, from their first key alone.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace henge {

/// Says that a sort follows, first by the value of `column`, and keeps only so many rows.
struct Leaders {
  std::string column;
  bool descending = false;
  bool nullsLast = false;
  /// At least one.
  std::uint64_t count = 1;
};

/// The best keys so far.
template <class T>
class Leaderboard {
 public:
  explicit Leaderboard(const Leaders& leaders)
      : count_(leaders.count), descending_(leaders.descending), nullsLast_(leaders.nullsLast) {}

  [[nodiscard]] bool precedes(T left, T right) const { return descending_ ? left > right : left < right; }

  /// Ties are admitted, since later keys decide them. So is NaN.
  [[nodiscard]] bool admits(T key) const { return !isFull_ || !precedes(best_.front(), key); }
  [[nodiscard]] bool admitsNull() const { return !isFull_ || !nullsLast_; }

  /// Whether the key is admitted.
  bool offer(T key) {
    if (!admits(key)) {
      return false;
    }
    if (!std::isnan(key) && (!isFull_ || key != best_.front())) {
      enter(key);
    }
    return true;
  }

 private:
  void enter(T key) {
    const auto order = [this](T left, T right) { return precedes(left, right); };
    if (isFull_) {
      std::ranges::pop_heap(best_, order);
      best_.pop_back();
    }
    best_.push_back(key);
    std::ranges::push_heap(best_, order);
    isFull_ = best_.size() == count_;
  }

  std::uint64_t count_;
  bool descending_;
  bool nullsLast_;
  bool isFull_ = false;
  /// A heap with the worst on top.
  std::vector<T> best_;
};

}  // namespace henge
