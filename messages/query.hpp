// Queries. Rows are pulled: each FetchRows is credit for one chunk.
//
//   gateway --OpenQuery--> broker --OpenFragment--> historicals and stream peons
//   gateway --FetchRows--> broker --FetchRows-----> historicals, and the peons' workers
#pragma once

#include "messages/lookups.hpp"
#include "messages/membership.hpp"
#include "query/engine/execution.hpp"
#include "storage/schema.hpp"

namespace henge {

using CursorId = Id<struct CursorTag, std::uint64_t>;

struct FetchRows {
  static constexpr std::string_view kPurpose = "Send the next chunk; the last one closes the cursor";
  using Answer = Chunk;

  CursorId cursor;
};
HENGE_FIELDS(FetchRows, cursor)

struct CloseCursor {
  static constexpr std::string_view kPurpose = "Stop working on this, and free it";
  using Answer = Done;

  CursorId cursor;
};
HENGE_FIELDS(CloseCursor, cursor)

struct CursorHost : Protocol<FetchRows, CloseCursor> {
  static constexpr std::string_view kRole = "server";
};

/// Another actor's cursor.
struct RemoteCursor {
  Ref<CursorHost> host;
  CursorId id;
};
HENGE_FIELDS(RemoteCursor, host, id)

/// A cursor ends with its timeout or its owner, whichever goes first.
struct CursorLease {
  Ref<Protocol<>> owner;
  Millis timeout{};
  QueryOptions options{};
  /// Those that the plan names, as of the broker's catalog position.
  NamedLookups lookups{};
};
HENGE_FIELDS(CursorLease, owner, timeout, options, lookups)

struct SegmentRead {
  SegmentId segment;
  Intervals visible;
  std::uint32_t origin = 0;
};
HENGE_FIELDS(SegmentRead, segment, visible, origin)

/// All that a stream's peon has read since the broker's catalog position.
struct LiveRead {
  std::uint64_t firstGeneration = 0;
  std::uint32_t origin = 0;
};
HENGE_FIELDS(LiveRead, firstGeneration, origin)

struct LentRows {
  std::vector<Table> tables{};
  RollupSpec rollup{};
};
HENGE_FIELDS(LentRows, tables, rollup)

struct LendLiveRows {
  static constexpr std::string_view kPurpose =
      "Give your rows from here on, which in one process copies none";
  using Answer = LentRows;

  std::uint64_t firstGeneration = 0;
};
HENGE_FIELDS(LendLiveRows, firstGeneration)

struct LenderProtocol : Protocol<LendLiveRows> {
  static constexpr std::string_view kRole = "peon";
};

/// Live rows that a historical reads with its segments.
struct BorrowedRead {
  Ref<LenderProtocol> peon;
  LiveRead rows;
};
HENGE_FIELDS(BorrowedRead, peon, rows)

struct OpenFragment {
  static constexpr std::string_view kPurpose = "Take hold of exactly these rows for this plan, or refuse";
  using Answer = RemoteCursor;

  Plan plan{};
  CursorLease lease{};
  std::vector<SegmentRead> segments{};
  std::optional<LiveRead> live{};
  std::vector<BorrowedRead> borrowed{};
};
HENGE_FIELDS(OpenFragment, plan, lease, segments, live, borrowed)

struct DataNodeProtocol : Protocol<OpenFragment> {
  static constexpr std::string_view kRole = "server";
};

/// What stands for a segment's id where rows are live.
inline std::string liveSegmentId(const StreamKey& stream) {
  return stream.datasource + "_live_" + stream.supervisor.value +
         (stream.group > 0 ? fmt::format("_{}", stream.group) : "");
}

struct LiveRows {
  /// Of all that the peon holds, and of its spec.
  Schema columns{};
  std::uint64_t rows = 0;
  /// Null if there are no rows.
  std::optional<Interval> extent{};
};
HENGE_FIELDS(LiveRows, columns, rows, extent)

struct DescribeLiveRows {
  static constexpr std::string_view kPurpose = "Say what columns you have, and count the rows from here on";
  using Answer = LiveRows;

  std::uint64_t firstGeneration = 0;
};
HENGE_FIELDS(DescribeLiveRows, firstGeneration)

struct LiveNodeProtocol : DataNodeProtocol::With<DescribeLiveRows, LendLiveRows> {
  static constexpr std::string_view kRole = "peon";
};

struct OpenedQuery {
  /// The segment id that each origin stands for.
  std::vector<std::string> origins;
  /// Whether the broker has lost the coordinator, and planned from what it last knew.
  bool stale = false;
  bool askedCache = false;
  /// The whole answer, for decodeFromCache. Then there is nothing to fetch.
  std::optional<Blob> cached{};
  /// Queries of one broker read the same segments if these are equal.
  std::uint64_t viewVersion = 0;
};
HENGE_FIELDS(OpenedQuery, origins, stale, askedCache, cached, viewVersion)

/// The broker has too many queries.
struct RefusedQuery {
  std::string reason;
};
HENGE_FIELDS(RefusedQuery, reason)

using QueryStart = std::variant<OpenedQuery, RefusedQuery>;

struct OpenQuery {
  static constexpr std::string_view kPurpose =
      "Start this plan, when its turn comes, on the servers of one catalog position";
  using Answer = QueryStart;

  Plan plan;
  CursorLease lease;
  /// The asker draws it at random, and so can close a query that is still waiting.
  CursorId cursor;
  /// The client's name for the query, which others may share.
  std::string id{};
  std::string caller{};
};
HENGE_FIELDS(OpenQuery, plan, lease, cursor, id, caller)

struct CancelQuery {
  static constexpr std::string_view kPurpose = "Stop all queries of this id, and say whether there were any";
  using Answer = bool;

  std::string id;
  /// Null for anyone's.
  std::optional<std::string> caller{};
};
HENGE_FIELDS(CancelQuery, id, caller)

struct OfferPlace {
  static constexpr std::string_view kPurpose = "End this query if another waits for its place, and say so";
  using Answer = bool;

  CursorId cursor;
};
HENGE_FIELDS(OfferPlace, cursor)

struct CountQueries {
  static constexpr std::string_view kPurpose = "Count your queries that run or wait";
  using Answer = std::uint64_t;
};
HENGE_FIELDS(CountQueries)

struct CheckReady {
  static constexpr std::string_view kPurpose =
      "Fail, naming the gap, unless everything stored can be queried";
  using Answer = Done;
};
HENGE_FIELDS(CheckReady)

struct Descriptions {
  /// Those that were not wanted have no columns.
  Schemas datasources{};
  std::set<std::string> lookups{};
};
HENGE_FIELDS(Descriptions, datasources, lookups)

struct DescribeDatasources {
  static constexpr std::string_view kPurpose = "List what can be queried, with the columns of these";
  using Answer = Descriptions;

  /// Null for all.
  std::optional<std::set<std::string>> wanted{};
  /// For the peons' answers.
  Millis timeout{};
};
HENGE_FIELDS(DescribeDatasources, wanted, timeout)

struct BrokerProtocol : CursorHost::With<DirectoryChanged, OpenQuery, CancelQuery, OfferPlace, CheckReady,
                                         ListLookups, DescribeDatasources, CountQueries> {
  static constexpr std::string_view kRole = "broker";
};

}  // namespace henge
