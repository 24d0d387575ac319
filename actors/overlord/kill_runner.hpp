// Takes a kill task through its steps, and stops when the task has ended or the attempt is lost.
//
//   begin attempt -> retire a batch of segments, until there are none -> end
#pragma once

#include "actors/colleagues.hpp"
#include "actors/services.hpp"

namespace henge {

class KillRunner final : public Actor {
 public:
  using Speaks = Protocol<>;

  KillRunner(Services services, Colleagues colleagues, TaskEntry task)
      : services_(std::move(services)), colleagues_(std::move(colleagues)), task_(std::move(task)) {}

  void start() override;

  [[nodiscard]] std::string label() const override { return task_.id.value; }
  [[nodiscard]] Status status() const override {
    return {{"task", task_.id.value}, {"segmentsKilled", std::to_string(task_.kills.segments)}};
  }

 private:
  /// Goes on with `next`, or gives the attempt up.
  void commitStep(Change change, std::function<void()> next);
  void readOrder(std::string spec);
  void killBatches(const KillOrder& order);
  void end(std::optional<std::string> error);

  /// A copy, since it may outlive the overlord for a moment.
  const Services services_;
  Colleagues colleagues_;
  TaskEntry task_;
};

}  // namespace henge
