#include "apps/http/supervisors/condition.hpp"

namespace henge::http {
namespace {

StreamProgress progressOf(const SupervisorReport& report, const StreamOutline& outline) {
  auto progress = report.progress.value_or(StreamProgress());
  for (const auto& stream : report.streams) {
    const bool isToldByPeon = std::ranges::any_of(report.groups, [&](const GroupReport& group) {
      return group.group == stream.key.group && group.progress;
    });
    if (stream.key.datasource == report.supervisor.stream.datasource && !isToldByPeon) {
      progress.add({.offsets = stream.offsets, .published = stream.offsets, .lost = stream.lost});
    }
  }
  if (report.supervisor.kind == StreamKind::Push) {
    // Outside a replay, a push is queryable by the time that it is acknowledged.
    progress.latest.insert(progress.offsets.begin(), progress.offsets.end());
  }
  for (auto* offsets : {&progress.offsets, &progress.published, &progress.latest}) {
    *offsets = outline.onlyRead(std::move(*offsets));
  }
  std::ranges::stable_sort(progress.lost, {}, &LostRange::noticed);
  return progress;
}

bool areAllGroupsLed(const SupervisorReport& report) {
  return !report.groups.empty() && std::ranges::all_of(report.groups, [&](const GroupReport& group) {
    return group.progress && !isGivingWay(group, report);
  });
}

bool hasHeardKafka(const GroupReport& group) {
  return group.progress && group.progress->latestFetched;
}

/// A group may have found that no partition is its own, and a pattern may match no topic yet. A suspended one
/// only looks at its partitions.
bool haveAllGroupsSubscribed(const SupervisorReport& report, const StreamOutline& outline) {
  if (report.supervisor.suspended && std::ranges::all_of(report.groups, hasHeardKafka)) {
    return true;
  }
  const auto hasSubscribed = [&](const StreamEntry& stream) {
    return stream.key.datasource == report.supervisor.stream.datasource &&
           stream.key.group < report.supervisor.groups &&
           stream.subscriptions.contains(outline.subscription());
  };
  return report.supervisor.kind == StreamKind::Push ||
         std::cmp_equal(std::ranges::count_if(report.streams, hasSubscribed), report.supervisor.groups);
}

std::optional<std::int64_t> aggregateLagOf(const SupervisorReport& report,
                                           const SupervisorCondition& condition) {
  const auto lag = lagOf(condition.progress.offsets, condition.progress.latest);
  // A partition that has no end even then is of a topic that the pattern matched until it was deleted.
  const bool knowsAllEnds =
      !condition.isStarting && condition.isHealthy() &&
      (report.supervisor.kind == StreamKind::Push || std::ranges::all_of(report.groups, hasHeardKafka));
  if (condition.progress.isOutOfContact ||
      (!knowsAllEnds && (lag.empty() || lag.size() < condition.progress.offsets.size()))) {
    return std::nullopt;
  }
  std::int64_t total = 0;
  for (const auto& [partition, messages] : lag) {
    total += messages.value;
  }
  return total;
}

bool isStopping(const SupervisorReport& report) {
  const auto hasOlderPushes = [&](const StreamEntry& stream) {
    return stream.log && stream.log->supervisor.revision < report.supervisor.revision;
  };
  return std::ranges::any_of(report.streams, hasOlderPushes) ||
         std::ranges::any_of(report.groups, [&](const auto& group) { return isGivingWay(group, report); });
}

struct States {
  std::string_view basic;
  std::string_view detailed = basic;
};

States statesOf(const SupervisorReport& report, const SupervisorCondition& condition, bool hasWorker) {
  const auto& progress = condition.progress;
  if (progress.isOutOfContact) {
    return {"UNHEALTHY_SUPERVISOR",
            progress.latestFetched ? "LOST_CONTACT_WITH_STREAM" : "UNABLE_TO_CONNECT_TO_STREAM"};
  }
  if (!condition.isHealthy()) {
    const bool lacksPeon = !hasWorker || std::ranges::any_of(report.groups, [](const GroupReport& group) {
      return group.problem.has_value();
    });
    return {lacksPeon ? "UNHEALTHY_TASKS" : "UNHEALTHY_SUPERVISOR"};
  }
  if (progress.isReplaying) {
    return {isStopping(report) ? "STOPPING" : "PENDING", "REPLAYING_LOG"};
  }
  if (isStopping(report)) {
    return {"STOPPING"};
  }
  if (report.supervisor.suspended) {
    return {"SUSPENDED"};
  }
  if (!areAllGroupsLed(report)) {
    return {"PENDING"};
  }
  return condition.isStarting ? States{"PENDING", "CONNECTING_TO_STREAM"} : States{"RUNNING"};
}

}  // namespace

bool isGivingWay(const GroupReport& group, const SupervisorReport& report) {
  return report.isTerminated || group.revision < report.supervisor.revision ||
         (group.progress && group.progress->isDraining);
}

SupervisorCondition conditionOf(const SupervisorReport& report, std::span<const NodeInfo> nodes) {
  SupervisorCondition condition{StreamOutline(report.supervisor)};
  condition.progress = progressOf(report, condition.outline);
  const bool hasWorker = std::ranges::any_of(nodes, [](const NodeInfo& node) { return bool(node.worker); });
  if (!hasWorker && !report.supervisor.suspended) {
    condition.progress.problems.emplace_back("No node with the worker role is in contact");
  }
  condition.isStarting = !areAllGroupsLed(report) || !haveAllGroupsSubscribed(report, condition.outline);
  condition.aggregateLag = aggregateLagOf(report, condition);
  const auto states = statesOf(report, condition, hasWorker);
  condition.state = states.basic;
  condition.detailedState = states.detailed;
  return condition;
}

Offsets lagOf(const Offsets& offsets, const Offsets& latest) {
  Offsets lag;
  for (const auto& [partition, offset] : offsets) {
    if (const auto end = latest.find(partition); end != latest.end()) {
      lag[partition] = {std::max<std::int64_t>(end->second.value - offset.value, 0)};
    }
  }
  return lag;
}

}  // namespace henge::http
