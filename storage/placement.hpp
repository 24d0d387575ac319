// Which historical serves which segment. A policy is a pure function from a snapshot of the cluster to moves;
// placement/ has the one in use, and what goes into a snapshot.
#pragma once

#include "storage/entries.hpp"

namespace henge {

/// Drawn anew each time that a process starts.
using NodeId = Id<struct NodeTag, std::string>;

// Places in a snapshot's lists.
using NodeNumber = std::uint32_t;
using SegmentNumber = std::uint32_t;

enum class CopyStage : std::uint8_t {
  Loading,
  Stored,  ///< On the node's disk, but the node is absent or has yet to open it.
  Served,
  Failing,
  Dropping,  ///< Out of the view, and served until no broker has an earlier one.
};

struct CopyState {
  NodeNumber node = 0;
  CopyStage stage = CopyStage::Loading;
  /// Another copy has been ordered to take its place.
  bool isLeaving = false;

  [[nodiscard]] bool isSound() const { return stage != CopyStage::Failing && stage != CopyStage::Dropping; }
};
HENGE_FIELDS(CopyState, node, stage, isLeaving)

enum class Presence : std::uint8_t {
  Present,
  Absent,   ///< Lost, and within its lifetime.
  Unheard,  ///< Absent since before this coordinator, so what it holds is not known.
  Gone,
};

struct NodeState {
  std::string tier{};
  std::uint64_t capacityBytes = 0;
  Presence presence = Presence::Present;
  bool isDraining = false;
  // Of all of its copies, also those that a snapshot leaves out.
  std::uint64_t usedBytes = 0;
  std::uint64_t leavingBytes = 0;
  std::uint64_t loading = 0;
  std::uint64_t leaving = 0;
  std::uint64_t failing = 0;

  void add(const CopyState& copy, std::uint64_t bytes);
  void remove(const CopyState& copy, std::uint64_t bytes);

  [[nodiscard]] bool hasRoomFor(std::uint64_t bytes) const {
    return usedBytes <= capacityBytes && bytes <= capacityBytes - usedBytes;
  }
};
HENGE_FIELDS(NodeState, tier, capacityBytes, presence, isDraining, usedBytes, leavingBytes, loading, leaving,
             failing)

/// How many copies a rule asks for.
struct Replication {
  std::map<std::string, std::uint64_t> byTier{};
  /// One on every historical.
  bool isBroadcast = false;
};
HENGE_FIELDS(Replication, byTier, isBroadcast)

struct SegmentState {
  std::uint64_t bytes = 0;
  /// A place in the snapshot's list.
  std::uint32_t replication = 0;
  /// Older than this coordinator, so a node that is unheard may hold it.
  bool isInherited = false;
  std::vector<CopyState> copies{};
};
HENGE_FIELDS(SegmentState, bytes, replication, isInherited, copies)

/// How many copies may be on their way at once. A segment's first copy is never held back.
struct PlacementLimits {
  std::uint64_t movesPerTier = UINT64_MAX;
  std::uint64_t replicasPerTier = UINT64_MAX;
  std::uint64_t loadsPerNode = UINT64_MAX;
};
HENGE_FIELDS(PlacementLimits, movesPerTier, replicasPerTier, loadsPerNode)

struct ClusterSnapshot {
  std::vector<NodeState> nodes{};
  std::vector<Replication> replications{};
  std::vector<SegmentState> segments{};
  PlacementLimits limits{};
  /// If not, it has only the segments that are new or whose copies have changed.
  bool isWhole = true;
};
HENGE_FIELDS(ClusterSnapshot, nodes, replications, segments, limits, isWhole)

struct Move {
  enum class Kind : std::uint8_t {
    Load,   ///< For a copy that is leaving: stay after all.
    Leave,  ///< Only marks the copy, for later snapshots.
    Drop,
  };

  Kind kind = Kind::Load;
  SegmentNumber segment = 0;
  NodeNumber node = 0;
};
HENGE_FIELDS(Move, kind, segment, node)

struct PlacementPlan {
  std::vector<Move> moves{};
  /// Without a sound copy, and without a node to try. Whoever waits for them is told.
  std::vector<SegmentNumber> stuck{};
};
HENGE_FIELDS(PlacementPlan, moves, stuck)

class PlacementPolicy {
 public:
  virtual ~PlacementPolicy() = default;

  [[nodiscard]] virtual PlacementPlan plan(ClusterSnapshot cluster) const = 0;
};

}  // namespace henge
