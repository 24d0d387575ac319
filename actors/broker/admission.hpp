// Bounds the queries that a broker runs at once, and so the memory that their small buffers take. The others
// wait: the higher priority first, and equals in order of arrival.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "messages/query.hpp"

namespace henge {

struct AdmissionLimits {
  std::size_t running = 32;
  std::size_t queued = 200;
};

class Admission {
 public:
  explicit Admission(AdmissionLimits limits) : limits_(limits) {}

  /// False if it would have to wait, and too many do.
  bool enqueue(CursorId query, std::int64_t priority) {
    if (!hasPlaceFor(priority) && waiting_.size() >= limits_.queued) {
      return false;
    }
    waiting_.emplace(priority, query);
    return true;
  }

  /// Null if none may start now.
  std::optional<CursorId> admitNext() {
    if (waiting_.empty() || !hasPlaceFor(waiting_.begin()->first)) {
      return std::nullopt;
    }
    return *running_.insert(waiting_.extract(waiting_.begin()).mapped()).first;
  }

  void remove(CursorId query) {
    running_.erase(query);
    std::erase_if(waiting_, [&](const auto& entry) { return entry.second == query; });
  }

  /// Whether it has a place, and another waits for one.
  [[nodiscard]] bool isWanted(CursorId query) const { return running_.contains(query) && !waiting_.empty(); }

  [[nodiscard]] const AdmissionLimits& limits() const { return limits_; }
  [[nodiscard]] std::size_t running() const { return running_.size(); }
  [[nodiscard]] std::size_t waiting() const { return waiting_.size(); }

 private:
  /// A few more places are kept for urgent queries, so that long ones cannot lock them out.
  [[nodiscard]] bool hasPlaceFor(std::int64_t priority) const {
    const auto kept = priority > 0 ? std::max<std::size_t>(1, limits_.running / 4) : 0;
    return running_.size() < limits_.running + kept;
  }

  AdmissionLimits limits_;
  std::set<CursorId> running_;
  std::multimap<std::int64_t, CursorId, std::greater<>> waiting_;
};

}  // namespace henge
