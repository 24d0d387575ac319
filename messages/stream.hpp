// A supervisor's partitions are dealt to groups. Each group has a leading peon, which reads, decides and
// publishes, and followers, which hold the same rows on other workers and can take its place.
//
//   supervisor --Lead--> leader --Follow, ApplyStep--> followers
//   gateway ----Push---> leader --ReadBatch----------> a reader for each Kafka partition
//
// Peons outlive their supervisor and its overlord. The next finds them through the workers, and adopts them.
#pragma once

#include "ingest/stream/push_log.hpp"
#include "ingest/stream/row_rates.hpp"
#include "ingest/stream/stream_ingest.hpp"
#include "messages/coordinator.hpp"
#include "messages/metadata.hpp"

namespace henge {

struct StreamPeonProtocol;

struct StreamProgress {
  /// Of what is queryable, published or not.
  Offsets offsets{};
  Offsets published{};
  /// Since the peon began.
  RowReport rows{};
  std::uint64_t rowsInMemory = 0;
  std::uint64_t rowsPersisted = 0;
  /// Published or being so, but not yet handed off.
  std::uint64_t rowsSealed = 0;
  std::vector<std::string> problems{};
  /// Where Kafka's partitions end, or a log that is being replayed, as far as is known.
  Offsets latest{};
  std::vector<LostRange> lost{};
  /// The followers that could take over without changing an answer.
  std::set<NodeId> standbys{};
  Timestamp started{};
  /// It publishes what it holds, and then makes way for a later revision of the supervisor.
  bool isDraining = false;
  /// When `latest` came from Kafka. Null if it never has.
  std::optional<Timestamp> latestFetched{};
  /// One of the problems is that Kafka cannot be reached.
  bool isOutOfContact = false;
  /// At most, from now until the open generation is sealed.
  Millis untilSeal{};
  std::vector<RowRates> rates{};
  /// Its push log. Pushes and queries wait for that.
  bool isReplaying = false;

  /// Makes it the progress of both groups.
  void add(const StreamProgress& other) {
    offsets.insert(other.offsets.begin(), other.offsets.end());
    published.insert(other.published.begin(), other.published.end());
    latest.insert(other.latest.begin(), other.latest.end());
    rows.add(other.rows);
    rowsInMemory += other.rowsInMemory;
    rowsPersisted += other.rowsPersisted;
    rowsSealed += other.rowsSealed;
    std::ranges::copy_if(other.problems, std::back_inserter(problems), [&](const std::string& problem) {
      return std::ranges::find(problems, problem) == problems.end();
    });
    lost.insert(lost.end(), other.lost.begin(), other.lost.end());
    isDraining = isDraining || other.isDraining;
    isReplaying = isReplaying || other.isReplaying;
    isOutOfContact = isOutOfContact || other.isOutOfContact;
    if (other.latestFetched) {
      latestFetched = std::min(latestFetched.value_or(Timestamp::max()), *other.latestFetched);
    }
  }
};
HENGE_FIELDS(StreamProgress, offsets, published, rows, rowsInMemory, rowsPersisted, rowsSealed, problems,
             latest, lost, standbys, started, isDraining, latestFetched, isOutOfContact, untilSeal, rates,
             isReplaying)

struct GetProgress {
  static constexpr std::string_view kPurpose = "Say how far the stream has come, and what hinders it";
  using Answer = StreamProgress;
};
HENGE_FIELDS(GetProgress)

struct Persist {
  static constexpr std::string_view kPurpose = "If you lead, move the rows in memory to disk now";
  using Answer = Done;
};
HENGE_FIELDS(Persist)

struct HandOff {
  static constexpr std::string_view kPurpose = "If you lead, publish what you hold now, and read on";
  using Answer = Done;
};
HENGE_FIELDS(HandOff)

struct ReadLiveRejects {
  static constexpr std::string_view kPurpose =
      "Give the rejected events that you hold, if you lead and have replayed your log";
  using Answer = LiveRejects;
};
HENGE_FIELDS(ReadLiveRejects)

/// A stream's peon, and where it runs.
struct PlacedPeon {
  Ref<StreamPeonProtocol> peon;
  NodeId node{};
  DiskId disk{};
};
HENGE_FIELDS(PlacedPeon, peon, node, disk)

struct PeonState {
  /// A peon does not know its node, so whoever asked its worker fills that in.
  PlacedPeon place;
  StreamKey stream;
  SupervisorEntry supervisor;
  /// The one that it leads or last followed.
  std::optional<Version> epoch{};
  bool leads = false;
  /// The first that it holds.
  std::uint64_t firstGeneration = 0;
  /// Of the ends of its rows, to tell which of two peons has come further.
  std::uint64_t offsetSum = 0;
};
HENGE_FIELDS(PeonState, place, stream, supervisor, epoch, leads, firstGeneration, offsetSum)

struct DescribePeon {
  static constexpr std::string_view kPurpose = "Say what you run, whether you lead, and what you hold";
  using Answer = PeonState;
};
HENGE_FIELDS(DescribePeon)

struct CoordinatorChanged {
  static constexpr std::string_view kPurpose =
      "If you lead, report now, without waiting for an earlier answer";
  using Answer = Done;
};
HENGE_FIELDS(CoordinatorChanged)

struct Lead {
  static constexpr std::string_view kPurpose =
      "Lead this epoch, with the rows that you hold if they fit, and take on these followers";
  using Answer = Done;

