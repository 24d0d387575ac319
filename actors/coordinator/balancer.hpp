// Runs the placement policy, so that the coordinator never waits for a long plan.
#pragma once

#include "actors/runtime/actor.hpp"
#include "storage/placement/even_fill_policy.hpp"

namespace henge {

class Balancer final : public Actor {
 public:
  using Speaks = BalancerProtocol;

  explicit Balancer(std::unique_ptr<const PlacementPolicy> policy = std::make_unique<EvenFillPolicy>())
      : policy_(std::move(policy)) {}

  PlacementPlan on(PlaceSegments message) {
    checkNumbers(message.cluster);
    wholeRounds_ += message.cluster.isWhole ? 1 : 0;
    auto plan = policy_->plan(std::move(message.cluster));
    placed_ += std::ranges::count(plan.moves, Move::Kind::Load, &Move::kind);
    moved_ += std::ranges::count(plan.moves, Move::Kind::Leave, &Move::kind);
    dropped_ += std::ranges::count(plan.moves, Move::Kind::Drop, &Move::kind);
    return plan;
  }

  [[nodiscard]] Status status() const override {
    return {{"copiesPlaced", std::to_string(placed_)},
            {"copiesMoved", std::to_string(moved_)},
            {"copiesDropped", std::to_string(dropped_)},
            {"wholeRounds", std::to_string(wholeRounds_)}};
  }

 private:
  /// Policies use them as indexes, and an operator may have typed them.
  static void checkNumbers(const ClusterSnapshot& cluster) {
    const auto isOnNoNode = [&](const CopyState& copy) { return copy.node >= cluster.nodes.size(); };
    for (const auto& segment : cluster.segments) {
      if (segment.replication >= cluster.replications.size() ||
          std::ranges::any_of(segment.copies, isOnNoNode)) {
        fail(ErrorKind::InvalidInput, "A segment names a replication or a node that the snapshot lacks");
      }
    }
  }

  std::unique_ptr<const PlacementPolicy> policy_;
  std::size_t placed_ = 0;
  std::size_t moved_ = 0;
  std::size_t dropped_ = 0;
  std::size_t wholeRounds_ = 0;
};

}  // namespace henge
