#include "actors/broker/gaps.hpp"

namespace henge {
namespace {

constexpr Millis kShortestPause = 20ms;
constexpr Millis kLongestPause = 250ms;

enum class Absence : std::uint8_t { NotLoaded, OutOfReach, InOtherTiers };

Absence absenceOf(const ServedSegment& segment, const BrokerTiers& tiers) {
  const auto isAllowed = [&](const SegmentHolder& holder) { return tiers.rankOf(holder.tier).has_value(); };
  if (segment.holders.empty()) {
    return Absence::NotLoaded;
  }
  return std::ranges::any_of(segment.holders, isAllowed) ? Absence::OutOfReach : Absence::InOtherTiers;
}

std::string explain(Absence absence, const ServedSegment& segment) {
  if (absence == Absence::NotLoaded) {
    return segment.problem;
  }
  if (absence == Absence::OutOfReach) {
    return fmt::format("Each historical with segment [{}] is down, or out of contact", segment.id.value);
  }
  return fmt::format("This broker's --broker-tiers leave out segment [{}], which is in tier [{}]",
                     segment.id.value, segment.holders.front().tier);
}

}  // namespace

std::string nameSegments(std::size_t count, const std::function<const SegmentId&(std::size_t)>& idAt) {
  std::string ids;
  for (std::size_t at = 0; at < std::min(count, kMostSegmentsNamed); ++at) {
    ids += fmt::format("{}[{}]", at == 0 ? "" : ", ", idAt(at).value);
  }
  if (count > kMostSegmentsNamed) {
    ids += fmt::format(" and {} more", count - kMostSegmentsNamed);
  }
  return count == 1 ? "segment " + ids : fmt::format("{} segments ({})", count, ids);
}

Error missingSegmentsError(const FoundSegments& missing, const BrokerTiers& tiers) {
  const auto idAt = [&](std::size_t at) -> const SegmentId& { return missing[at]->id; };
  auto message = missing.size() == 1 ? "" : "No replica is left of " + nameSegments(missing.size(), idAt);
  std::set<Absence> explained;
  for (const auto* segment : missing) {
    if (const auto absence = absenceOf(*segment, tiers); explained.insert(absence).second) {
      message.append(message.empty() ? "" : ". ").append(explain(absence, *segment));
    }
  }
  return {ErrorKind::Unavailable, message};
}

std::optional<Millis> GapPatience::pauseAfter(GapKind gap, const LeaderContact& contact, SteadyTime now) {
  const bool isLive = gap != GapKind::Segments;
  if (isLive) {
    lacksSegmentsSince_.reset();
  }
  awaitsStandby_ = awaitsStandby_ || gap == GapKind::LiveRowsWithStandby;
  auto& since = isLive ? lacksLiveRowsSince_ : lacksSegmentsSince_;
  since = since.value_or(now);
  auto end = *since + (isLive && awaitsStandby_ ? kFailoverPatience : kGapPatience);
  // From the loss, not from the query: in a long outage, doomed queries would take all places from the
  // others.
  if (contact.leaderLostAt && (isLive || !contact.hasCoordinator)) {
    end = std::max(end, *contact.leaderLostAt + kFailoverPatience);
  }
  const auto pause = std::clamp<Millis>((now - *since) / 10, kShortestPause, kLongestPause);
  // The next try must have time to name the gap again.
  return now < end && now + pause + kShortestPause < deadline_ ? std::optional(pause) : std::nullopt;
}

}  // namespace henge
