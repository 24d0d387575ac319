#include "actors/runtime/carrier.hpp"

#include <caf/actor_system.hpp>
#include <caf/execution_unit.hpp>
#include <caf/resumable.hpp>
#include <caf/scheduler/abstract_coordinator.hpp>

#include "actors/runtime/actor_pool.hpp"

namespace henge {

class Carrier::Load final : public caf::execution_unit {
 public:
  explicit Load(Takes takes) : takes_(takes) {}

  static Load*& ofThread() {
    thread_local Load* load = nullptr;
    return load;
  }

  /// Null unless this thread is collecting.
  static Load* collecting() {
    return ofThread() != nullptr && ofThread()->isCollecting_ ? ofThread() : nullptr;
  }

  void collect(const std::function<void()>& send) {
    const std::unique_ptr<Load, void (*)(Load*)> end(this, [](Load* load) { load->isCollecting_ = false; });
    isCollecting_ = true;
    send();
  }

  /// False if it holds actors of another system.
  bool join(caf::actor_system& system) {
    system_ = turns_ == 0 && actors_.empty() ? &system : system_;
    return system_ == &system;
  }

  void exec_later(caf::resumable* actor) override { actors_.push_back(actor); }

  /// Of two jobs the earlier goes to its pool, so that none waits long.
  void offload(ActorPool& pool, std::function<void()> job) {
    if (takes_ == Takes::Actors) {
      pool.submit(std::move(job));
    } else if (auto earlier = std::exchange(job_, {&pool, std::move(job)}); earlier.pool != nullptr) {
      earlier.pool->submit(std::move(earlier.work));
    }
  }

  [[nodiscard]] bool hasActors() const { return !actors_.empty(); }

  void run() {
    while (hasActors()) {
      collect([this] { runActors(); });
      if (auto job = std::exchange(job_, {}); job.pool != nullptr) {
        job.pool->runAsGuest(std::move(job.work));
      }
    }
  }

 private:
  /// Past these, busy actors go to CAF's scheduler, or they could keep the thread from its job for ever.
  static constexpr std::size_t kMostTurns = 32;
  static constexpr std::size_t kMessagesPerTurn = 8;

  struct Job {
    ActorPool* pool = nullptr;
    std::function<void()> work{};
  };

  void runActors() {
    for (; !actors_.empty(); actors_.pop_front()) {
      auto* actor = actors_.front();
      if (++turns_ > kMostTurns || actor->resume(this, kMessagesPerTurn) == caf::resumable::resume_later) {
        system().scheduler().enqueue(actor);
      } else {
        intrusive_ptr_release(actor);
      }
    }
    turns_ = 0;
  }

  const Takes takes_;
  bool isCollecting_ = false;
  std::size_t turns_ = 0;
  /// CAF has counted a reference to each.
  std::deque<caf::resumable*> actors_;
  Job job_;
};

Carrier::Carrier(Takes takes) : load_(std::make_unique<Load>(takes)) {
  Load::ofThread() = load_.get();
}

Carrier::~Carrier() {
  Load::ofThread() = nullptr;
}

void Carrier::collect(const std::function<void()>& send) {
  if (Load::ofThread() != nullptr && Load::collecting() == nullptr) {
    Load::ofThread()->collect(send);
  } else {
    send();
  }
}

bool Carrier::hasLoad() const {
  return load_->hasActors();
}

void Carrier::run() {
  load_->run();
}

caf::execution_unit* Carrier::unitFor(caf::actor_system& system) {
  auto* load = Load::collecting();
  return load != nullptr && load->join(system) ? load : nullptr;
}

void Carrier::offload(ActorPool& pool, std::function<void()> job) {
  auto* load = Load::collecting();
  load != nullptr ? load->offload(pool, std::move(job)) : pool.submit(std::move(job));
}

}  // namespace henge
