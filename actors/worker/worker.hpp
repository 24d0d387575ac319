// Starts the peons of one node, and runs the queries on their rows, so that a peon can end without cutting an
// answer short.
#pragma once

#include "actors/cursors.hpp"

namespace henge {

class Worker final : public CursorActor {
 public:
  using Speaks = WorkerProtocol;
  using CursorActor::on;

  Worker(const Services& services, PushLogs logs)
      : CursorActor(services), services_(services), logs_(std::move(logs)) {}

  void on(const DirectoryChanged& message);
  Ref<BatchPeonProtocol> on(StartLoad message);
  Ref<StreamPeonProtocol> on(const StartStream& message);
  RemoteCursor on(OpenTables message);

  [[nodiscard]] Status status() const override {
    return {{"loads", std::to_string(loads_)},
            {"streams", std::to_string(streams_.size())},
            {"queries", std::to_string(cursors().size())},
            {"queriesAtWork", std::to_string(cursors().atWork())}};
  }

 private:
  struct HostedStream {
    Ref<StreamPeonProtocol> peon;
    Ref<CoordinatorProtocol> coordinator;
  };

  const Services& services_;
  PushLogs logs_;
  std::size_t loads_ = 0;
  std::map<StreamKey, HostedStream> streams_;
};

}  // namespace henge
