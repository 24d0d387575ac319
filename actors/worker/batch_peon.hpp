// Runs one share of each round of an attempt at a batch task, and lives as long as its owner.
#pragma once

#include "actors/services.hpp"

namespace henge {

class BatchPeon final : public Actor {
 public:
  using Speaks = BatchPeonProtocol;

  BatchPeon(const Services& services, StartLoad order)
      : services_(services), owner_(std::move(order.owner)), task_(std::move(order.task)) {}

  void start() override;

  void on(RunOrder message);
  void on(FollowLoad message, const Reply<LoadNews>& reply);

  [[nodiscard]] std::string label() const override { return task_.value; }
  [[nodiscard]] Status status() const override {
    return {{"phase", progress_.phase}, {"done", outcome_ ? "true" : "false"}};
  }

 private:
  struct Follower {
    std::uint64_t knownNotes;
    Reply<LoadNews> reply;
    Ticket timer;
  };

  void add(const TaskStep& step);
  void note(std::string_view line);
  void answerFollower();

  const Services& services_;
  Ref<Protocol<>> owner_;
  TaskId task_;
  WorkScope scope_;
  std::uint32_t roundsBegun_ = 0;
  PeonProgress progress_;
  std::vector<std::string> notes_;
  std::size_t noteBytes_ = 0;
  std::optional<LoadOutcome> outcome_;
  std::optional<Follower> follower_;
};

}  // namespace henge