  StreamEntry stream;
  std::vector<PlacedPeon> followers{};
};
HENGE_FIELDS(Lead, stream, followers)

struct Follow {
  static constexpr std::string_view kPurpose =
      "Forget your rows, follow me from this generation on, and say what your push log holds";
  using Answer = LogRange;

  Version epoch;
  std::uint64_t generation = 0;
  Offsets offsets{};
  /// Else it is cleared.
  bool keepsLog = false;
};
HENGE_FIELDS(Follow, epoch, generation, offsets, keepsLog)

/// One change to a group's rows, which all of its peons make alike.
struct Step {
  std::vector<ParsedBatch> batches{};
  /// What the batches were parsed from, if it is to be logged.
  std::vector<MessageBatch> pushes{};
  StreamAction action = StreamAction::Continue;
  std::uint64_t releaseBelow = 0;
  /// Of the push log.
  Offset published{};
};
HENGE_FIELDS(Step, batches, pushes, action, releaseBelow, published)

struct ApplyStep {
  static constexpr std::string_view kPurpose =
      "Answer once you hold these rows, and have synced these pushes";
  /// The latest epoch that the peon knows. If that is not the sender's, it has applied nothing.
  using Answer = Version;

  Version epoch;
  /// Counts from 1 after each Follow.
  std::uint64_t number = 0;
  Step step{};
};
HENGE_FIELDS(ApplyStep, epoch, number, step)

struct PushOutcome {
  /// With any but the first two, nothing was stored.
  enum class Verdict : std::uint8_t {
    Taken,
    TakenBefore,  ///< Under the same key. The counts are those of the first time.
    KeyReused,    ///< For other events.
    Busy,
    Replaying,
    Suspended,
    Moved,  ///< Another peon is about to take the pushes.
  };

  Verdict verdict = Verdict::Taken;
  std::uint64_t received = 0;
  std::uint64_t sent = 0;
};
HENGE_FIELDS(PushOutcome, verdict, received, sent)

/// A push that is not taken up within this time is answered Busy or Replaying.
inline constexpr std::chrono::seconds kPushPatience{10};

struct Push {
  static constexpr std::string_view kPurpose = "Answer once these events are in every log, and queryable";
  /// After Timeout or Unavailable they may have been stored; after another error they were not.
  using Answer = PushOutcome;

  /// With `messages`, `payloads` and `push` set.
  MessageBatch events;
};
HENGE_FIELDS(Push, events)

struct StreamPeonProtocol : LeaderProtocol::With<GetProgress, Persist, HandOff, ReadLiveRejects, Lead, Follow,
                                                 ApplyStep, Push, DescribePeon, CoordinatorChanged> {
  static constexpr std::string_view kRole = "peon";
};

struct ReadBatch {
  static constexpr std::string_view kPurpose = "Credit for one batch, which must begin at this offset";
  using Answer = MessageBatch;

  Offset from;
};
HENGE_FIELDS(ReadBatch, from)

struct PartitionReaderProtocol : Protocol<ReadBatch> {};

struct GroupReport {
  std::uint32_t group = 0;
  /// Of the supervisor that its peons run.
  Position revision{};
  /// Both are null while it has no leader.
  std::optional<PlacedPeon> leader{};
  std::optional<StreamProgress> progress{};
  std::vector<PlacedPeon> followers{};
  /// Why a peon that it should have cannot start, or that its leader is silent.
  std::optional<std::string> problem{};
};
HENGE_FIELDS(GroupReport, group, revision, leader, progress, followers, problem)

struct DescribeGroups {
  static constexpr std::string_view kPurpose = "List your groups and their peons";
  using Answer = std::vector<GroupReport>;

  bool withProgress = true;
};
HENGE_FIELDS(DescribeGroups, withProgress)

struct GroupDrained {
  static constexpr std::string_view kPurpose = "I end with nothing left to publish; start no peon after me";
  using Answer = Done;

  StreamKey stream;
  Ref<StreamPeonProtocol> leader;
};
HENGE_FIELDS(GroupDrained, stream, leader)

struct SupervisorProtocol;

struct FindOwner {
  static constexpr std::string_view kPurpose = "I do not lead; name the supervisor that wants me";
  /// Null if none does, and the peon is to end. Unavailable while that is undecided.
  using Answer = Ref<SupervisorProtocol>;

  StreamKey stream;
  Position revision;
  Ref<StreamPeonProtocol> peon;
};
HENGE_FIELDS(FindOwner, stream, revision, peon)

struct SupervisorProtocol : Protocol<DescribeGroups, GroupDrained, FindOwner> {
  static constexpr std::string_view kRole = "supervisor";
};

struct StartStream {
  static constexpr std::string_view kPurpose =
      "Start a peon for this group, in place of any that you have; it waits to lead or follow";
  using Answer = Ref<StreamPeonProtocol>;

  SupervisorEntry supervisor;
  StreamKey stream;
  Ref<SupervisorProtocol> owner;
  /// Of an elected overlord. A worker that has heard of a later one refuses.
  Position term{};
};
HENGE_FIELDS(StartStream, supervisor, stream, owner, term)

}  // namespace henge
