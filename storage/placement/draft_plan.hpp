// A plan in the making, and the cluster as it would be after the moves so far.
#pragma once

#include "storage/placement.hpp"

namespace henge {

/// Whether it counts towards what the rules ask for.
inline bool isStaying(const CopyState& copy, const NodeState& node) {
  return copy.isSound() && !copy.isLeaving && !node.isDraining;
}

/// The share of its capacity that it uses once the copies that are leaving have gone.
inline double fullnessOf(const NodeState& node, double moreBytes = 0) {
  return (static_cast<double>(node.usedBytes - node.leavingBytes) + moreBytes) /
         static_cast<double>(std::max<std::uint64_t>(node.capacityBytes, 1));
}

class DraftPlan {
 public:
  /// Orders nodes by their free share, and then by their free bytes.
  struct Rank {
    double fullness = 0;
    double negatedCapacity = 0;
    NodeNumber node = 0;

    friend auto operator<=>(const Rank&, const Rank&) = default;
  };

  struct Tier {
    std::string name;
    /// The nodes that take new copies, emptiest first.
    std::set<Rank> open{};
    /// Those, and the ones that may yet return.
    std::uint64_t members = 0;
    std::uint64_t unheard = 0;
    // What is left of the limits.
    std::uint64_t movesLeft = 0;
    std::uint64_t replicasLeft = 0;
  };

  explicit DraftPlan(ClusterSnapshot cluster);

  [[nodiscard]] const ClusterSnapshot& cluster() const { return cluster_; }
  [[nodiscard]] const NodeState& node(NodeNumber number) const { return cluster_.nodes[number]; }
  [[nodiscard]] const SegmentState& segment(SegmentNumber number) const { return cluster_.segments[number]; }
  [[nodiscard]] std::vector<Tier>& tiers() { return tiers_; }
  [[nodiscard]] Tier& tierOf(NodeNumber node) { return tiers_[tierNumbers_[node]]; }
  [[nodiscard]] Rank rankOf(NodeNumber number) const;

  /// Whether it has room, and no copy yet.
  [[nodiscard]] bool canTake(NodeNumber number, const SegmentState& segment) const;
  [[nodiscard]] bool hasShortQueue(NodeNumber number) const {
    return node(number).loading < cluster_.limits.loadsPerNode;
  }

  /// No copy is taken off its list, since it keeps its room until it is really gone.
  void make(const Move& move);
  void giveUpOn(SegmentNumber segment) { plan_.stuck.push_back(segment); }

  PlacementPlan take() { return std::move(plan_); }

 private:
  ClusterSnapshot cluster_;
  std::vector<Tier> tiers_;
  /// By node.
  std::vector<std::size_t> tierNumbers_;
  PlacementPlan plan_;
};

}  // namespace henge
