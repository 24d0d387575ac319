#include "actors/broker/view_follower.hpp"

#include "base/log.hpp"

namespace henge {
namespace {

/// A larger view is indexed, and later freed, on another thread, while queries go on.
constexpr std::size_t kMostSegmentsInline = 2000;

}  // namespace

Error noViewError() {
  return {ErrorKind::Unavailable, "The broker has not yet heard from the coordinator"};
}

void ViewFollower::follow(const Directory& directory) {
  const auto overlord = directory.find(&NodeInfo::overlord);
  if (const auto before = std::exchange(overlord_, overlord); before && before != overlord) {
    contact_.leaderLostAt = broker_.now();
  }
  if (const auto coordinator = directory.find(&NodeInfo::coordinator); coordinator != coordinator_) {
    coordinator_ = coordinator;
    loseContact();
    sync(++round_, 0);
  }
}

void ViewFollower::loseContact() {
  if (std::exchange(contact_.hasCoordinator, false)) {
    contact_.leaderLostAt = broker_.now();
  }
}

void ViewFollower::sync(std::uint64_t round, std::uint64_t knownVersion) {
  if (round != round_ || !coordinator_) {
    return;
  }
  const auto known = view_ ? view_->cluster().lookups : Lookups();
  const auto answered = [this, round, knownVersion, known](Result<std::optional<ClusterView>> newer) {
    if (round != round_) {
      return;
    }
    if (!newer.ok()) {
      syncLater(round);
    } else if (auto& view = newer.value()) {
      restoreTables(view->lookups, known);
      index(round, std::move(*view));
    } else {
      sync(round, knownVersion);
    }
  };
  broker_.request(coordinator_,
                  SyncView{broker_.self<BrokerProtocol>(), knownVersion, digestsOf(known), hasView()},
                  answered, kLongPoll + 5s);
}

/// Asks for the whole view, since that is answered at once and so ends the staleness soonest.
void ViewFollower::syncLater(std::uint64_t round) {
  loseContact();
  broker_.after(Actor::kRetryPause, [this, round] { sync(round, 0); });
}

void ViewFollower::index(std::uint64_t round, ClusterView view) {
  std::size_t segments = 0;
  for (const auto& [name, datasource] : view.datasources) {
    segments += datasource.segments.size();
  }
  const auto build = [view = std::make_shared<ClusterView>(std::move(view)), tiers = tiers_] {
    return std::make_shared<const IndexedView>(std::move(*view), tiers);
  };
  if (segments <= kMostSegmentsInline) {
    adopt(round, attempt(std::ref(build)));
  } else {
    broker_.offload(services_.runtime.queries(), build,
                    [this, round](Result<ViewPtr> indexed) { adopt(round, std::move(indexed)); });
  }
}

void ViewFollower::adopt(std::uint64_t round, Result<ViewPtr> view) {
  if (round != round_) {
    return;
  }
  if (!view.ok()) {
    log::error("The broker cannot index the coordinator's view: {}", view.error().what());
    syncLater(round);
    return;
  }
  auto before = std::exchange(view_, std::move(view.value()));
  if (!before) {
    contact_.leaderLostAt.reset();
  } else if (before->segmentCount() > kMostSegmentsInline) {
    services_.runtime.queries().submit([freed = std::move(before)]() mutable { freed.reset(); });
  }
  contact_.hasCoordinator = true;
  ++viewsSeen_;
  sync(round, view_->cluster().version);
}

const IndexedView& ViewFollower::view() const {
  if (!view_) {
    throw noViewError();
  }
  return *view_;
}

}  // namespace henge
