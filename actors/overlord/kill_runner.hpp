// Takes a kill task through its steps, and stops when the task has ended or the attempt is lost.
#pragma once

#include "actors/overlord/colleagues.hpp"
#include "actors/services.hpp"

namespace henge {

class KillRunner final : public Actor {
 public:
  using Speaks = Protocol<>;

  KillRunner(const Services& services, Colleagues colleagues, TaskEntry task)
      : services_(services), colleagues_(std::move(colleagues)), task_(std::move(task)) {}

  [[nodiscard]] Status status() const override { return {{"task", task_.id.value}}; }

 private:
  const Services& services_;
  Colleagues colleagues_;
  TaskEntry task_;
};

}  // namespace henge
