// Starts the peons of one node, and runs the queries on their rows, so that a peon can end without cutting an
// answer short.
#pragma once

#include "actors/cursors.hpp"

namespace henge {

class Worker final : public CursorActor {
 public:
  using Speaks = WorkerProtocol;
  using CursorActor::on;

  explicit Worker(const Services& services) : CursorActor(services), services_(services) {}

  void on(const DirectoryChanged& message);
  Ref<BatchPeonProtocol> on(StartLoad message);
  Ref<StreamPeonProtocol> on(StartStream message);
  RemoteCursor on(OpenTables message);

  [[nodiscard]] Status status() const override {
    return {{"loads", std::to_string(loads_)},
            {"streams", std::to_string(streams_.size())},
            {"queries", std::to_string(cursors().size())},
            {"queriesAtWork", std::to_string(cursors().atWork())}};
  }

 private:
  const Services& services_;
  std::size_t loads_ = 0;
  /// Each stream's peon, and the coordinator that directs it.
  std::map<Address, Ref<CoordinatorProtocol>> streams_;
};

}  // namespace henge
