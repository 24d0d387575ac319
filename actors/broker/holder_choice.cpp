#include "actors/broker/holder_choice.hpp"

#include <tuple>

namespace henge {
namespace {

/// One more server means more messages, and partial results to merge. So a query takes one only
/// when those that it has are reading more segments than this.
constexpr std::uint64_t kSegmentsWorthAServer = 4;
/// A segment leaves the holder that may have it cached if that is busier by more than this many such queries.
constexpr std::uint64_t kQueriesWorthAMiss = 2;

class HolderChooser {
 public:
  HolderChooser(const BrokerTiers& tiers, const ChoiceTerms& terms, std::size_t segments)
      : tiers_(tiers), terms_(terms), missCost_(kQueriesWorthAMiss * segments) {}

  /// Null if there is none, or if there is a choice and `onlyIfForced` is set.
  const SegmentHolder* choose(const ServedSegment& segment, bool onlyIfForced) {
    findBestRanked(segment);
    if (options_.empty() || (onlyIfForced && options_.size() > 1)) {
      return nullptr;
    }
    // The checksum is a hash that every broker knows.
    const auto* home = options_[segment.checksum % options_.size()].standing;
    const auto chosen = std::ranges::min(options_, {}, [&](const Option& option) {
      return std::pair(costOf(*option.standing, option.standing == home), option.standing->turn);
    });
    ++chosen.standing->assigned;
    return chosen.holder;
  }

 private:
  /// Shunned, silent, and the tier's rank. The lower is better.
  using Rank = std::tuple<bool, bool, std::size_t>;

  struct Standing {
    /// Null if it cannot be used.
    std::optional<Rank> rank;
    std::uint64_t work = 0;
    std::uint64_t turn = 0;
    /// By this query.
    std::uint64_t assigned = 0;
  };

  struct Option {
    const SegmentHolder* holder;
    Standing* standing;
  };

  Standing& standingOf(const SegmentHolder& holder) {
    const auto& server = holder.server.address;
    const auto [known, isNew] = standings_.try_emplace(server.get());
    const auto tier = isNew ? tiers_.rankOf(holder.tier) : std::nullopt;
    if (tier && terms_.canReach(holder.server)) {
      const auto& loads = terms_.loads;
      known->second = {Rank(terms_.shunned.contains(server), loads.isSilent(server), *tier),
                       loads.workOf(server), loads.turnOf(server)};
    }
    return known->second;
  }

  void findBestRanked(const ServedSegment& segment) {
    options_.clear();
    for (const auto& holder : segment.holders) {
      auto& standing = standingOf(holder);
      if (standing.rank && !options_.empty() && standing.rank < options_.front().standing->rank) {
        options_.clear();
      }
      if (standing.rank && (options_.empty() || standing.rank == options_.front().standing->rank)) {
        options_.push_back({&holder, &standing});
      }
    }
  }

  [[nodiscard]] std::uint64_t costOf(const Standing& standing, bool isHome) const {
    if (terms_.usesSegmentCache) {
      return standing.work + (isHome ? 0 : missCost_);
    }
    return standing.work + (standing.assigned == 0 ? kSegmentsWorthAServer : standing.assigned);
  }

  const BrokerTiers& tiers_;
  const ChoiceTerms& terms_;
  std::uint64_t missCost_;
  std::unordered_map<const void*, Standing> standings_;
  std::vector<Option> options_;
};

}  // namespace

std::vector<const SegmentHolder*> chooseHolders(const FoundSegments& segments, const BrokerTiers& tiers,
                                                const ChoiceTerms& terms) {
  HolderChooser chooser(tiers, terms, segments.size());
  std::vector<const SegmentHolder*> holders(segments.size());
  // The servers that the query needs in any case come first, so that the other segments can join them.
  for (const bool onlyIfForced : {true, false}) {
    for (std::size_t at = 0; at < segments.size(); ++at) {
      holders[at] = holders[at] != nullptr ? holders[at] : chooser.choose(*segments[at], onlyIfForced);
    }
  }
  return holders;
}

}  // namespace henge
