#include "actors/stream/tether.hpp"

namespace henge {
namespace {

/// A supervisor that lives may have found other followers, or never heard that this peon started.
constexpr Millis kOwnerCheckPause = 30s;

}  // namespace

void Tether::tie(const Ref<SupervisorProtocol>& owner) {
  watch_ = setting_.peon.watch(owner, [this] { ask(); });
  timer_ = setting_.peon.after(kOwnerCheckPause, [this] { ask(); });
}

void Tether::release() {
  isReleased_ = true;
  setting_.peon.cancel(watch_);
  setting_.peon.cancel(timer_);
}

void Tether::ask() {
  auto& peon = setting_.peon;
  peon.cancel(watch_);
  peon.cancel(timer_);
  const auto answered = [this](Result<Ref<SupervisorProtocol>> owner) {
    if (isReleased_) {
      return;
    }
    if (!owner.ok()) {
      timer_ = setting_.peon.after(Actor::kRetryPause, [this] { ask(); });
    } else if (owner.value()) {
      tie(owner.value());
    } else {
      setting_.end("it follows, and no supervisor wants it");
    }
  };
  const auto& order = setting_.order;
  peon.request(setting_.overlord,
               FindOwner{order.stream, order.supervisor.revision, peon.self<StreamPeonProtocol>()}, answered,
               kLongPoll);
}

}  // namespace henge
