#include "query/aggregate/group_runs.hpp"

namespace henge {

GroupRun::GroupRun(GroupTable& groups, const GroupShape& shape, MemoryBudget& memory)
    : memory_(memory, "Grouping"), wordsPerKey_(shape.keys.wordsPerKey()) {
  const auto order = orderByPart(groups.partitionsOf(sequence(groups.numberLimit()), kPartitions), ends_);
  keys_ = groups.keysOf(order);
  heapBytes_ = sizeof(GroupRun) + (keys_.size() * sizeof(std::uint64_t));
  for (std::size_t at = 0; at < shape.aggregators.size(); ++at) {
    const auto& states = states_.emplace_back(groups.accumulator(at).states(order));
    heapBytes_ += (order.size() * (sizeof(std::uint64_t) + 1)) + states->dictionarySize().heapBytes;
  }
  memory_.resize(heapBytes_);
}

void GroupRun::mergeInto(GroupTable& merged, Range groups) const {
  const auto found = merged.findOrAddHashed(
      std::span(keys_).subspan(groups.begin * wordsPerKey_, groups.size() * wordsPerKey_));
  const auto rows = sequence(groups.size(), groups.begin);
  for (std::size_t at = 0; at < states_.size(); ++at) {
    merged.accumulator(at).merge(states_[at]->take(rows), states_[at]->dictionary(), found);
  }
}

std::unique_ptr<GroupTable> mergePartition(const GroupRuns& runs, std::size_t partition,
                                           const GroupShape& shape, MemoryBudget& memory) {
  auto merged = std::make_unique<GroupTable>(shape, memory);
  std::size_t most = 0;
  for (const auto& run : runs) {
    most += run->groupsIn(partition).size();
  }
  merged->makeRoom(std::min(most, GroupTable::kGroupsInCache));
  for (const auto& run : runs) {
    if (const auto groups = run->groupsIn(partition); groups.size() > 0) {
      run->mergeInto(*merged, groups);
    }
  }
  return merged;
}

}  // namespace henge
