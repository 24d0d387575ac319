// A running total for each group. With few groups each step would wait for the one before, so rows then take
// turns at several copies.
#pragma once

#include <numeric>

#include "query/aggregate/aggregator.hpp"

namespace henge {

/// A Rule has kStart, and step(total, value), which also joins two totals.
template <class T, class Rule>
class Totals {
 public:
  void resize(std::size_t groups) {
    if (groups > kFewGroups && !copies_.empty()) {
      totals_ = of(sequence(totals_.size()));
      copies_ = {};
    }
    totals_.resize(groups, Rule::kStart);
  }

  void add(std::uint32_t group, T value) { totals_[group] = Rule::step(totals_[group], value); }

  /// Takes valueAt(place) into the total of each place's group.
  template <class ValueAt>
  void add(GroupNumbers groups, ValueAt valueAt) {
    const auto count = groups.size();
    std::size_t at = 0;
    if (totals_.size() <= kFewGroups && count > kFewGroups) {
      copies_.resize(totals_.size() * kCopies, Rule::kStart);
      for (auto* copies = copies_.data(); at + kCopies <= count; at += kCopies) {
        for (std::size_t copy = 0; copy < kCopies; ++copy) {
          auto& total = copies[(groups[at + copy] * kCopies) + copy];
          total = Rule::step(total, valueAt(at + copy));
        }
      }
    }
    auto* totals = totals_.data();
    for (; totals_.size() > kGroupsInCache && at + kPrefetchDistance < count; ++at) {
      __builtin_prefetch(&totals[groups[at + kPrefetchDistance]], 1);
      totals[groups[at]] = Rule::step(totals[groups[at]], valueAt(at));
    }
#pragma GCC unroll 4
    for (auto rest = at; rest < count; ++rest) {
      totals[groups[rest]] = Rule::step(totals[groups[rest]], valueAt(rest));
    }
  }

  [[nodiscard]] Buffer<T> of(GroupNumbers groups) const {
    auto totals = gather(totals_, groups);
    for (std::size_t at = 0; at < groups.size() && !copies_.empty(); ++at) {
      if (const auto first = groups[at] * kCopies; first < copies_.size()) {
        totals[at] = std::accumulate(&copies_[first], &copies_[first] + kCopies, totals[at], Rule::step);
      }
    }
    return totals;
  }

 private:
  static constexpr std::size_t kFewGroups = 512;
  static constexpr std::size_t kCopies = 4;
  static constexpr std::size_t kGroupsInCache = 256 * kKiB;
  static constexpr std::size_t kPrefetchDistance = 64;

  Buffer<T> totals_;
  Buffer<T> copies_;
};

}  // namespace henge
