// Starts the peons of one node, and runs the queries on their rows, so that a peon can end without cutting an
// answer short.
#pragma once

#include "actors/colleagues.hpp"
#include "actors/cursors.hpp"

namespace henge {

class Worker final : public CursorActor {
 public:
  using Speaks = WorkerProtocol;
  using CursorActor::on;

  Worker(const Services& services, std::shared_ptr<PushLogs> logs)
      : CursorActor(services), services_(services), logs_(std::move(logs)) {}
  /// Its peons end with it.
  ~Worker() override;

  void on(const DirectoryChanged& message);
  Ref<BatchPeonProtocol> on(StartLoad message);
  Ref<StreamPeonProtocol> on(const StartStream& message);
  void on(const ListPeons& message, const Reply<std::vector<PeonState>>& reply);
  RemoteCursor on(OpenTables message);

  [[nodiscard]] Status status() const override {
    return {{"loads", std::to_string(loads_.size())},
            {"streams", std::to_string(streams_.size())},
            {"queries", std::to_string(cursors().size())},
            {"queriesAtWork", std::to_string(cursors().atWork())}};
  }

 private:
  /// Throws Conflict for an overlord that has been replaced.
  void checkTerm(Position term);

  const Services& services_;
  std::shared_ptr<PushLogs> logs_;
  const Colleagues colleagues_{services_.runtime};
  const Ref<OverlordProtocol> overlord_ = services_.runtime.makeAlias<OverlordProtocol>();
  /// Whom the colleagues' alias stands for.
  Ref<CoordinatorProtocol> coordinator_;
  Position overlordTerm_;
  std::vector<Ref<BatchPeonProtocol>> loads_;
  std::map<StreamKey, Ref<StreamPeonProtocol>> streams_;
};

}  // namespace henge
