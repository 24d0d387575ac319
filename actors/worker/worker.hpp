// Starts the peons of one node.
#pragma once

#include "actors/services.hpp"

namespace henge {

class Worker final : public Actor {
 public:
  using Speaks = WorkerProtocol;

  explicit Worker(const Services& services) : services_(services) {}

  void on(const DirectoryChanged& message);
  Ref<BatchPeonProtocol> on(StartLoad message);
  Ref<StreamPeonProtocol> on(StartStream message);

  [[nodiscard]] Status status() const override {
    return {{"loads", std::to_string(loads_)}, {"streams", std::to_string(streams_.size())}};
  }

 private:
  const Services& services_;
  std::size_t loads_ = 0;
  /// Each stream's peon, and the coordinator that directs it.
  std::map<Address, Ref<CoordinatorProtocol>> streams_;
};

}  // namespace henge
