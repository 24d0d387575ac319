#include "actors/runtime/test_scheduling.hpp"

namespace henge {

Timestamp TestScheduling::now() const {
  return Timestamp(std::chrono::days(20'000)) + steady().time_since_epoch();
}

SteadyTime TestScheduling::steady() const {
  return std::chrono::floor<Millis>(scheduler_.clock().now());
}

std::vector<Turn> TestScheduling::collectTurns() {
  std::vector<Turn> turns;
  for (auto& jobs = scheduler_.jobs; !jobs.empty(); jobs.pop_front()) {
    auto* job = jobs.front();
    // CAF has actors of its own.
    const auto host = hosts_.find(static_cast<caf::scheduled_actor*>(job)->id());
    turns.push_back({host == hosts_.end() ? 0 : host->second->process(), [this, job] {
                       scheduler_.jobs.push_front(job);
                       scheduler_.run_once();
                     }});
  }
  return turns;
}

void TestScheduling::advanceClock(Millis atMost) {
  auto& clock = scheduler_.clock();
  const auto& timers = clock.schedule();
  clock.advance_time(
      timers.empty() ? atMost : std::clamp<caf::timespan>(timers.begin()->first - clock.now(), 0ms, atMost));
}

void TestScheduling::noteLinkBroken(ProcessNumber own, ProcessNumber other) {
  for (const auto& [id, host] : hosts_) {
    if (host->process() == own) {
      host->noteLinkBroken(other);
    }
  }
}

bool TestScheduling::stopActorsOf(ProcessNumber process) {
  bool hasActors = false;
  for (const auto& [id, host] : hosts_) {
    if (host->process() == process) {
      post(host->address(), &Actor::stop);
      hasActors = true;
    }
  }
  return hasActors;
}

void TestScheduling::run(Millis duration) {
  constexpr Millis kStep = 10ms;
  scheduler_.run();
  for (; duration > 0ms; duration -= kStep) {
    scheduler_.advance_time(kStep);
    scheduler_.run();
  }
}

void TestScheduling::finish() {
  scheduler_.run();
  scheduler_.clock().cancel_all();
  scheduler_.run();
}

}  // namespace henge
