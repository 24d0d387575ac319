// The overlord runs what the catalog says should run: a runner for each task that has a slot, and a
// supervisor for each stream.
#pragma once

#include "messages/worker.hpp"

namespace henge {

struct PostTask {
  static constexpr std::string_view kPurpose = "Store this task, and run it when its turn comes";
  using Answer = TaskId;

  /// An empty id is to be made up.
  SubmitTask task;
};
HENGE_FIELDS(PostTask, task)

struct ShutDownTasks {
  static constexpr std::string_view kPurpose =
      "Fail this task, or all of this datasource, unless it has ended";
  using Answer = Done;

  std::variant<TaskId, std::string> which;
};
HENGE_FIELDS(ShutDownTasks, which)

struct ReportTask {
  static constexpr std::string_view kPurpose = "This is how far the task that I run has come";
  using Answer = Done;

  TaskId task;
  TaskProgress progress;
};
HENGE_FIELDS(ReportTask, task, progress)

struct PostSupervisor {
  static constexpr std::string_view kPurpose =
      "Store this supervisor; one of the same id publishes and gives way";
  using Answer = Done;

  SupervisorEntry supervisor;
};
HENGE_FIELDS(PostSupervisor, supervisor)

struct TerminateSupervisor {
  static constexpr std::string_view kPurpose = "Forget this supervisor; its peon publishes and ends";
  using Answer = Done;

  SupervisorId supervisor;
};
HENGE_FIELDS(TerminateSupervisor, supervisor)

struct SupervisorReport {
  SupervisorEntry supervisor;
  /// Null while it has no peon.
  std::optional<StreamProgress> progress{};
};
HENGE_FIELDS(SupervisorReport, supervisor, progress)

struct GetSupervisor {
  static constexpr std::string_view kPurpose = "Look up a supervisor and its progress";
  using Answer = SupervisorReport;

  SupervisorId supervisor;
};
HENGE_FIELDS(GetSupervisor, supervisor)

/// Its GetTask and ListTasks say that a task is running until its rows can be queried, and have its progress.
struct OverlordProtocol : Protocol<DirectoryChanged, PostTask, GetTask, ListTasks, ShutDownTasks, ReportTask,
                                   PostSupervisor, TerminateSupervisor, ListSupervisors, GetSupervisor> {
  static constexpr std::string_view kRole = "overlord";
};

struct SupervisorProtocol : Protocol<GetProgress> {};

}  // namespace henge
