// What the catalog knows of supervisors and their streams. All of it is stored (see fields.hpp).
#pragma once

#include "storage/entries.hpp"

namespace henge {

/// A push log is the partition without a topic that has its group's number.
struct Partition {
  std::string topic;
  std::int32_t number = 0;

  friend auto operator<=>(const Partition&, const Partition&) = default;
};
HENGE_FIELDS(Partition, topic, number)

inline Partition logPartitionOf(const StreamKey& stream) {
  return {"", static_cast<std::int32_t>(stream.group)};
}

/// Which of that many groups reads it.
inline std::uint32_t groupOf(const Partition& partition, std::uint32_t groups) {
  const auto number = static_cast<std::uint32_t>(partition.number);
  // Without the topic's share, all topics of one partition would fall to one group.
  return partition.topic.empty() ? number : (number + (checksum(partition.topic) % groups)) % groups;
}

/// The next message to read.
using Offset = Id<struct OffsetTag, std::int64_t>;
using Offsets = std::map<Partition, Offset>;

/// By topic, the id of the Kafka cluster that its offsets count in.
using ClusterIds = std::map<std::string, std::string>;

/// Names the folder in which one worker keeps its push logs, and is lost with it.
using DiskId = Id<struct DiskTag, std::string>;
using Disks = std::set<DiskId>;

struct OffsetReset {
  /// Reading then starts as it does for a new supervisor.
  bool forgetsAll = false;
  Offsets offsets{};
};
HENGE_FIELDS(OffsetReset, forgetsAll, offsets)

enum class StreamKind : std::uint8_t { Kafka, Push };

struct SupervisorEntry {
  /// Of its first group.
  StreamKey stream;
  /// The JSON as it was posted.
  std::string spec;
  StreamKind kind = StreamKind::Kafka;
  std::uint32_t groups = 1;
  std::uint32_t replicas = 1;
  /// Overrules the spec's own flag.
  bool suspended = false;
  /// The record that last changed it. Peons of an earlier revision publish what they hold, and end.
  Position revision{};
  /// Takes effect once they have.
  std::optional<OffsetReset> reset{};
};
HENGE_FIELDS(SupervisorEntry, stream, spec, kind, groups, replicas, suspended, revision, reset)

/// A line of a supervisor's history.
struct SupervisorVersion {
  SupervisorId id;
  Timestamp time{};
  /// Null if it was terminated.
  std::optional<SupervisorEntry> supervisor{};
};
HENGE_FIELDS(SupervisorVersion, id, time, supervisor)

/// Offsets that were skipped because Kafka no longer had them.
struct LostRange {
  static constexpr std::size_t kMaxKept = 10;

  Partition partition;
  Offset from{};
  Offset to{};
  Timestamp noticed{};
};
HENGE_FIELDS(LostRange, partition, from, to, noticed)

/// The disks that each hold every push that was acknowledged and is not yet published.
struct LogCopies {
  Disks disks;
  /// What those pushes were taken under. They are published with it, whatever became of it since.
  SupervisorEntry supervisor;
};
HENGE_FIELDS(LogCopies, disks, supervisor)

/// Of one group.
struct StreamEntry {
  StreamKey key;
  Version epoch{};
  /// The one that is published next.
  std::uint64_t generation = 0;
  Offsets offsets{};
  ClusterIds clusters{};
  /// The topics or patterns that reading has begun for. Partitions that join them are read from their start.
  std::set<std::string> subscriptions{};
  /// Nothing from the offsets onward was read before this.
  Timestamp unreadSince{};
  /// The latest, oldest first.
  std::vector<LostRange> lost{};
  /// Null while no push awaits publishing.
  std::optional<LogCopies> log{};
  /// Rejected events that there was no room to keep.
  std::uint64_t rejectsLetGo = 0;
};
HENGE_FIELDS(StreamEntry, key, epoch, generation, offsets, clusters, subscriptions, unreadSince, lost, log,
             rejectsLetGo)

/// Why a stream made no row of an event that its filter does not leave out.
enum class RejectReason : std::uint8_t { Late, Early, Unparseable };
using RejectCounts = std::map<RejectReason, std::uint64_t>;

/// A file in deep storage that is published with a generation, and holds something other than rows.
struct Attachment {
  enum class Kind : std::uint8_t { Receipts, Rejects };

  std::string key;
  Kind kind = Kind::Receipts;
  StreamKey stream{};
  std::uint64_t items = 0;
  std::uint64_t bytes = 0;
  Position published{};
  Timestamp created{};
  /// Orders those that were published together.
  std::uint32_t part = 0;
  RejectCounts reasons{};
};
HENGE_FIELDS(Attachment, key, kind, stream, items, bytes, published, created, part, reasons)

/// An idempotency key holds for this long, unless its group takes that many later ones first.
inline constexpr Millis kReceiptLifetime = 24h;
inline constexpr std::size_t kMaxReceipts = 1'000'000;

/// All that concerns one supervisor id.
struct SupervisorState {
  /// Null once it is terminated.
  std::optional<SupervisorEntry> supervisor{};
  /// Also of the datasources and groups that it had earlier.
  std::vector<StreamEntry> streams{};
  /// Oldest first.
  std::vector<Attachment> attachments{};
};
HENGE_FIELDS(SupervisorState, supervisor, streams, attachments)

}  // namespace henge
