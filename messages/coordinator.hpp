// The coordinator runs each segment's life. The others ask it what to do, and say what they have done, so a
// lost message or a new coordinator costs only one more round.
//
//   historical --SyncSegments--> coordinator <--SyncView-- broker
//   stream peon --ReportStream-->     |      <--FlushStreams, StageSegments, AwaitQueryable-- task runner
//                                     +--PlaceSegments--> balancer
#pragma once

#include "messages/historical.hpp"
#include "storage/placement/historical_identity.hpp"
#include "storage/stream_policy.hpp"

namespace henge {

struct SegmentLoad {
  SegmentFile file;
  /// Nobody serves it, so it goes before replicas.
  bool isFirstCopy = false;
};
HENGE_FIELDS(SegmentLoad, file, isFirstCopy)

/// Each order is given once. A historical that misses an answer makes a whole report.
struct Assignment {
  /// The coordinator took the historical for lost, and can do nothing with a report of changes.
  bool wantsWholeReport = false;
  std::vector<SegmentLoad> loads{};
  /// The files' keys.
  std::vector<std::string> drops{};
  /// Null if it has not changed.
  std::optional<HistoricalRoster> roster{};
};
HENGE_FIELDS(Assignment, wantsWholeReport, loads, drops, roster)

struct FileState {
  CopyStage stage = CopyStage::Loading;
  /// Why it is failing.
  std::string problem{};
};
HENGE_FIELDS(FileState, stage, problem)

struct SyncSegments {
  static constexpr std::string_view kPurpose = "This is what I hold; say what to load and drop";
  using Answer = Assignment;

  HistoricalId id{};
  HistoricalLabel label{};
  NodeId node{};
  Ref<HistoricalProtocol> historical{};
  std::uint64_t capacityBytes = 0;
  /// If not, it has only the files that have changed since the last report, and no roster.
  bool isWhole = true;
  /// By key.
  std::map<std::string, FileState> files{};
  HistoricalRoster roster{};
};
HENGE_FIELDS(SyncSegments, id, label, node, historical, capacityBytes, isWhole, files, roster)

struct SegmentHolder {
  Ref<DataNodeProtocol> server;
  std::string tier;
};
HENGE_FIELDS(SegmentHolder, server, tier)

struct ServedSegment {
  SegmentId id;
  Intervals visible;
  std::vector<SegmentHolder> holders{};
  /// Why there is no holder.
  std::string problem{};
  /// Of its file. A copy of a deep storage that goes its own way may give the same id to other rows.
  std::uint32_t checksum = 0;
};
HENGE_FIELDS(ServedSegment, id, visible, holders, problem, checksum)

struct LiveStream {
  StreamKey key;
  /// Null while there are rows that queries must see, and no leader has them ready.
  Ref<LiveNodeProtocol> peon{};
  std::uint64_t firstGeneration = 0;
  /// Whether the peon is null only until its leader has replayed the push log.
  bool isReplaying = false;
  /// A follower has these rows too, so it is worth waiting for that one to lead.
  bool hasStandby = false;
};
HENGE_FIELDS(LiveStream, key, peon, firstGeneration, isReplaying, hasStandby)

inline Error leaderlessError(const LiveStream& stream) {
  return {
      ErrorKind::Unavailable,
      fmt::format("No peon has the live rows of supervisor [{}] ready; {}", stream.key.supervisor.value,
                  stream.isReplaying ? "it is replaying its push log, and its status says how much is left"
                                     : "its status says why")};
}

/// Every row is in exactly one place: a stream's earlier generations are among the segments.
struct DatasourceView {
  /// Earliest first.
  std::vector<ServedSegment> segments;
  std::vector<LiveStream> streams;
  /// Of the published segments.
  Schema columns{};
};
HENGE_FIELDS(DatasourceView, segments, streams, columns)

struct ClusterView {
  /// Each coordinator counts up from a number of its own, so those of two are only ever unequal.
  std::uint64_t version = 0;
  std::map<std::string, DatasourceView> datasources{};
  /// Their unpublished rows were lost with a peon, and are not yet all read again.
  std::vector<SupervisorId> catchingUp{};
  /// Without the tables that the broker said it has.
  Lookups lookups{};
};
HENGE_FIELDS(ClusterView, version, datasources, catchingUp, lookups)

struct SyncView {
  static constexpr std::string_view kPurpose = "I plan from this view now; answer once there is a newer one";
  using Answer = std::optional<ClusterView>;

