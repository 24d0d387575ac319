// How a supervisor is doing, in Druid's shapes. Each peon is shown as one of Druid's tasks.
#pragma once

#include "apps/http/supervisors/condition.hpp"
#include "base/json_writer.hpp"

namespace henge::http {

/// The cluster as the gateway sees it at one moment.
struct ClusterMoment {
  std::vector<NodeInfo> nodes;
  Timestamp now;
};

/// Into an object that is open.
void writeSupervisorState(JsonWriter& out, const SupervisorReport& report,
                          const SupervisorCondition& condition);

std::string supervisorStatusJson(const SupervisorReport& report, const ClusterMoment& cluster);
std::string supervisorStatsJson(const SupervisorReport& report);

}  // namespace henge::http
