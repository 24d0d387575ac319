// Leads one epoch of a group. Its rows change by one step at a time:
//
//   feed -> parse, log -> followers -> queryable here, and pushes acknowledged
//
// The coordinator says when a step is to persist, seal or release. A push is acknowledged only while the
// catalog lists no disk that lacks it, so any listed disk can lead the next epoch.
#pragma once

#include "actors/stream/counts_log.hpp"
#include "actors/stream/followers.hpp"
#include "actors/stream/part_indexer.hpp"
#include "actors/stream/publisher.hpp"
#include "actors/stream/push_feed.hpp"
#include "actors/stream/reporter.hpp"

namespace henge {

class Leader {
 public:
  /// The rows of a replica that has followed are kept, if they are what the catalog has yet to get.
  Leader(const PeonSetting& setting, Replica& replica, const StreamEntry& stream, bool hasFollowed);

  void start();
  [[nodiscard]] Version epoch() const { return epoch_; }
  /// Its push log.
  [[nodiscard]] bool isReplaying() const { return pushes_ != nullptr && pushes_->isCatchingUp(); }

  void wantFollowers(const std::vector<PlacedPeon>& peons);
  void push(MessageBatch events, const Reply<PushOutcome>& reply);
  void report() { reporter_.report(); }
  void noteCoordinatorChanged();
  /// Takes the next step, if there is one to take and none is under way.
  void advance();
  /// As if the coordinator had said so.
  void act(StreamAction action) {
    wanted_ = std::max(wanted_, action);
    advance();
  }

  [[nodiscard]] StreamProgress progress() const;

 private:
  /// What parsing made of the batches.
  struct Ingested {
    std::vector<ParsedBatch> batches;
    std::vector<Part> tail;
    /// The pushes are sound, but the disk is not.
    std::optional<Error> logFailure{};
  };

  [[nodiscard]] bool holdsUnpublished() const;
  [[nodiscard]] Offset publishedPushes() const;
  [[nodiscard]] Disks completeDisks() const;

  void makeFeed(const StreamEntry& stream, bool isResumed);
  void beginNextStep();
  bool takeBatches();
  bool halveBatches();
  void ingest();
  void finishIngest(Result<Ingested> ingested, bool isLogged);
  void failIngest(const Error& error, bool isLogged);
  void takeStep(Step step, std::vector<Part> tail);
  void finishStep();
  void list(Disks disks, std::function<void()> then);
  void updateListing();
  void disownDamagedLog(const Path& file);

  ReportStream composeReport();
  [[nodiscard]] Millis patienceFor(const StreamDirective& directive) const;
  bool isDrainStuck(const StreamDirective& directive);
  void obey(const ReportStream& report, const StreamDirective& directive);

  const PeonSetting& setting_;
  Replica& replica_;
  const Version epoch_;
  /// As the catalog has them.
  Disks listed_;
  std::unique_ptr<Feed> feed_;
  /// The same, or null for Kafka.
  PushFeed* pushes_ = nullptr;
  Followers followers_;
  Publisher publisher_;
  Reporter reporter_;
  CountsLog counts_{setting_};
  PartIndexer indexer_{setting_, replica_};

  bool isStepping_ = false;
  /// Taken from the feed, but not yet part of a generation.
  std::vector<MessageBatch> batches_;
  /// Halves that were cut off them. The last comes next.
  std::vector<std::vector<MessageBatch>> deferred_;
  /// What counts towards maxParseExceptions in the open generation.
  std::uint64_t badRows_ = 0;
  bool isPausing_ = false;
  StreamAction wanted_ = StreamAction::Continue;
  std::uint64_t releaseBelow_ = 0;
  /// Counts the steps that persist or seal, which outdate a directive.
  std::uint64_t actions_ = 0;
  std::uint64_t actionsReported_ = 0;
  std::optional<SteadyTime> drainingSince_;
  /// For what hinders the drain now, and since when that has.
  Millis patience_{};
  SteadyTime hinderedSince_;
  bool isEnding_ = false;

  std::optional<std::string> ingestProblem_;
  std::optional<std::string> listingProblem_;
  std::optional<std::string> handoffProblem_;
  /// Reading has stopped for good, until the spec changes.
  std::optional<std::string> haltedBy_;
};

}  // namespace henge
