// Aggregates any range of values from the few nodes that cover it, so that the work grows with the logarithm
// of its width.
#pragma once

#include "base/work_context.hpp"
#include "query/aggregate/aggregator.hpp"

namespace henge {

/// An accumulator that is charged for.
struct ChargedStates {
  ChargedStates(const Aggregator& aggregator, std::size_t groups, MemoryBudget& budget)
      : fixedBytes(groups * aggregator.traits().bytesPerGroup),
        memory(budget, "A window's aggregate", fixedBytes),
        accumulator(aggregator.makeAccumulator(true)) {
    accumulator->resize(groups);
  }

  std::size_t fixedBytes;
  Reservation memory;
  std::unique_ptr<Accumulator> accumulator;
};

/// Level 0 is the values themselves, and each node above covers kFanOut of the level below.
class StateTree {
 public:
  /// Over `count` values, which must outlive it. Has only the nodes that fit in a frame of `widest` values.
  StateTree(const Aggregator& aggregator, const AggregatorBatch& values, std::uint32_t count,
            std::size_t widest, const WorkContext& context)
      : aggregator_(aggregator), values_(values), context_(context) {
    for (auto nodes = count; widest >= kFanOut; widest /= kFanOut) {
      nodes /= kFanOut;
      std::vector<Range> children(nodes);
      for (std::uint32_t node = 0; node < nodes; ++node) {
        children[node] = {node * kFanOut, (node + 1) * kFanOut};
      }
      auto level = std::make_unique<ChargedStates>(aggregator, nodes, context.memory);
      addNodes(levels_.size(), children, *level);
      levels_.push_back(std::move(level));
    }
  }

  /// A group for each range of values, which it gets in their order.
  [[nodiscard]] std::unique_ptr<ChargedStates> statesOf(std::span<const Range> frames) const {
    auto states = std::make_unique<ChargedStates>(aggregator_, frames.size(), context_.memory);
    addCover(0, frames, *states);
    return states;
  }

  /// Adds values to the first group.
  void extend(ChargedStates& states, Range values) const { addCover(0, {&values, 1}, states); }

 private:
  static constexpr std::uint32_t kFanOut = 4;

  void addCover(std::size_t level, std::span<const Range> ranges, ChargedStates& states) const {
    if (level == levels_.size()) {
      addNodes(level, ranges, states);
      return;
    }
    std::vector<Range> heads(ranges.begin(), ranges.end());
    std::vector<Range> parents(ranges.size());
    std::vector<Range> tails(ranges.size());
    for (std::size_t at = 0; at < ranges.size(); ++at) {
      const Range whole{(ranges[at].begin + kFanOut - 1) / kFanOut, ranges[at].end / kFanOut};
      if (whole.begin < whole.end) {
        heads[at].end = whole.begin * kFanOut;
        parents[at] = whole;
        tails[at] = {whole.end * kFanOut, ranges[at].end};
      }
    }
    addNodes(level, heads, states);
    addCover(level + 1, parents, states);
    addNodes(level, tails, states);
  }

  /// Adds each range of that level's nodes to the group of its place.
  void addNodes(std::size_t level, std::span<const Range> ranges, ChargedStates& states) const {
    // Merging states of any size may take long, and much memory, so it is checked more often.
    const auto most = level == 0 || aggregator_.traits().isFixedSize ? kBlockRows : 64;
    Buffer<std::uint32_t> nodes;
    Buffer<std::uint32_t> groups;
    const auto flush = [&] {
      context_.throwIfStopped();
      if (level == 0) {
        states.accumulator->add(values_.take(nodes, nodes), groups);
      } else {
        states.accumulator->mergeFrom(*levels_[level - 1]->accumulator, nodes, groups);
      }
      states.memory.resize(states.fixedBytes + states.accumulator->heapBytes());
      nodes.clear();
      groups.clear();
    };
    for (std::uint32_t group = 0; group < ranges.size(); ++group) {
      for (auto node = ranges[group].begin; node < ranges[group].end; ++node) {
        nodes.push_back(node);
        groups.push_back(group);
        if (nodes.size() == most) {
          flush();
        }
      }
    }
    if (!nodes.empty()) {
      flush();
    }
  }

  const Aggregator& aggregator_;
  const AggregatorBatch& values_;
  const WorkContext& context_;
  /// From level 1.
  std::vector<std::unique_ptr<ChargedStates>> levels_;
};

}  // namespace henge
