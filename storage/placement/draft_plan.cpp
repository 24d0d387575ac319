#include "storage/placement/draft_plan.hpp"

namespace henge {

DraftPlan::DraftPlan(ClusterSnapshot cluster) : cluster_(std::move(cluster)) {
  for (NodeNumber number = 0; number < cluster_.nodes.size(); ++number) {
    const auto& state = node(number);
    auto tier = std::ranges::find(tiers_, state.tier, &Tier::name);
    if (tier == tiers_.end()) {
      tier = tiers_.insert(tier, {.name = state.tier,
                                  .movesLeft = cluster_.limits.movesPerTier,
                                  .replicasLeft = cluster_.limits.replicasPerTier});
    }
    tierNumbers_.push_back(tier - tiers_.begin());
    tier->movesLeft -= std::min(tier->movesLeft, state.leaving);
    tier->replicasLeft -= std::min(tier->replicasLeft, state.loading);
    if (state.isDraining) {
      continue;
    }
    tier->members += state.presence == Presence::Gone ? 0 : 1;
    tier->unheard += state.presence == Presence::Unheard ? 1 : 0;
    if (state.presence == Presence::Present) {
      tier->open.insert(rankOf(number));
    }
  }
}

DraftPlan::Rank DraftPlan::rankOf(NodeNumber number) const {
  return {fullnessOf(node(number)), -static_cast<double>(node(number).capacityBytes), number};
}

bool DraftPlan::canTake(NodeNumber number, const SegmentState& segment) const {
  return node(number).hasRoomFor(segment.bytes) &&
         std::ranges::find(segment.copies, number, &CopyState::node) == segment.copies.end();
}

void DraftPlan::make(const Move& move) {
  auto& segment = cluster_.segments[move.segment];
  auto& state = cluster_.nodes[move.node];
  auto& open = tierOf(move.node).open;
  auto rank = open.extract(rankOf(move.node));

  auto copy = std::ranges::find(segment.copies, move.node, &CopyState::node);
  if (copy == segment.copies.end()) {
    copy = segment.copies.insert(copy, CopyState{move.node});
  } else {
    state.remove(*copy, segment.bytes);
  }
  copy->isLeaving = move.kind != Move::Kind::Load;
  copy->stage = move.kind == Move::Kind::Drop ? CopyStage::Dropping : copy->stage;
  state.add(*copy, segment.bytes);

  if (rank) {
    rank.value() = rankOf(move.node);
    open.insert(std::move(rank));
  }
  plan_.moves.push_back(move);
}

}  // namespace henge
