// Groups that are too many for a hash table to stay in the processor's cache. Small tables are emptied into
// runs that are ordered by partition, and each partition is then merged in a small table of its own.
#pragma once

#include "query/aggregate/group_table.hpp"

namespace henge {

/// The groups of one table.
class GroupRun {
 public:
  static constexpr std::size_t kPartitions = 256;

  GroupRun(GroupTable& groups, const GroupShape& shape, MemoryBudget& memory);

  [[nodiscard]] std::size_t heapBytes() const { return heapBytes_; }
  [[nodiscard]] Range groupsIn(std::size_t partition) const {
    return {ends_[partition], ends_[partition + 1]};
  }

  void mergeInto(GroupTable& merged, Range groups) const;

 private:
  Reservation memory_;
  std::size_t heapBytes_ = 0;
  std::size_t wordsPerKey_;
  /// After a zero, where each partition ends.
  std::array<std::uint32_t, kPartitions + 1> ends_{};
  Buffer<std::uint64_t> keys_;
  std::vector<ColumnPtr> states_;
};

using GroupRuns = std::vector<std::unique_ptr<const GroupRun>>;

std::unique_ptr<GroupTable> mergePartition(const GroupRuns& runs, std::size_t partition,
                                           const GroupShape& shape, MemoryBudget& memory);

}  // namespace henge
