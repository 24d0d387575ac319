#include "query/aggregate/group_lane.hpp"

#include "query/aggregate/group_output.hpp"

namespace henge {
namespace {

/// A hash table doubles as it grows, and merging the lanes' tables copies them.
constexpr std::size_t kHashCopies = 3;
/// Up to here, finding rows' groups in one table beats writing them to runs.
constexpr std::size_t kGroupsBeforeRuns = 12 * GroupTable::kGroupsInCache;

}  // namespace

GroupTable& GroupLane::groups() {
  if (!groups_) {
    groups_ = std::make_unique<GroupTable>(setting_->shape, setting_->context.memory);
    if (hasRuns()) {
      groups_->makeRoom(GroupTable::kGroupsInCache);
    }
  }
  return *groups_;
}

void GroupLane::keepSmall() {
  const auto& [spec, shape, context, overflow, lanes] = *setting_;
  const auto copies = shape.isArray ? lanes + 1 : kHashCopies * lanes;
  if (const auto bytes = groups_->grownBytes();
      bytes > 0 && overflow.isTooMuch((bytes * copies) + (runBytes_ * lanes))) {
    shed();
    return;
  }
  const auto most = hasRuns() ? GroupTable::kGroupsInCache - kBlockRows : kGroupsBeforeRuns;
  if (shape.isArray || !shape.isFixedSize() || groups_->numberLimit() <= most) {
    return;
  }
  closeRun();
  if (overflow.isTooMuch(2 * runBytes_ * lanes)) {
    // Runs repeat each other's groups, so merged they may fit for a good while.
    forEachPartition([this](GroupTable& merged) { addRun(merged); });
    if (overflow.isTooMuch(3 * runBytes_ * lanes)) {
      shed();
    }
  }
}

void GroupLane::closeRun() {
  if (const auto table = std::move(groups_)) {
    addRun(*table);
  }
}

GroupRuns GroupLane::takeRuns() {
  runBytes_ = 0;
  return std::exchange(runs_, {});
}

void GroupLane::shed() {
  const auto handOver = [this](GroupTable& table) {
    table.settle();
    for (const auto piece : piecesOf(table)) {
      if (const auto numbers = table.groupsIn(piece); !numbers.empty()) {
        setting_->context.throwIfStopped();
        setting_->overflow.add(tableOf(setting_->spec, setting_->shape, table, numbers, true));
      }
    }
  };
  if (const auto table = std::move(groups_)) {
    handOver(*table);
  }
  forEachPartition(handOver);
}

void GroupLane::addRun(GroupTable& table) {
  runs_.push_back(std::make_unique<GroupRun>(table, setting_->shape, setting_->context.memory));
  runBytes_ += runs_.back()->heapBytes();
}

void GroupLane::forEachPartition(const std::function<void(GroupTable&)>& use) {
  const auto runs = takeRuns();
  for (std::size_t partition = 0; partition < GroupRun::kPartitions && !runs.empty(); ++partition) {
    setting_->context.throwIfStopped();
    use(*mergePartition(runs, partition, setting_->shape, setting_->context.memory));
  }
}

}  // namespace henge