  Ref<BrokerProtocol> broker;
  std::uint64_t knownVersion = 0;
  std::set<Digest> knownLookupTables{};
  /// It can go on answering from an earlier coordinator's, until this one's is as good.
  bool hasView = false;
};
HENGE_FIELDS(SyncView, broker, knownVersion, knownLookupTables, hasView)

struct StreamDirective {
  StreamAction action = StreamAction::Continue;
  /// No broker asks any more for the generations before this one.
  std::uint64_t releaseBelow = 0;
  /// The supervisor has ended or changed: stop reading, and end once all is released.
  bool drain = false;
  /// Why a published generation cannot be handed off.
  std::optional<std::string> handoffProblem{};
  /// Every broker in contact reads from this peon.
  bool isInView = false;
};
HENGE_FIELDS(StreamDirective, action, releaseBelow, drain, handoffProblem, isInView)

struct ReportAgain {
  static constexpr std::string_view kPurpose = "Report now, since there is something for you to do";
  using Answer = Done;
};
HENGE_FIELDS(ReportAgain)

struct LeaderProtocol : LiveNodeProtocol::With<ReportAgain> {
  static constexpr std::string_view kRole = "peon";
};

struct ReportStream {
  static constexpr std::string_view kPurpose = "These are my sizes; say whether to persist, seal or release";
  using Answer = StreamDirective;

  StreamKey stream;
  Version epoch;
  Ref<LeaderProtocol> peon;
  /// Of the supervisor that it runs.
  Position revision{};
  std::uint64_t firstHeldGeneration = 0;
  OpenGeneration open{};
  StreamLimits limits{};
  /// A peon that has begun to drain must finish, even if its spec has been posted again since.
  bool draining = false;
  /// It is reading again what an earlier peon may have shown to queries.
  bool catchingUp = false;
  /// A follower has all of its rows, so if it is lost, queries wait for that one.
  bool hasStandby = false;
  /// It has drained, and ends.
  bool isSpent = false;
};
HENGE_FIELDS(ReportStream, stream, epoch, peon, revision, firstHeldGeneration, open, limits, draining,
             catchingUp, hasStandby, isSpent)

struct FlushStreams {
  static constexpr std::string_view kPurpose =
      "Answer once this datasource's streams have handed off what they hold";
  using Answer = Done;

  std::string datasource;
};
HENGE_FIELDS(FlushStreams, datasource)

struct StageSegments {
  static constexpr std::string_view kPurpose =
      "Answer once these are loaded, and no peon holds rows that the task hides, so that publishing is one "
      "step";
  using Answer = Done;

  /// Without one, the segments stay loaded only for a while after the last request.
  TaskId task;
  std::vector<SegmentEntry> segments;
  Version attempt{};
};
HENGE_FIELDS(StageSegments, task, segments, attempt)

struct AwaitQueryable {
  static constexpr std::string_view kPurpose =
      "Answer once every broker in contact has reached this position";
  using Answer = Done;

  Position position;
};
HENGE_FIELDS(AwaitQueryable, position)

struct ListedSegment {
  SegmentId id;
  std::string datasource;
  Interval interval;
  std::uint64_t bytes = 0;
  std::uint64_t rows = 0;
  std::vector<std::string> dimensions{};
  std::vector<std::string> metrics{};
  /// Those that have it loaded.
  std::vector<NodeId> servers{};
  PartitionBounds partition{};
  RollupSpec rollup{};
  std::uint32_t compactedAs = 0;
  /// A place in the list's replications.
  std::uint32_t replication = 0;
};
HENGE_FIELDS(ListedSegment, id, datasource, interval, bytes, rows, dimensions, metrics, servers, partition,
             rollup, compactedAs, replication)

struct LoadQueue {
  std::vector<SegmentFile> toLoad{};
  std::vector<SegmentFile> toDrop{};
};
HENGE_FIELDS(LoadQueue, toLoad, toDrop)

struct SegmentList {
  /// By id.
  std::vector<ListedSegment> published{};
  /// By datasource, each from its first generation that is not published.
  std::map<std::string, std::vector<LiveStream>> streams{};
  std::vector<Replication> replications{};
  /// Without those that are empty.
  std::map<NodeId, LoadQueue> queues{};
};
HENGE_FIELDS(SegmentList, published, streams, replications, queues)

struct ListSegments {
  static constexpr std::string_view kPurpose = "List the segments and their servers, and the streams' peons";
  using Answer = SegmentList;
};
HENGE_FIELDS(ListSegments)

struct Balance {
  static constexpr std::string_view kPurpose =
      "Review every segment's place now, and say whether none is left to load, move or drop";
  using Answer = bool;
};
HENGE_FIELDS(Balance)

struct CoordinatorProtocol : Protocol<SyncSegments, SyncView, ReportStream, FlushStreams, StageSegments,
                                      AwaitQueryable, ListSegments, Balance, DirectoryChanged> {
  static constexpr std::string_view kRole = "coordinator";
};

struct PlaceSegments {
  static constexpr std::string_view kPurpose = "Say which copies of these segments to load and drop";
  using Answer = PlacementPlan;

  ClusterSnapshot cluster;
};
HENGE_FIELDS(PlaceSegments, cluster)

struct BalancerProtocol : Protocol<PlaceSegments> {};

}  // namespace henge
