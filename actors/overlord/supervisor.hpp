// Runs one revision of a supervisor, and stops once all of its groups have made way for the next. The
// overlord then starts another. Pushes that an earlier revision left unpublished come first, and run under
// that one. So do the peons that an earlier overlord left running.
#pragma once

#include <deque>

#include "actors/overlord/group_keeper.hpp"

namespace henge {

class Supervisor final : public Actor {
 public:
  using Speaks = SupervisorProtocol;

  Supervisor(SupervisorSetting setting, SupervisorId id) : setting_(std::move(setting)), id_(std::move(id)) {}

  void start() override;

  void on(DescribeGroups message, const Reply<std::vector<GroupReport>>& reply);
  void on(const GroupDrained& message);
  Ref<SupervisorProtocol> on(const FindOwner& message);

  [[nodiscard]] std::string label() const override { return id_.value; }
  [[nodiscard]] Status status() const override {
    return {{"supervisor", id_.value}, {"groups", std::to_string(groups_.size())}};
  }

 private:
  void takeOver(const SupervisorState& state);
  /// `underWay` is the revision that an earlier overlord's peons run.
  void run(const SupervisorState& state, const std::optional<SupervisorEntry>& underWay);
  void startGroups(const SupervisorEntry& supervisor);

  const SupervisorSetting setting_;
  SupervisorId id_;
  std::deque<GroupKeeper> groups_;
};

}  // namespace henge
