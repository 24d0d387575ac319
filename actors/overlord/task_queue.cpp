#include "actors/overlord/task_queue.hpp"

namespace henge {
namespace {

// Druid's.
constexpr std::int64_t kLoadPriority = 50;
constexpr std::int64_t kSwapPriority = 25;

/// A task that keeps taking its process down must not do so for ever.
constexpr std::uint32_t kMaxAttemptsUnexcused = 3;
/// That process may also be the overlord's, which gathers the peons' outcomes.
constexpr std::uint32_t kMaxAttempts = 10;

Intervals scopeOf(const TaskEntry& task) {
  return task.scope ? condense(*task.scope) : Intervals{kEternity};
}

/// The rewrites of one datasource that have been seen so far.
class Rewrites {
 public:
  void add(const TaskEntry& task, QueueMoves& moves) {
    const auto scope = scopeOf(task);
    if (!intersect(claimed_, scope).empty()) {
      moves.waiting.insert(task.id);
    }
    claimed_.insert(claimed_.end(), scope.begin(), scope.end());
    claimed_ = condense(std::move(claimed_));
    if (task.effect == TaskEffect::Swap) {
      swaps_.emplace_back(task.id, scope);
      return;
    }
    for (const auto& [swap, time] : swaps_) {
      if (!intersect(time, scope).empty()) {
        moves.cancellations.emplace(swap, task.id);
      }
    }
  }

 private:
  Intervals claimed_;
  std::vector<std::pair<TaskId, Intervals>> swaps_;
};

/// One kind of slot on all workers.
class SlotPool {
 public:
  SlotPool(const std::vector<NodeInfo>& workers, const SlotHolders& holders, bool forSwaps) {
    for (const auto& node : workers) {
      workers_.push_back(&node);
    }
    for (const auto& [task, slots] : holders) {
      for (const auto& worker : slots.workers) {
        taken_[worker] += slots.areForSwaps == forSwaps ? 1 : 0;
      }
    }
  }

  /// One each on the least busy. A peon uses all of its node's cores, so a second there would gain nothing.
  std::vector<const NodeInfo*> take(std::size_t wanted) {
    auto chosen = workers_;
    std::erase_if(chosen, [&](const NodeInfo* node) { return taken_[node->id] >= node->taskSlots; });
    std::ranges::stable_sort(chosen, {}, [&](const NodeInfo* node) { return taken_.at(node->id); });
    chosen.resize(std::min(chosen.size(), wanted));
    for (const auto* node : chosen) {
      ++taken_[node->id];
    }
    return chosen;
  }

 private:
  std::vector<const NodeInfo*> workers_;
  std::map<NodeId, std::uint32_t> taken_;
};

}  // namespace

QueueMoves planQueue(const std::map<TaskId, TaskEntry>& tasks, const SlotHolders& holders,
                     const std::vector<NodeInfo>& workers) {
  std::vector<const TaskEntry*> queue;
  queue.reserve(tasks.size());
  for (const auto& [id, task] : tasks) {
    queue.push_back(&task);
  }
  std::ranges::sort(queue, {}, &TaskEntry::submitted);

  QueueMoves moves;
  std::map<std::string_view, Rewrites> rewrites;
  for (const auto* task : queue) {
    if (task->effect == TaskEffect::Replace || task->effect == TaskEffect::Swap) {
      rewrites[task->datasource].add(*task, moves);
    }
  }
  std::erase_if(queue, [&](const TaskEntry* task) {
    return holders.contains(task->id) || moves.waiting.contains(task->id) ||
           moves.cancellations.contains(task->id);
  });
  std::ranges::stable_sort(queue, std::greater(), [](const TaskEntry* task) {
    return task->priority.value_or(task->effect == TaskEffect::Swap ? kSwapPriority : kLoadPriority);
  });

  SlotPool loads(workers, holders, false);
  SlotPool swaps(workers, holders, true);
  for (const auto* task : queue) {
    const bool kills = task->effect == TaskEffect::Kill;
    auto& slots = task->effect == TaskEffect::Swap ? swaps : loads;
    if (auto chosen = slots.take(kills ? 0 : task->maxPeons); kills || !chosen.empty()) {
      moves.starts.emplace_back(task, std::move(chosen));
    }
  }
  return moves;
}

bool isLastAttemptExcused(const TaskEntry& task, const std::vector<NodeInfo>& nodes) {
  return task.attempts > 0 && std::ranges::all_of(task.workers, [&](const std::string& worker) {
           return std::ranges::find(nodes, NodeId{worker}, &NodeInfo::id) != nodes.end();
         });
}

bool isOutOfAttempts(const TaskEntry& task) {
  return task.attempts >= kMaxAttemptsUnexcused + task.attemptsExcused || task.attempts >= kMaxAttempts;
}

}  // namespace henge
