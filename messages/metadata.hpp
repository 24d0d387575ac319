// The metadata actor owns the catalog, and is its only writer.
#pragma once

#include "messages/lookups.hpp"
#include "storage/placement.hpp"
#include "storage/transaction.hpp"

namespace henge {

struct Commit {
  static constexpr std::string_view kPurpose = "Make this change durable, at most once";
  using Answer = Record;

  Transaction transaction;
};
HENGE_FIELDS(Commit, transaction)

struct CatalogNews {
  /// If so, the one record is the whole catalog.
  bool isSnapshot = false;
  std::vector<Record> records{};
};
HENGE_FIELDS(CatalogNews, isSnapshot, records)

struct FollowCatalog {
  static constexpr std::string_view kPurpose = "Answer once there are records past this position";
  using Answer = CatalogNews;

  /// Null for a snapshot at once.
  std::optional<Position> known;
};
HENGE_FIELDS(FollowCatalog, known)

struct GetTask {
  static constexpr std::string_view kPurpose = "Look up a task, running or ended";
  using Answer = TaskEntry;

  TaskId task;
};
HENGE_FIELDS(GetTask, task)

struct ListedTask {
  /// Without its samples of bad rows.
  TaskEntry task;
  /// The overlord knows where it runs.
  std::optional<NodeId> worker{};
};
HENGE_FIELDS(ListedTask, task, worker)

struct ListTasks {
  static constexpr std::string_view kPurpose = "List the tasks that run or wait, and those that ended since";
  using Answer = std::vector<ListedTask>;

  Timestamp since;
};
HENGE_FIELDS(ListTasks, since)

struct GetTaskSpec {
  static constexpr std::string_view kPurpose = "Look up the JSON of a task";
  using Answer = std::string;

  TaskId task;
};
HENGE_FIELDS(GetTaskSpec, task)

struct ListSupervisors {
  static constexpr std::string_view kPurpose = "List the supervisors";
  using Answer = std::vector<SupervisorEntry>;
};
HENGE_FIELDS(ListSupervisors)

struct ReadSupervisor {
  static constexpr std::string_view kPurpose = "Look up all that concerns this id, even if it was terminated";
  using Answer = SupervisorState;

  SupervisorId supervisor;
};
HENGE_FIELDS(ReadSupervisor, supervisor)

struct ListSupervisorHistory {
  static constexpr std::string_view kPurpose =
      "List the specs that supervisors have had, each one's oldest first";
  using Answer = std::vector<SupervisorVersion>;

  /// Null for all.
  std::optional<SupervisorId> supervisor{};
};
HENGE_FIELDS(ListSupervisorHistory, supervisor)

struct ListSettings {
  static constexpr std::string_view kPurpose = "List the settings whose keys begin so";
  using Answer = std::map<std::string, std::string>;

  std::string prefix;
};
HENGE_FIELDS(ListSettings, prefix)

struct PolicyNews {
  Position position{};
  /// Those of the policy, as of that position. Null if it is the one that was known.
  std::optional<std::map<std::string, std::string>> settings{};
};
HENGE_FIELDS(PolicyNews, position, settings)

struct FollowPolicy {
  static constexpr std::string_view kPurpose = "Answer once the policy has changed past this position";
  using Answer = PolicyNews;

  /// Null for an answer at once.
  std::optional<Position> known;
};
HENGE_FIELDS(FollowPolicy, known)

struct FindSegments {
  static constexpr std::string_view kPurpose = "List the segments that match, used or unused";
  using Answer = std::vector<SegmentEntry>;

  SegmentFilter filter;
  /// Null for both kinds.
  std::optional<bool> isUsed{};
};
HENGE_FIELDS(FindSegments, filter, isUsed)

struct ReadDatasource {
  static constexpr std::string_view kPurpose = "Give all that makes up this datasource, as of one position";
  using Answer = DatasourceContents;

  std::string datasource;
};
HENGE_FIELDS(ReadDatasource, datasource)

struct CheckImport {
  static constexpr std::string_view kPurpose = "Fail unless files may still be added to this import";
  using Answer = Done;

  Version version;
};
HENGE_FIELDS(CheckImport, version)

struct MetadataProtocol : Protocol<Commit, FollowCatalog, GetTask, ListTasks, GetTaskSpec, ListSupervisors,
                                   ReadSupervisor, ListSupervisorHistory, ListLookups, ListSettings,
                                   FindSegments, ReadDatasource, CheckImport, FollowPolicy> {
  static constexpr std::string_view kRole = "metadata store";
};

}  // namespace henge
