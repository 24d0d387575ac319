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

struct SuspendSupervisor {
  static constexpr std::string_view kPurpose = "Have this supervisor publish and read no more, or read again";
  using Answer = Done;

  SetSuspended change;
};
HENGE_FIELDS(SuspendSupervisor, change)

struct ResetSupervisor {
  static constexpr std::string_view kPurpose =
      "Have these offsets moved once what was read is published, or give up pushes whose disks are away";
  using Answer = Done;

  SupervisorId supervisor;
  OffsetReset reset;
};
HENGE_FIELDS(ResetSupervisor, supervisor, reset)

struct SupervisorReport {
  SupervisorEntry supervisor;
  /// Of all its groups. Null while none has a leader or a problem.
  std::optional<StreamProgress> progress{};
  /// Until an earlier revision has made way, they are that one's.
  std::vector<GroupReport> groups{};
  /// As the catalog had them just before.
  std::vector<StreamEntry> streams{};
  /// Such a one is reported only while something keeps its last pushes from being published.
  bool isTerminated = false;
};
HENGE_FIELDS(SupervisorReport, supervisor, progress, groups, streams, isTerminated)

struct GetSupervisor {
  static constexpr std::string_view kPurpose = "Look up a supervisor and its progress";
  using Answer = SupervisorReport;

  SupervisorId supervisor;
};
HENGE_FIELDS(GetSupervisor, supervisor)

struct PushPeons {
  SupervisorId supervisor;
  /// By group. Empty, or null for a group, while they are starting.
  std::vector<Ref<StreamPeonProtocol>> leaders{};
};
HENGE_FIELDS(PushPeons, supervisor, leaders)

struct FindPushPeons {
  static constexpr std::string_view kPurpose =
      "Say who takes this datasource's pushes, or fail if nobody is to";
  using Answer = PushPeons;

  std::string datasource;
};
HENGE_FIELDS(FindPushPeons, datasource)

struct PlacePeon {
  static constexpr std::string_view kPurpose = "Have a worker start this stream peon, if one can";
  using Answer = std::optional<PlacedPeon>;

  StartStream order;
  /// They have a peon of that group.
  std::set<NodeId> taken{};
  /// The worker must have one of these, if there are any.
  Disks disks{};
};
HENGE_FIELDS(PlacePeon, order, taken, disks)

struct PeonCensus {
  std::vector<PeonState> peons;
  /// Else the overlord has only just come into contact, and further workers may be about to.
  bool isSettled = false;
};
HENGE_FIELDS(PeonCensus, peons, isSettled)

struct TakeCensus {
  static constexpr std::string_view kPurpose = "Ask the workers for their peons of this supervisor or group";
  using Answer = PeonCensus;

  PeonFilter filter;
};
HENGE_FIELDS(TakeCensus, filter)

/// It passes GroupDrained and FindOwner on to the supervisor.
/// Its GetTask and ListTasks say that a task is running until its rows can be queried, and have its progress.
struct OverlordProtocol
    : Protocol<DirectoryChanged, PostTask, GetTask, ListTasks, ShutDownTasks, ReportTask, PostSupervisor,
               TerminateSupervisor, SuspendSupervisor, ResetSupervisor, ListSupervisors, GetSupervisor,
               FindPushPeons, PlacePeon, TakeCensus, GroupDrained, FindOwner> {
  static constexpr std::string_view kRole = "overlord";
};

}  // namespace henge
