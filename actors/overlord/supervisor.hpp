// Runs one revision of a supervisor, and stops once all of its groups have made way for the next. The
// overlord then starts another. Pushes that an earlier revision left unpublished come first, and run under
// that one.
#pragma once

#include <deque>

#include "actors/overlord/colleagues.hpp"
#include "actors/overlord/group_keeper.hpp"

namespace henge {

class Supervisor final : public Actor {
 public:
  using Speaks = SupervisorProtocol;

  Supervisor(const Services& services, Colleagues colleagues, Ref<OverlordProtocol> overlord, SupervisorId id)
      : services_(services),
        colleagues_(std::move(colleagues)),
        overlord_(std::move(overlord)),
        id_(std::move(id)) {}

  void start() override;

  void on(DescribeGroups message, const Reply<std::vector<GroupReport>>& reply);
  void on(GroupDrained message) { groups_.at(message.group).end(); }

  [[nodiscard]] Status status() const override {
    return {{"supervisor", id_.value}, {"groups", std::to_string(groups_.size())}};
  }

 private:
  void run(const SupervisorState& state);
  void startGroups(const SupervisorEntry& supervisor);

  const Services& services_;
  Colleagues colleagues_;
  Ref<OverlordProtocol> overlord_;
  SupervisorId id_;
  std::deque<GroupKeeper> groups_;
};

}  // namespace henge
