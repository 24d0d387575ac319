// Gives a stream a new epoch and a peon, and stops when that peon does. The overlord then starts another,
// with the spec as it is by then.
#pragma once

#include "actors/overlord/colleagues.hpp"
#include "actors/services.hpp"

namespace henge {

class Supervisor final : public Actor {
 public:
  using Speaks = SupervisorProtocol;

  Supervisor(const Services& services, Colleagues colleagues, SupervisorEntry entry)
      : services_(services), colleagues_(std::move(colleagues)), entry_(std::move(entry)) {}

  void start() override;

  void on(GetProgress message, const Reply<StreamProgress>& reply) { request(peon_, message, reply); }

  [[nodiscard]] Status status() const override {
    return {{"supervisor", entry_.stream.supervisor.value}, {"hasPeon", peon_ ? "true" : "false"}};
  }

 private:
  void startPeon(const StreamEntry& stream);
  void giveUp(const Error& error);

  const Services& services_;
  Colleagues colleagues_;
  SupervisorEntry entry_;
  Ref<StreamPeonProtocol> peon_;
};

}  // namespace henge
