#include "actors/runtime/actor_pool.hpp"

#include <caf/actor_system.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/send.hpp>

namespace henge {

ActorPool::ActorPool(caf::actor_system& system, std::size_t threads) {
  for (std::size_t worker = 0; worker < threads; ++worker) {
    idle_.push_back(worker);
    workers_.push_back(system.spawn<caf::detached>(
        [this, worker]() -> caf::behavior { return {[this, worker](caf::tick_atom) { drain(worker); }}; }));
  }
}

void ActorPool::close() {
  for (const auto& worker : workers_) {
    caf::anon_send_exit(worker, caf::exit_reason::user_shutdown);
  }
}

void ActorPool::submit(std::function<void()> job) {
  std::unique_lock lock(mutex_);
  jobs_.push_back(std::move(job));
  if (!idle_.empty()) {
    const auto worker = idle_.back();
    idle_.pop_back();
    lock.unlock();
    caf::anon_send(workers_[worker], caf::tick_atom::value);
  }
}

void ActorPool::drain(std::size_t worker) {
  std::unique_lock lock(mutex_);
  while (!jobs_.empty()) {
    auto job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    std::exchange(job, nullptr)();
    lock.lock();
  }
  idle_.push_back(worker);
}

}  // namespace henge
