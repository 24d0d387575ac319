// The states of tasks and supervisors, for their routes and for the system tables.
#pragma once

#include "apps/http/gateway.hpp"

namespace henge::http {

/// For how long an ended task is listed, as by Druid's default.
inline constexpr Millis kRecentTasks = 24h;

struct TaskStatus {
  /// A task that waits is RUNNING too, since Airflow takes any other word for a failure.
  std::string_view status;
  std::string_view runnerStatus;
  /// -1 until it ends.
  Millis duration;
};

TaskStatus statusOf(const TaskEntry& task);

/// A supervisor that ends meanwhile, or does not answer, is listed as one without a peon.
void gatherSupervisors(Gateway& gateway, const Callback<std::vector<SupervisorReport>>& then);

}  // namespace henge::http
