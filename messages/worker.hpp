// A worker starts peons. A batch peon runs its share of one attempt at a task; stream.hpp has what a stream
// peon does.
#pragma once

#include "ingest/task/task.hpp"
#include "messages/stream.hpp"

namespace henge {

struct RunOrder {
  static constexpr std::string_view kPurpose = "Do your share of this round, unless you have begun it";
  using Answer = Done;

  LoadOrder order;
};
HENGE_FIELDS(RunOrder, order)

struct LoadNews {
  /// Since the peon began.
  PeonProgress progress{};
  /// Lines for the task's log.
  std::vector<std::string> notes{};
  /// Of the latest round, once its files are in deep storage or it has failed.
  std::optional<LoadOutcome> outcome{};
};
HENGE_FIELDS(LoadNews, progress, notes, outcome)

struct FollowLoad {
  static constexpr std::string_view kPurpose = "Say how far you have come, in a moment or once you are done";
  using Answer = LoadNews;

  std::uint64_t knownNotes = 0;
};
HENGE_FIELDS(FollowLoad, knownNotes)

struct BatchPeonProtocol : Protocol<RunOrder, FollowLoad> {
  static constexpr std::string_view kRole = "peon";
};

struct StartLoad {
  static constexpr std::string_view kPurpose = "Start a peon for an attempt; it ends with its owner";
  using Answer = Ref<BatchPeonProtocol>;

  Ref<Protocol<>> owner;
  TaskId task;
};
HENGE_FIELDS(StartLoad, owner, task)

struct OpenTables {
  static constexpr std::string_view kPurpose =
      "Run this plan on a peon's rows, even if the peon ends meanwhile";
  using Answer = RemoteCursor;

  Plan plan{};
  CursorLease lease{};
  std::vector<Table> tables{};
  std::uint32_t origin = 0;
  RollupSpec rollup{};
};
HENGE_FIELDS(OpenTables, plan, lease, tables, origin, rollup)

/// What is null selects all.
struct PeonFilter {
  std::optional<SupervisorId> supervisor{};
  std::optional<std::string> datasource{};
  std::optional<std::uint32_t> group{};

  [[nodiscard]] bool selects(const StreamKey& key) const {
    return (!supervisor || supervisor == key.supervisor) && (!datasource || datasource == key.datasource) &&
           (!group || group == key.group);
  }
};
HENGE_FIELDS(PeonFilter, supervisor, datasource, group)

struct ListPeons {
  static constexpr std::string_view kPurpose = "Describe your peons of these streams";
  using Answer = std::vector<PeonState>;

  PeonFilter filter;
  /// As in StartStream.
  Position term{};
};
HENGE_FIELDS(ListPeons, filter, term)

struct WorkerProtocol : CursorHost::With<DirectoryChanged, StartLoad, StartStream, ListPeons, OpenTables> {
  static constexpr std::string_view kRole = "worker";
};

}  // namespace henge
