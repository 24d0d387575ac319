#include "actors/worker/worker.hpp"

#include "actors/stream/stream_peon.hpp"
#include "actors/worker/batch_peon.hpp"

namespace henge {

/// A stream's peon goes on answering queries while its coordinator is away, until there is a new one.
void Worker::on(const DirectoryChanged& message) {
  for (const auto& [key, stream] : streams_) {
    if (stream.coordinator != message.directory.find(&NodeInfo::coordinator)) {
      stopActor(stream.peon);
    }
  }
}

Ref<BatchPeonProtocol> Worker::on(StartLoad message) {
  auto peon = services_.runtime.spawn<BatchPeon>(services_, std::move(message.owner));
  ++loads_;
  watch(peon, [this] { --loads_; });
  return peon;
}

Ref<StreamPeonProtocol> Worker::on(const StartStream& message) {
  const auto& key = message.stream;
  if (const auto earlier = streams_.find(key); earlier != streams_.end()) {
    stopActor(earlier->second.peon);
  }
  const auto log = message.supervisor.kind == StreamKind::Push ? logs_.open(key) : nullptr;
  auto peon = services_.runtime.spawn<StreamPeon>(
      services_, StreamPeon::Host{self<WorkerProtocol>(), logs_.disk(), log}, message);
  streams_[key] = {peon, message.coordinator};
  watch(peon, [this, key, peon] {
    if (const auto stream = streams_.find(key); stream != streams_.end() && stream->second.peon == peon) {
      streams_.erase(stream);
    }
  });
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
