// Queries. Rows are pulled: each FetchRows is credit for one chunk.
//
//   gateway --OpenQuery--> broker --OpenFragment--> historicals and stream peons
//   gateway --FetchRows--> broker --FetchRows-----> historicals, and the peons' workers
#pragma once

#include "messages/lookups.hpp"
#include "messages/membership.hpp"
#include "query/engine/execution.hpp"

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

struct OpenFragment {
  static constexpr std::string_view kPurpose = "Take hold of exactly these rows for this plan, or refuse";
  using Answer = RemoteCursor;

  Plan plan{};
  CursorLease lease{};
  std::vector<SegmentRead> segments{};
  std::optional<LiveRead> live{};
};
HENGE_FIELDS(OpenFragment, plan, lease, segments, live)

struct DataNodeProtocol : Protocol<OpenFragment> {
  static constexpr std::string_view kRole = "server";
};

struct OpenedQuery {
  /// The segment id that each origin stands for.
  std::vector<std::string> origins;
  /// Whether the broker has lost the coordinator, and planned from what it last knew.
  bool stale = false;
  bool askedCache = false;
  /// The whole answer, for decodeFromCache. Then there is nothing to fetch.
  std::optional<Blob> cached{};
};
HENGE_FIELDS(OpenedQuery, origins, stale, askedCache, cached)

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
};
HENGE_FIELDS(OpenQuery, plan, lease, cursor, id)

struct CancelQuery {
  static constexpr std::string_view kPurpose = "Stop all queries of this id, and free them";
  using Answer = Done;

  std::string id;
};
HENGE_FIELDS(CancelQuery, id)

struct CheckReady {
  static constexpr std::string_view kPurpose =
      "Fail, naming the gap, unless everything stored can be queried";
  using Answer = Done;
};
HENGE_FIELDS(CheckReady)

struct BrokerProtocol : CursorHost::With<DirectoryChanged, OpenQuery, CancelQuery, CheckReady, ListLookups> {
  static constexpr std::string_view kRole = "broker";
};

}  // namespace henge
