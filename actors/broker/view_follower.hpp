// Keeps the coordinator's view of the cluster up to date inside a broker.
#pragma once

#include "actors/runtime/actor.hpp"

namespace henge {

/// How long a query waits for a gap to close, such as a segment on its way to another server.
inline constexpr Millis kGapPatience = 5s;
inline constexpr Millis kReplanPause = 20ms;

class ViewFollower {
 public:
  explicit ViewFollower(Actor& broker) : broker_(broker) {}

  /// Keeps what it knows until the coordinator answers.
  void follow(const Ref<CoordinatorProtocol>& coordinator);

  /// Throws Unavailable before the first.
  [[nodiscard]] const ClusterView& view() const;
  [[nodiscard]] std::uint64_t version() const { return view_ ? view_->version : 0; }
  [[nodiscard]] bool inContact() const { return inContact_; }

 private:
  void sync(const Ref<CoordinatorProtocol>& coordinator, std::uint64_t knownVersion);

  Actor& broker_;
  Ref<CoordinatorProtocol> coordinator_;
  std::optional<ClusterView> view_;
  bool inContact_ = false;
};

}  // namespace henge
