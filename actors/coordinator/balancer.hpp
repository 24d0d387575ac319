// Decides where segments go, so that the coordinator never waits for a long plan.
#pragma once

#include "actors/runtime/actor.hpp"

namespace henge {

class Balancer final : public Actor {
 public:
  using Speaks = BalancerProtocol;

  Placements on(PlaceSegments message) {
    auto placements = placeSegments(std::move(message.segments), std::move(message.servers));
    placed_ += placements.size();
    return placements;
  }

  [[nodiscard]] Status status() const override { return {{"segmentsPlaced", std::to_string(placed_)}}; }

 private:
  std::size_t placed_ = 0;
};

}  // namespace henge
