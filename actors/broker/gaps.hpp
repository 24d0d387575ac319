// Rows that a query cannot read now: what the error says, and how long the query waits for them.
#pragma once

#include "actors/broker/segment_index.hpp"
#include "actors/broker/tiers.hpp"
#include "base/clock.hpp"

namespace henge {

/// For a gap that may well stay, unless it is only a segment on its way to another server.
inline constexpr Millis kGapPatience = 5s;
/// Enough to notice a silent node, elect a coordinator and an overlord, and promote a stream's follower.
inline constexpr Millis kFailoverPatience = 30s;

inline constexpr std::size_t kMostSegmentsNamed = 5;

enum class GapKind : std::uint8_t { Segments, LiveRows, LiveRowsWithStandby };

struct Gap {
  GapKind kind;
  Error error;
};

inline GapKind gapKindOf(const LiveStream& stream) {
  return stream.hasStandby ? GapKind::LiveRowsWithStandby : GapKind::LiveRows;
}

/// Such as "segment [a]", or "7 segments ([a], [b], ... and 2 more)".
std::string nameSegments(std::size_t count, const std::function<const SegmentId&(std::size_t)>& idAt);

/// `missing` has at least one segment, and none with a holder in reach in these tiers.
Error missingSegmentsError(const FoundSegments& missing, const BrokerTiers& tiers);

/// What a broker knows of the cluster's leaders.
struct LeaderContact {
  bool hasCoordinator = false;
  /// When it last lost a coordinator or an overlord; or when it started, until it has a view.
  std::optional<SteadyTime> leaderLostAt{};
};

/// Of one query.
class GapPatience {
 public:
  explicit GapPatience(SteadyTime deadline) : deadline_(deadline) {}

  /// How long to wait before the next try; null to give up.
  std::optional<Millis> pauseAfter(GapKind gap, const LeaderContact& contact, SteadyTime now);

 private:
  SteadyTime deadline_;
  /// Not from the query's start, since it may take longer than kGapPatience to learn that a server is frozen.
  std::optional<SteadyTime> lacksSegmentsSince_;
  std::optional<SteadyTime> lacksLiveRowsSince_;
  /// Stays, since a follower that has just been promoted has no standby itself.
  bool awaitsStandby_ = false;
};

}  // namespace henge
