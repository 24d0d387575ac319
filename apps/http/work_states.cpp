#include "apps/http/work_states.hpp"

namespace henge::http {

TaskStatus statusOf(const TaskEntry& task) {
  if (task.state == TaskState::Running) {
    if (task.progress.stage == TaskStage::Waiting) {
      return {"RUNNING", "WAITING", -1ms};
    }
    return {"RUNNING", task.progress.stage == TaskStage::Pending ? "PENDING" : "RUNNING", -1ms};
  }
  return {task.state == TaskState::Succeeded ? "SUCCESS" : "FAILED", "NONE", task.ended - task.created};
}

void gatherSupervisors(Gateway& gateway, const Callback<std::vector<SupervisorReport>>& then) {
  const auto overlord = gateway.overlord();
  gateway.request(overlord, ListSupervisors{}, [&gateway, overlord, then](auto entries) {
    if (!entries.ok()) {
      then(entries.error());
      return;
    }
    const auto reports = std::make_shared<std::vector<SupervisorReport>>();
    const auto unanswered = std::make_shared<std::size_t>(entries.value().size());
    for (const auto& entry : entries.value()) {
      const auto answered = [then, reports, unanswered,
                             at = reports->size()](Result<SupervisorReport> report) {
        if (report.ok()) {
          (*reports)[at] = std::move(report.value());
        }
        if (--*unanswered == 0) {
          then(std::move(*reports));
        }
      };
      reports->push_back({entry});
      gateway.request(overlord, GetSupervisor{entry.stream.supervisor}, answered);
    }
    if (reports->empty()) {
      then(*reports);
    }
  });
}

}  // namespace henge::http
