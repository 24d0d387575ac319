// CAF's test scheduler and its clock, which a simulated runtime has instead of threads and real time.
#pragma once

#include <caf/scheduler/test_coordinator.hpp>

#include "actors/runtime/caf_host.hpp"

namespace henge {

/// Its clock begins at a fixed date.
class TestScheduling final : public SimulatedActors, public Clock {
 public:
  explicit TestScheduling(caf::actor_system& system)
      : scheduler_(dynamic_cast<caf::scheduler::test_coordinator&>(system.scheduler())) {}

  [[nodiscard]] Timestamp now() const override;
  [[nodiscard]] SteadyTime steady() const override;

  std::vector<Turn> collectTurns() override;
  void advanceClock(Millis atMost) override;
  void noteLinkBroken(ProcessNumber own, ProcessNumber other) override;
  bool stopActorsOf(ProcessNumber process) override;

  /// Runs the actors in the order in which they got work.
  void run(Millis duration);
  /// For when all actors have been told to stop.
  void finish();

  [[nodiscard]] HostsById& hosts() { return hosts_; }

 private:
  caf::scheduler::test_coordinator& scheduler_;
  HostsById hosts_;
};

}  // namespace henge
