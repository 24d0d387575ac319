#include "storage/placement/replicating.hpp"

#include "storage/placement/quotas.hpp"

namespace henge {
namespace {

/// A file that so many more nodes than its rule asks for cannot load is itself at fault.
constexpr std::uint64_t kSpareTries = 2;

class Replicator {
 public:
  explicit Replicator(DraftPlan& draft) : draft_(draft) {
    for (const auto& replication : draft.cluster().replications) {
      quotas_.push_back(quotasFor(replication, draft.tiers()));
    }
    for (const auto& node : draft.cluster().nodes) {
      hasPresentNode_ = hasPresentNode_ || node.presence == Presence::Present;
      hasUnheardNode_ = hasUnheardNode_ || (node.presence == Presence::Unheard && !node.isDraining);
    }
  }

  void run() {
    if (!hasPresentNode_) {
      return;
    }
    const auto& segments = draft_.cluster().segments;
    // The largest go first, while there is most choice.
    std::vector<std::pair<std::uint64_t, SegmentNumber>> unserved;
    for (SegmentNumber number = 0; number < segments.size(); ++number) {
      if (!hasCopyInReach(segments[number])) {
        unserved.emplace_back(UINT64_MAX - segments[number].bytes, number);
      }
    }
    std::ranges::sort(unserved);
    for (const auto& [order, number] : unserved) {
      placeFirstCopy(number);
    }
    for (SegmentNumber number = 0; number < segments.size(); ++number) {
      for (const auto& quota : quotas_[segments[number].replication]) {
        addReplicas(number, quota);
      }
      dropSurplus(number);
    }
  }

 private:
  [[nodiscard]] bool isPresent(const CopyState& copy) const {
    return draft_.node(copy.node).presence == Presence::Present;
  }
  [[nodiscard]] bool isIn(const CopyState& copy, const Quota& quota) const {
    return quota.tier == nullptr || quota.tier == &draft_.tierOf(copy.node);
  }
  [[nodiscard]] bool stays(const CopyState& copy) const { return isStaying(copy, draft_.node(copy.node)); }
  [[nodiscard]] bool staysServed(const CopyState& copy) const {
    return copy.stage == CopyStage::Served && stays(copy);
  }

  [[nodiscard]] bool hasCopyInReach(const SegmentState& segment) const {
    return std::ranges::any_of(segment.copies,
                               [&](const CopyState& copy) { return copy.isSound() && isPresent(copy); });
  }

  /// The copies of an absent node count, and so does each that an unheard one may have.
  [[nodiscard]] bool lacksCopies(const SegmentState& segment, const Quota& quota) const {
    auto copies = segment.isInherited ? quota.unheardNodes : 0;
    for (const auto& copy : segment.copies) {
      copies += stays(copy) && isIn(copy, quota) ? 1 : 0;
    }
    return copies < quota.copies;
  }

  static std::uint64_t failuresOf(const SegmentState& segment) {
    return std::ranges::count(segment.copies, CopyStage::Failing, &CopyState::stage);
  }

  [[nodiscard]] bool isHopeless(const SegmentState& segment) const {
    auto tries = kSpareTries;
    for (const auto& quota : quotas_[segment.replication]) {
      tries += quota.copies;
    }
    return failuresOf(segment) >= tries;
  }

  template <class Suits>
  [[nodiscard]] std::optional<NodeNumber> emptiestNode(const Quota& quota, const Suits& suits) const {
    std::optional<DraftPlan::Rank> best;
    for (const auto& tier : draft_.tiers()) {
      if (quota.tier == nullptr || quota.tier == &tier) {
        const auto first = std::ranges::find_if(tier.open, suits, &DraftPlan::Rank::node);
        if (first != tier.open.end() && (!best || *first < *best)) {
          best = *first;
        }
      }
    }
    return best ? std::optional(best->node) : std::nullopt;
  }

  /// A node with a broken disk stays the emptiest, so a second try avoids those where anything fails.
  [[nodiscard]] std::optional<NodeNumber> chooseNode(const SegmentState& segment, const Quota& quota,
                                                     bool isFirstCopy) const {
    const auto takes = [&](NodeNumber node) {
      return draft_.canTake(node, segment) && (isFirstCopy || draft_.hasShortQueue(node));
    };
    if (failuresOf(segment) == 0) {
      return emptiestNode(quota, takes);
    }
    if (isHopeless(segment)) {
      return std::nullopt;
    }
    const auto sound =
        emptiestNode(quota, [&](NodeNumber node) { return draft_.node(node).failing == 0 && takes(node); });
    return sound ? sound : emptiestNode(quota, takes);
  }

  /// Any tier will do, and in the end even a node that is draining.
  [[nodiscard]] std::optional<NodeNumber> lastResortFor(const SegmentState& segment) const {
    auto chosen = chooseNode(segment, {}, true);
    for (NodeNumber node = 0; !chosen && node < draft_.cluster().nodes.size(); ++node) {
      if (draft_.node(node).presence == Presence::Present && draft_.canTake(node, segment) &&
          !isHopeless(segment)) {
        chosen = node;
      }
    }
    return chosen;
  }

