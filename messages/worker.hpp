// A worker starts peons. A batch peon runs its share of one attempt at a task; a stream peon runs one epoch
// of a stream, and has a reader for each Kafka partition.
#pragma once

#include "ingest/source/kafka.hpp"
#include "ingest/task/task.hpp"
#include "messages/coordinator.hpp"
#include "messages/metadata.hpp"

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

struct StreamProgress {
  /// Of what has been read, published or not.
  Offsets offsets{};
  Offsets published{};
  /// Since this peon began.
  RowReport rows{};
  std::uint64_t rowsInMemory = 0;
  std::uint64_t rowsPersisted = 0;
  /// Published or being so, but not yet handed off.
  std::uint64_t rowsSealed = 0;
  std::vector<std::string> problems{};
};
HENGE_FIELDS(StreamProgress, offsets, published, rows, rowsInMemory, rowsPersisted, rowsSealed, problems)

struct GetProgress {
  static constexpr std::string_view kPurpose = "Say how far the stream has come, and what hinders it";
  using Answer = StreamProgress;
};
HENGE_FIELDS(GetProgress)

struct StreamPeonProtocol : LiveNodeProtocol::With<GetProgress> {
  static constexpr std::string_view kRole = "peon";
};

struct ReadBatch {
  static constexpr std::string_view kPurpose = "Credit for one batch, which must begin at this offset";
  using Answer = MessageBatch;

  Offset from;
};
HENGE_FIELDS(ReadBatch, from)

struct PartitionReaderProtocol : Protocol<ReadBatch> {};

struct StartLoad {
  static constexpr std::string_view kPurpose = "Start a peon for an attempt; it ends with its owner";
  using Answer = Ref<BatchPeonProtocol>;

  Ref<Protocol<>> owner;
};
HENGE_FIELDS(StartLoad, owner)

struct StartStream {
  static constexpr std::string_view kPurpose = "Start a peon for this epoch; it ends when drained or fenced";
  using Answer = Ref<StreamPeonProtocol>;

  std::string spec;
  StreamEntry stream;
  Ref<MetadataProtocol> metadata;
  Ref<CoordinatorProtocol> coordinator;
};
HENGE_FIELDS(StartStream, spec, stream, metadata, coordinator)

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

struct WorkerProtocol : CursorHost::With<DirectoryChanged, StartLoad, StartStream, OpenTables> {
  static constexpr std::string_view kRole = "worker";
};

}  // namespace henge
