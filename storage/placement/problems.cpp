#include "storage/placement/problems.hpp"

#include "storage/placement/quotas.hpp"

namespace henge {
namespace {

class ProblemSearch {
 public:
  ProblemSearch(const ClusterSnapshot& cluster, const std::vector<std::string>& addresses)
      : cluster_(cluster), addresses_(addresses), nodes_(ClusterSnapshot{.nodes = cluster.nodes}) {}

  std::set<std::string> run(const std::set<std::string>& drainingNodes) {
    std::map<std::uint32_t, Quotas> quotas;
    for (const auto& segment : cluster_.segments) {
      const auto [known, isNew] = quotas.try_emplace(segment.replication);
      if (isNew) {
        const auto& replication = cluster_.replications[segment.replication];
        known->second = quotasFor(replication, nodes_.tiers());
        checkTiers(replication);
      }
      checkSegment(segment, known->second);
    }
    for (const auto& name : drainingNodes) {
      if (!hasNode([&](NodeNumber node) { return addresses_[node] == name; })) {
        problems_.insert(
            fmt::format("decommissioningNodes has [{}], which is no historical's address; see "
                        "/druid/coordinator/v1/servers",
                        name));
      }
    }
    return std::move(problems_);
  }

 private:
  template <class Suits>
  [[nodiscard]] bool hasNode(const Suits& suits) const {
    for (NodeNumber node = 0; node < cluster_.nodes.size(); ++node) {
      if (nodes_.node(node).presence != Presence::Gone && suits(node)) {
        return true;
      }
    }
    return false;
  }

  void checkTiers(const Replication& replication) {
    for (const auto& asked : replication.byTier) {
      if (asked.second > 0 &&
          !hasNode([&](NodeNumber node) { return nodes_.node(node).tier == asked.first; })) {
        problems_.insert(
            fmt::format("A rule asks for copies in tier [{}], which has no historical", asked.first));
      }
    }
  }

  /// A node that may yet return counts, and one that is unheard has room for all that is known.
  [[nodiscard]] bool lacksRoom(const SegmentState& segment, const Quota& quota) const {
    const auto isIn = [&](const NodeState& node) {
      return !node.isDraining && (quota.tier == nullptr || quota.tier->name == node.tier);
    };
    const auto isThere = [&](const CopyState& copy) { return isIn(nodes_.node(copy.node)); };
    return std::cmp_less(std::ranges::count_if(segment.copies, isThere), quota.copies) &&
           !hasNode([&](NodeNumber node) { return isIn(nodes_.node(node)) && mayTake(node, segment); });
  }

  [[nodiscard]] bool mayTake(NodeNumber node, const SegmentState& segment) const {
    return nodes_.node(node).presence == Presence::Unheard || nodes_.canTake(node, segment);
  }

  void checkSegment(const SegmentState& segment, const Quotas& quotas) {
    if (segment.copies.empty() && !hasNode([&](NodeNumber node) { return mayTake(node, segment); })) {
      problems_.insert(
          "No historical has room for some segments, so queries of them fail; raise --capacity or add a "
          "node");
      return;
    }
    bool hasNoPlace = quotas.empty();
    for (const auto& quota : quotas) {
      if (lacksRoom(segment, quota)) {
        hasNoPlace = true;
        problems_.insert(
            fmt::format("No historical{} has room for some replicas; raise --capacity or add a node",
                        quota.tier == nullptr ? "" : " of tier [" + quota.tier->name + "]"));
      }
    }
    for (const auto& copy : segment.copies) {
      if (nodes_.node(copy.node).isDraining && !copy.isLeaving) {
        checkDrain(copy.node, hasNoPlace);
      }
    }
  }

  void checkDrain(NodeNumber node, bool hasNoPlace) {
    if (hasNoPlace || cluster_.limits.movesPerTier == 0) {
      problems_.insert(fmt::format("Historical [{}] cannot finish draining, since {}", addresses_[node],
                                   hasNoPlace
                                       ? "no other has room for its segments; raise --capacity or add a node"
                                       : "maxSegmentsToMove is 0"));
    }
  }

  const ClusterSnapshot& cluster_;
  const std::vector<std::string>& addresses_;
  /// Has no segments, which would be costly to copy.
  DraftPlan nodes_;
  std::set<std::string> problems_;
};

}  // namespace

std::set<std::string> placementProblems(const ClusterSnapshot& cluster,
                                        const std::vector<std::string>& addresses,
                                        const std::set<std::string>& drainingNodes) {
  return ProblemSearch(cluster, addresses).run(drainingNodes);
}

}  // namespace henge
