// Decides which tasks start, and on which workers.
//
// Rewrites (replaces and swaps) of the same time run one at a time, in the order of their submission, except
// that a replace cancels the swaps before it. Nothing else waits but for a slot, and priority decides who
// gets one. A worker has its number of slots for loads, and as many again for swaps.
#pragma once

#include "messages/membership.hpp"
#include "storage/task_entry.hpp"

namespace henge {

struct HeldSlots {
  bool areForSwaps = false;
  std::vector<NodeId> workers{};
};

/// The tasks that are not to be started, since they have been.
using SlotHolders = std::map<TaskId, HeldSlots>;

/// Points into what it was planned from.
struct QueueMoves {
  /// A kill needs no worker.
  std::vector<std::pair<const TaskEntry*, std::vector<const NodeInfo*>>> starts;
  /// Each swap that must give way, and the replace that it gives way to.
  std::map<TaskId, TaskId> cancellations;
  /// For an earlier rewrite.
  std::set<TaskId> waiting;
};

QueueMoves planQueue(const std::map<TaskId, TaskEntry>& tasks, const SlotHolders& holders,
                     const std::vector<NodeInfo>& workers);

/// Whether the task has had an attempt, and all of that one's workers are among the nodes. It has then taken
/// none of them down, and the attempt is not held against it.
bool isLastAttemptExcused(const TaskEntry& task, const std::vector<NodeInfo>& nodes);

bool isOutOfAttempts(const TaskEntry& task);

}  // namespace henge
