#include "apps/http/access/policy_follower.hpp"

#include "base/log.hpp"

namespace henge::http {
namespace {

constexpr Millis kPolicyPatience = 5s;

}  // namespace

template <class Next>
auto PolicyFollower::ifCurrent(Next next) {
  return [this, generation = generation_, next = std::move(next)](auto... results) {
    if (generation == generation_) {
      next(std::move(results)...);
    }
  };
}

void PolicyFollower::follow(const Ref<MetadataProtocol>& metadata) {
  if (metadata == metadata_ && generation_ > 0) {
    return;
  }
  metadata_ = metadata;
  ++generation_;
  if (metadata_) {
    ask(std::nullopt);
  } else {
    wakeWaiters();
  }
}

void PolicyFollower::ask(std::optional<Position> known) {
  const auto read = [this](PolicyNews news) {
    const auto readWhole = [this, position = news.position](Result<Policy> policy) {
      if (policy.ok()) {
        adopt(position, std::move(policy.value()));
      } else {
        log::error("This node cannot read the policy, and keeps the one that it had: {}",
                   policy.error().what());
      }
      ask(position);
    };
    actor_.offload(
        services_.runtime.drivers(),
        [settings = std::move(*news.settings)] { return Policy::read(settings); }, ifCurrent(readWhole));
  };
  actor_.request(metadata_, FollowPolicy{known}, ifCurrent([this, known, read](Result<PolicyNews> news) {
                   if (!news.ok()) {
                     actor_.after(Actor::kRetryPause, ifCurrent([this, known] { ask(known); }));
                   } else if (news.value().settings) {
                     read(std::move(news.value()));
                   } else {
                     ask(known);
                   }
                 }));
}

void PolicyFollower::adopt(Position position, Policy policy) {
  position_ = position;
  policy_ = std::make_shared<const Policy>(std::move(policy));
  if (whenChanged) {
    whenChanged();
  }
  wakeWaiters();
}

void PolicyFollower::wakeWaiters() {
  for (auto& [number, waiter] : std::exchange(waiters_, {})) {
    if (waiter.position <= position_ || !metadata_) {
      actor_.cancel(waiter.patience);
      waiter.then();
    } else {
      waiters_.emplace(number, std::move(waiter));
    }
  }
}

void PolicyFollower::await(Position position, std::function<void()> then) {
  if (policy_ && position <= position_) {
    then();
    return;
  }
  const auto number = ++lastWaiter_;
  const auto patience =
      actor_.after(kPolicyPatience, [this, number] { waiters_.extract(number).mapped().then(); });
  waiters_.emplace(number, Waiter{position, patience, std::move(then)});
}

}  // namespace henge::http
