#include "actors/runtime/actor_pool.hpp"

#include <caf/actor_system.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/send.hpp>

#include "actors/runtime/carrier.hpp"
#include "base/lane_job.hpp"

namespace henge {
namespace {

/// Null while the thread is away as a carrier.
thread_local const ActorPool* poolOfWorker = nullptr;

}  // namespace

void ActorPool::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  for (const auto& worker : workers_) {
    caf::anon_send_exit(worker, caf::exit_reason::user_shutdown);
  }
}

void ActorPool::submit(std::function<void()> job) {
  std::unique_lock lock(mutex_);
  jobs_.push_back(std::move(job));
  if (poolOfWorker != this || !JobEnding::takeOffer()) {
    wakeWorker(lock);
  }
}

void ActorPool::runAsGuest(std::function<void()> job) {
  std::unique_lock lock(mutex_);
  if (!jobs_.empty() || working() >= threads_) {
    jobs_.push_back(std::move(job));
  } else {
    ++guests_;
    lock.unlock();
    auto* const home = LongWait::poolOfThread();
    LongWait::poolOfThread() = this;
    std::exchange(job, nullptr)();
    LongWait::poolOfThread() = home;
    lock.lock();
    --guests_;
  }
  wakeWorker(lock);
}

void ActorPool::noteWaiting(bool isWaiting) {
  std::unique_lock lock(mutex_);
  isWaiting ? ++waiting_ : --waiting_;
  wakeWorker(lock);
}

void ActorPool::wakeWorker(std::unique_lock<std::mutex>& lock) {
  if (jobs_.empty() || working() >= threads_) {
    return;
  }
  if (idle_.empty() && !closed_) {
    const auto number = workers_.size();
    // For a function without arguments, CAF 0.17 dereferences null.
    workers_.push_back(system_.spawn<caf::detached>(
        [this](std::size_t own) -> caf::behavior { return {[this, own](caf::tick_atom) { drain(own); }}; },
        number));
    idle_.push_back(number);
  }
  if (!idle_.empty()) {
    const auto worker = workers_[idle_.back()];
    idle_.pop_back();
    lock.unlock();
    caf::anon_send(worker, caf::tick_atom::value);
  }
}

void ActorPool::drain(std::size_t worker) {
  LongWait::poolOfThread() = this;
  Carrier carrier(Carrier::Takes::ActorsAndJobs);
  std::unique_lock lock(mutex_);
  while (!jobs_.empty() && working() <= threads_) {
    auto job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    poolOfWorker = this;
    std::exchange(job, nullptr)();
    poolOfWorker = nullptr;
    if (carrier.hasLoad()) {
      const LongWait away;
      carrier.run();
    }
    lock.lock();
  }
  idle_.push_back(worker);
}

}  // namespace henge
