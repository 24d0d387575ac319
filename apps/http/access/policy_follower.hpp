// A gateway's copy of the policy. While no coordinator is in contact, the last one holds.
#pragma once

#include "actors/services.hpp"
#include "storage/policy/policy.hpp"

namespace henge::http {

class PolicyFollower {
 public:
  PolicyFollower(Actor& actor, const Services& services) : actor_(actor), services_(services) {}

  /// May be null.
  void follow(const Ref<MetadataProtocol>& metadata);

  /// Null until the coordinator has been heard.
  [[nodiscard]] const std::shared_ptr<const Policy>& policy() const { return policy_; }
  /// Also while the node has yet to say whether it has a coordinator.
  [[nodiscard]] bool mayHear() const { return metadata_ || generation_ == 0; }

  /// Calls `then` once the policy is as of that position or a later one, or when the coordinator is gone, or
  /// else after a few seconds.
  void await(Position position, std::function<void()> then);

  /// If set, is called after each change.
  std::function<void()> whenChanged;

 private:
  struct Waiter {
    Position position;
    Ticket patience;
    std::function<void()> then;
  };

  void ask(std::optional<Position> known);
  void adopt(Position position, Policy policy);
  void wakeWaiters();
  /// Goes on unless another store is followed by then.
  template <class Next>
  auto ifCurrent(Next next);

  Actor& actor_;
  const Services& services_;
  Ref<MetadataProtocol> metadata_;
  std::uint64_t generation_ = 0;
  Position position_;
  std::shared_ptr<const Policy> policy_;
  std::uint64_t lastWaiter_ = 0;
  std::map<std::uint64_t, Waiter> waiters_;
};

}  // namespace henge::http