  void placeFirstCopy(SegmentNumber number) {
    const auto& segment = draft_.segment(number);
    for (const auto& quota : quotas_[segment.replication]) {
      if (const auto node = lacksCopies(segment, quota) ? chooseNode(segment, quota, true) : std::nullopt) {
        draft_.make({Move::Kind::Load, number, *node});
        return;
      }
    }
    const bool mayReturn =
        (segment.isInherited && hasUnheardNode_) || std::ranges::any_of(segment.copies, &CopyState::isSound);
    if (!mayReturn) {
      const auto node = lastResortFor(segment);
      node ? draft_.make({Move::Kind::Load, number, *node}) : draft_.giveUpOn(number);
    }
  }

  void addReplicas(SegmentNumber number, const Quota& quota) {
    const auto& copies = draft_.segment(number).copies;
    while (lacksCopies(draft_.segment(number), quota)) {
      const auto stillThere = std::ranges::find_if(copies, [&](const CopyState& copy) {
        return copy.isLeaving && copy.isSound() && isIn(copy, quota) && !draft_.node(copy.node).isDraining;
      });
      if (stillThere != copies.end()) {
        draft_.make({Move::Kind::Load, number, stillThere->node});
      } else if (!addReplica(number, quota)) {
        return;
      }
    }
  }

  /// One that takes the place of a draining node's counts as a move.
  bool addReplica(SegmentNumber number, const Quota& quota) {
    const auto& segment = draft_.segment(number);
    const auto drained = std::ranges::find_if(segment.copies, [&](const CopyState& copy) {
      return copy.stage == CopyStage::Served && !copy.isLeaving && draft_.node(copy.node).isDraining;
    });
    const auto source = drained == segment.copies.end() ? std::nullopt : std::optional(drained->node);
    const bool isThrottled = source ? draft_.tierOf(*source).movesLeft == 0
                                    : quota.tier != nullptr && quota.tier->replicasLeft == 0;
    const auto node = isThrottled ? std::nullopt : chooseNode(segment, quota, false);
    if (!node) {
      return false;
    }
    auto& left = source ? draft_.tierOf(*source).movesLeft : draft_.tierOf(*node).replicasLeft;
    if (left == 0) {
      return false;
    }
    --left;
    draft_.make({Move::Kind::Load, number, *node});
    if (source) {
      draft_.make({Move::Kind::Leave, number, *source});
    }
    return true;
  }

  void dropSurplus(SegmentNumber number) {
    const auto& segment = draft_.segment(number);
    const auto& quotas = quotas_[segment.replication];
    // A node that has returned is about to open its copy, and may be the better one to keep it.
    const auto isOpening = [&](const CopyState& copy) {
      return copy.stage == CopyStage::Stored && isPresent(copy);
    };
    if (quotas.empty() || std::ranges::any_of(segment.copies, isOpening)) {
      return;
    }
    bool areAllMet = true;
    for (const auto& quota : quotas) {
      areAllMet = trimTo(number, quota) && areAllMet;
    }
    if (areAllMet) {
      dropWhere(number, [&](const CopyState& copy) {
        return std::ranges::none_of(quotas, [&](const Quota& quota) { return isIn(copy, quota); });
      });
    }
  }

  /// Keeps the copies on the emptiest nodes. False, with nothing dropped, unless enough are served.
  bool trimTo(SegmentNumber number, const Quota& quota) {
    const auto& copies = draft_.segment(number).copies;
    const auto isKept = [&](const CopyState& copy) { return staysServed(copy) && isIn(copy, quota); };
    std::uint64_t kept = std::ranges::count_if(copies, isKept);
    if (kept < quota.copies) {
      return false;
    }
    dropWhere(number, [&](const CopyState& copy) { return isIn(copy, quota) && !staysServed(copy); });
    for (; kept > quota.copies; --kept) {
      const auto fullest = std::ranges::max_element(copies, {}, [&](const CopyState& copy) {
        return std::pair(isKept(copy), fullnessOf(draft_.node(copy.node)));
      });
      draft_.make({Move::Kind::Drop, number, fullest->node});
    }
    return true;
  }

  template <class IsSurplus>
  void dropWhere(SegmentNumber number, const IsSurplus& isSurplus) {
    for (const auto& copy : draft_.segment(number).copies) {
      if (copy.stage != CopyStage::Dropping && isSurplus(copy)) {
        draft_.make({Move::Kind::Drop, number, copy.node});
      }
    }
  }

  DraftPlan& draft_;
  /// By replication.
  std::vector<Quotas> quotas_;
  bool hasPresentNode_ = false;
  bool hasUnheardNode_ = false;
};

}  // namespace

void replicateSegments(DraftPlan& draft) {
  Replicator(draft).run();
}

}  // namespace henge
