#include "actors/worker/worker.hpp"

#include "actors/worker/batch_peon.hpp"
#include "actors/worker/stream_peon.hpp"

namespace henge {

/// A stream's peon goes on answering queries while its coordinator is away, until there is a new one.
void Worker::on(const DirectoryChanged& message) {
  for (const auto& [peon, coordinator] : streams_) {
    if (coordinator != message.directory.find(&NodeInfo::coordinator)) {
      stopActor(Ref<StreamPeonProtocol>{peon});
    }
  }
}

Ref<BatchPeonProtocol> Worker::on(StartLoad message) {
  auto peon = services_.runtime.spawn<BatchPeon>(services_, std::move(message.owner));
  ++loads_;
  watch(peon, [this] { --loads_; });
  return peon;
}

Ref<StreamPeonProtocol> Worker::on(StartStream message) {
  auto coordinator = message.coordinator;
  auto peon = services_.runtime.spawn<StreamPeon>(services_, self<WorkerProtocol>(), std::move(message));
  streams_.emplace(peon.address, std::move(coordinator));
  watch(peon, [this, peon] { streams_.erase(peon.address); });
  return peon;
}

RemoteCursor Worker::on(OpenTables message) {
  std::vector<SourceTable> sources;
  const auto description =
      std::make_shared<SegmentDescription>(SegmentDescription{.rollup = std::move(message.rollup)});
  sources.reserve(message.tables.size());
  for (auto& table : message.tables) {
    sources.push_back({.table = std::move(table), .origin = message.origin, .description = description});
  }
  return {self<CursorHost>(), cursors().open(std::move(message.plan), message.lease, std::move(sources))};
}

}  // namespace henge
