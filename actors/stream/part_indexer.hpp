// Merges and indexes the open generation's persisted parts, one merge at a time. That only serves queries, so
// it waits while the leader is busy reading, and gives up a generation that is sealed.
#pragma once

#include "actors/stream/replica.hpp"

namespace henge {

class PartIndexer {
 public:
  PartIndexer(const PeonSetting& setting, Replica& replica) : setting_(setting), replica_(replica) {}

  /// Call when the replica may have changed, and when the leader begins or ends a step.
  void noteLeader(bool isBusy);

 private:
  /// Adds the time since the last call.
  void countBusyTime();
  void watchLeader();
  void mergeUnlessBusy();
  void merge(PartRange range);

  const PeonSetting& setting_;
  Replica& replica_;
  /// While it watches, merges, or pauses after a failure.
  bool isAtWork_ = false;
  /// Of the merge that is under way.
  std::optional<WorkScope> merging_;
  std::uint64_t generation_ = 0;
  bool hasFailed_ = false;

  bool isLeaderBusy_ = false;
  SteadyTime watchedSince_;
  SteadyTime countedUntil_;
  Millis busyTime_{};
};

}  // namespace henge
