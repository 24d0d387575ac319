// States that are large together, such as sets of users, miss the processor's cache at every row. A backlog
// holds rows back, and adds many at once in the order of their groups.
#pragma once

#include "query/aggregate/aggregator.hpp"

namespace henge {

/// Of one accumulator, which must not read order.
class Backlog {
 public:
  /// Adds the batch, now or later.
  void add(Accumulator& accumulator, const AggregatorBatch& batch, GroupNumbers groups);
  /// Adds all that waits.
  void flush(Accumulator& accumulator);

  [[nodiscard]] std::size_t heapBytes() const { return heapBytes_; }

 private:
  static constexpr std::size_t kParts = 256;

  /// Rows in the order of their parts, which are ranges of groups.
  struct Run {
    Vector values;
    Buffer<std::uint32_t> groups;
    std::array<std::uint32_t, kParts + 1> ends{};
  };

  void closeRun();

  DictionaryPtr dictionary_;
  Run open_;
  std::vector<Run> closed_;
  /// A group's part is its number without so many bits.
  int shift_ = 0;
  std::size_t heapBytes_ = 0;
};

}  // namespace henge
