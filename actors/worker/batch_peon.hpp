// Runs one attempt at a batch task, and keeps its outcome for as long as its owner lives.
#pragma once

#include "actors/services.hpp"
#include "ingest/task/task.hpp"

namespace henge {

class BatchPeon final : public Actor {
 public:
  using Speaks = BatchPeonProtocol;

  BatchPeon(const Services& services, StartLoad order) : services_(services), order_(std::move(order)) {}

  void start() override {
    watch(order_.owner, [this] { stop(); });
    offload(
        services_.runtime.drivers(),
        [spec = std::move(order_.spec), attempt = order_.attempt,
         context = services_.ingestion(scope_.token())] { return runTask({spec, attempt}, context); },
        [this](Result<LoadOutcome> outcome) {
          outcome_ = outcome.ok() ? std::move(outcome.value()) : LoadOutcome{.error = outcome.error().what()};
          if (waiting_) {
            (*waiting_)(*outcome_);
          }
        });
  }

  void on(AwaitOutcome /*message*/, const Reply<LoadOutcome>& reply) {
    waiting_ = reply;
    if (outcome_) {
      reply(*outcome_);
    }
  }

  [[nodiscard]] Status status() const override { return {{"done", outcome_ ? "true" : "false"}}; }

 private:
  const Services& services_;
  StartLoad order_;
  WorkScope scope_;
  std::optional<LoadOutcome> outcome_;
  std::optional<Reply<LoadOutcome>> waiting_;
};

}  // namespace henge
