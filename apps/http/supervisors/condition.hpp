// Makes one picture, with Druid's states, of what the catalog and the peons say of a supervisor. Pure.
#pragma once

#include "ingest/supervisor/outline.hpp"
#include "messages/membership.hpp"
#include "messages/overlord.hpp"

namespace henge::http {

struct SupervisorCondition {
  StreamOutline outline;
  /// Of all groups, and only of the partitions that the spec reads. Where no peon answers, the catalog's.
  StreamProgress progress{};
  /// Whether it has yet to learn its partitions, and where to start in them.
  bool isStarting = false;
  /// Null rather than a sum that leaves partitions out, which would pass for a stream that keeps up.
  std::optional<std::int64_t> aggregateLag{};
  std::string_view state{};
  std::string_view detailedState{};

  [[nodiscard]] bool isHealthy() const { return progress.problems.empty(); }
};

SupervisorCondition conditionOf(const SupervisorReport& report, std::span<const NodeInfo> nodes);

/// Whether its peons only publish what they hold, because the supervisor has changed or ended.
bool isGivingWay(const GroupReport& group, const SupervisorReport& report);

/// Of the partitions whose end is known. Never negative, though the end may be older than the offset.
Offsets lagOf(const Offsets& offsets, const Offsets& latest);

}  // namespace henge::http
