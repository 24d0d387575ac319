#include "storage/placement/balancing.hpp"

namespace henge {
namespace {

/// Two nodes count as even if their fullness differs by no more than this share of the tier's.
constexpr double kEvenEnough = 0.02;

class TierBalancer {
 public:
  /// Bytes, then the segment.
  using Movable = std::vector<std::pair<std::uint64_t, SegmentNumber>>;

  /// `movable` is by node.
  TierBalancer(DraftPlan& draft, DraftPlan::Tier& tier, std::vector<Movable>& movable)
      : draft_(draft), tier_(tier), movable_(movable) {
    double capacity = 0;
    for (const auto& rank : tier.open) {
      const auto own = static_cast<double>(draft.node(rank.node).capacityBytes);
      mean_ += rank.fullness * own;
      capacity += own;
      std::ranges::sort(movable[rank.node]);
    }
    mean_ /= std::max(capacity, 1.0);
  }

  void run() {
    std::set<NodeNumber> exhausted;
    while (tier_.movesLeft > 0) {
      const auto fullest = std::find_if(tier_.open.rbegin(), tier_.open.rend(),
                                        [&](const auto& rank) { return !exhausted.contains(rank.node); });
      if (fullest == tier_.open.rend()) {
        return;
      }
      if (const auto source = fullest->node; !relieve(source)) {
        exhausted.insert(source);
      }
    }
  }

 private:
  /// Moves one segment to the emptiest node that it helps.
  bool relieve(NodeNumber source) {
    const auto fullness = fullnessOf(draft_.node(source));
    for (const auto& rank : tier_.open) {
      const auto target = rank.node;
      if (fullness - rank.fullness <= kEvenEnough * mean_) {
        return false;
      }
      if (const auto segment = draft_.hasShortQueue(target) ? takeSegment(source, target) : std::nullopt) {
        draft_.make({Move::Kind::Load, *segment, target});
        draft_.make({Move::Kind::Leave, *segment, source});
        --tier_.movesLeft;
        return true;
      }
    }
    return false;
  }

  /// The largest that takes neither node past the mean, or else the smallest if even that helps.
  std::optional<SegmentNumber> takeSegment(NodeNumber source, NodeNumber target) {
    const auto& from = draft_.node(source);
    const auto& to = draft_.node(target);
    const auto ideal = std::min((fullnessOf(from) - mean_) * static_cast<double>(from.capacityBytes),
                                (mean_ - fullnessOf(to)) * static_cast<double>(to.capacityBytes));
    const auto bytesOf = [](const auto& entry) { return static_cast<double>(entry.first); };
    const auto isTaken = [&](const auto& entry) {
      return draft_.canTake(target, draft_.segment(entry.second));
    };

    auto& movable = movable_[source];
    const auto tooLarge = std::ranges::upper_bound(movable, ideal, {}, bytesOf);
    const auto fitting = std::find_if(std::make_reverse_iterator(tooLarge), movable.rend(), isTaken);
    const auto chosen = fitting != movable.rend() ? std::prev(fitting.base())
                                                  : std::find_if(tooLarge, movable.end(), isTaken);
    if (chosen == movable.end() || fullnessOf(to, bytesOf(*chosen)) >= fullnessOf(from)) {
      return std::nullopt;
    }
    const auto segment = chosen->second;
    movable.erase(chosen);
    return segment;
  }

  DraftPlan& draft_;
  DraftPlan::Tier& tier_;
  std::vector<Movable>& movable_;
  double mean_ = 0;
};

/// A segment with a copy on its way in or out is left alone, and so is one that every node is to have.
std::vector<TierBalancer::Movable> movableByNode(const ClusterSnapshot& cluster) {
  const auto isAtRest = [&](const CopyState& copy) {
    return copy.stage == CopyStage::Served && isStaying(copy, cluster.nodes[copy.node]);
  };
  std::vector<TierBalancer::Movable> movable(cluster.nodes.size());
  for (SegmentNumber number = 0; number < cluster.segments.size(); ++number) {
    const auto& segment = cluster.segments[number];
    if (segment.bytes > 0 && !cluster.replications[segment.replication].isBroadcast &&
        std::ranges::all_of(segment.copies, isAtRest)) {
      for (const auto& copy : segment.copies) {
        movable[copy.node].emplace_back(segment.bytes, number);
      }
    }
  }
  return movable;
}

}  // namespace

void balanceTiers(DraftPlan& draft) {
  auto movable = movableByNode(draft.cluster());
  std::set<const DraftPlan::Tier*> opening;
  for (const auto& segment : draft.cluster().segments) {
    for (const auto& copy : segment.copies) {
      if (copy.stage == CopyStage::Stored && draft.node(copy.node).presence == Presence::Present) {
        opening.insert(&draft.tierOf(copy.node));
      }
    }
  }
  for (auto& tier : draft.tiers()) {
    if (tier.movesLeft > 0 && tier.open.size() == tier.members && !opening.contains(&tier)) {
      TierBalancer(draft, tier, movable).run();
    }
  }
}

}  // namespace henge
