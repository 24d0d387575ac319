// Serves sealed segments. It keeps serving what it has while the coordinator is away.
#pragma once

#include "actors/cursors.hpp"
#include "query/cache/segmentwise_execution.hpp"

namespace henge {

class Historical final : public CursorActor {
 public:
  using Speaks = HistoricalProtocol;
  using CursorActor::on;

  /// `state` has the node, the capacity and the files found on disk.
  Historical(const Services& services, Ref<LoaderProtocol> loader, SyncSegments state)
      : CursorActor(services),
        loader_(std::move(loader)),
        state_(std::move(state)),
        partials_(std::make_shared<PartialCache>(services.memory)) {}

  void start() override;

  RemoteCursor on(OpenFragment message);
  void on(const DirectoryChanged& message);
  void on(AssignmentChanged /*message*/) { sync(); }

  [[nodiscard]] Status status() const override;

 private:
  CursorId openSegmentwise(OpenFragment message, std::vector<SourceTable> sources);
  void syncRegularly();
  void sync();
  void follow(const Assignment& assignment);
  void loadMore();
  void dropUnassigned(const Assignment& assignment);

  Ref<LoaderProtocol> loader_;
  Ref<CoordinatorProtocol> coordinator_;
  SyncSegments state_;
  std::shared_ptr<PartialCache> partials_;
  bool syncing_ = false;
  bool syncAgain_ = false;
  bool retryFailures_ = false;

  std::map<SegmentId, SourceTable> tables_;
  std::map<SegmentId, SegmentFile> toLoad_;
  std::set<SegmentId> loading_;
};

}  // namespace henge
