// Serves sealed segments. It keeps serving what it has while the coordinator is away.
#pragma once

#include "actors/cursors.hpp"
#include "query/cache/segmentwise_execution.hpp"

namespace henge {

class Historical final : public CursorActor {
 public:
  using Speaks = HistoricalProtocol;
  using CursorActor::on;

  /// `storedKeys` are those of the files that were found in the cache. Blocks, to read the roster.
  Historical(const Services& services, const NodeInfo& node, HistoricalIdentity identity,
             const std::vector<std::string>& storedKeys);

  void start() override;

  void on(OpenFragment message, const Reply<RemoteCursor>& reply);
  void on(FetchRows message, Reply<Chunk> reply);
  void on(const DirectoryChanged& message);
  void on(AssignmentChanged /*message*/) { sync(); }

  [[nodiscard]] Status status() const override;

 private:
  struct HeldFile {
    FileState state{};
    /// Null for one that was found in the cache, until the coordinator asks for it.
    std::optional<SegmentFile> file{};
    /// Since when deep storage has been out of reach for it.
    std::optional<SteadyTime> waitingSince{};
  };

  enum class Urgency : std::uint8_t { First, Later };

  CursorId openSegmentwise(OpenFragment message, std::vector<SourceTable> sources);
  void syncRegularly();
  void verifyRegularly();
  void sync();
  SyncSegments takeReport();
  void follow(Assignment assignment);
  void load(SegmentLoad order);
  void drop(const std::string& key);
  void loadMore();
  void finishLoad(const SegmentFile& file, Result<Segment> segment);
  void heal(const Error& queryFailure);
  void fetchAgain(const std::string& key);
  void setState(const std::string& key, FileState state);
  void keepRoster();

  const Services& services_;
  Ref<LoaderProtocol> loader_;
  Ref<CoordinatorProtocol> coordinator_;
  HistoricalIdentity identity_;
  /// What every report begins with.
  SyncSegments introduction_;
  std::shared_ptr<PartialCache> partials_;

  /// Tells the answers of an earlier coordinator apart.
  std::uint64_t coordinatorChanges_ = 0;
  bool syncing_ = false;
  bool syncAgain_ = false;
  /// Whether the coordinator has had every report, and this node every answer, since the last whole one.
  bool isInStep_ = false;
  /// Since it started, it has once had nothing left to load.
  bool hasCaughtUp_ = false;
  std::string lastRefusal_;

  HistoricalRoster roster_;
  HistoricalRoster storedRoster_;
  bool isStoringRoster_ = false;

  std::map<SegmentId, SourceTable> tables_;
  // These go by the files' keys.
  std::map<std::string, HeldFile> files_;
  std::set<std::string> unreported_;
  std::set<std::pair<Urgency, std::string>> toLoad_;
  std::set<std::string> loading_;
  std::set<std::string> toRetry_;
};

}  // namespace henge
