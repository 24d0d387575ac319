#include "actors/broker/view_follower.hpp"

namespace henge {

void ViewFollower::follow(const Ref<CoordinatorProtocol>& coordinator) {
  if (coordinator != coordinator_) {
    coordinator_ = coordinator;
    sync(coordinator, 0);
  }
}

void ViewFollower::sync(const Ref<CoordinatorProtocol>& coordinator, std::uint64_t knownVersion) {
  const auto known = view_ ? view_->lookups : Lookups();
  const auto answered = [this, coordinator, knownVersion, known](Result<std::optional<ClusterView>> newer) {
    if (coordinator != coordinator_) {
      return;
    }
    inContact_ = newer.ok();
    if (!newer.ok()) {
      broker_.after(Actor::kRetryPause,
                    [this, coordinator, knownVersion] { sync(coordinator, knownVersion); });
    } else if (auto& view = newer.value()) {
      restoreTables(view->lookups, known);
      view_ = std::move(view);
      sync(coordinator, view_->version);
    } else {
      sync(coordinator, knownVersion);
    }
  };
  broker_.request(coordinator,
                  SyncView{broker_.self<BrokerProtocol>(), knownVersion, digestsOf(known), view_.has_value()},
                  answered, kLongPoll + 5s);
}

const ClusterView& ViewFollower::view() const {
  if (!view_) {
    fail(ErrorKind::Unavailable, "The broker has not yet heard from the coordinator");
  }
  return *view_;
}

}  // namespace henge
