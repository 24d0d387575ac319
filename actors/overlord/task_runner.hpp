// Takes one attempt at a batch task through its steps, and stops when the task has ended or the attempt is
// lost. The overlord starts another for a task that is still running.
//
//   flush streams -> begin attempt -> peon loads -> historicals stage -> commit -> brokers switch
#pragma once

#include "actors/overlord/colleagues.hpp"
#include "actors/services.hpp"

namespace henge {

class TaskRunner final : public Actor {
 public:
  using Speaks = Protocol<>;

  TaskRunner(const Services& services, Colleagues colleagues, TaskEntry task)
      : services_(services), colleagues_(std::move(colleagues)), task_(std::move(task)) {}

  void start() override;

  [[nodiscard]] Status status() const override {
    return {{"task", task_.id.value}, {"step", std::string(step_)}};
  }

 private:
  /// A callback that goes on with `next`, or gives the attempt up.
  template <class Next>
  auto then(std::string_view step, Next next);

  void beginAttempt();
  void startPeon(std::string spec);
  void awaitOutcome(const Ref<BatchPeonProtocol>& peon);
  void stage(const LoadOutcome& outcome);
  void end(LoadOutcome outcome);

  const Services& services_;
  Colleagues colleagues_;
  TaskEntry task_;
  std::string_view step_;
};

}  // namespace henge
