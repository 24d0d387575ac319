// Time and threads. Whatever is ready, an actor's message or a pool's job, runs in an order that the dice
// choose; when nothing is, the clock jumps to the next thing that is due.
#pragma once

#include <map>
#include <set>

#include "actors/runtime/runtime.hpp"
#include "actors/runtime/simulator.hpp"
#include "base/long_wait.hpp"
#include "tests/simulation/dice.hpp"

namespace henge::simulation {

using Action = std::function<void()>;

/// The simulation itself runs as process zero.
class Scheduler final : private LongWait::Pool {
 public:
  Scheduler(Runtime& runtime, Dice& dice);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler() override;

  [[nodiscard]] SteadyTime now() const { return runtime_.clock().steady(); }
  /// Since the run began.
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(now().time_since_epoch()).count();
  }
  void after(Millis delay, Action action, ProcessNumber process = 0);

  /// A job may call this too, and so be overtaken in its middle. It returns at once if there is a problem.
  void pass(Millis time);

  ProcessNumber startProcess();
  /// Drops its jobs and stops its actors. The caller first cuts it off from all that it could still change.
  void endProcess(ProcessNumber process);
  /// Calls nest.
  void freeze(ProcessNumber process);
  void thaw(ProcessNumber process);
  [[nodiscard]] bool isAlive(ProcessNumber process) const { return processes_[process].isAlive; }

  [[nodiscard]] ProcessNumber running() const { return running_; }
  void runAs(ProcessNumber process, const Action& action);
  /// Whether an actor is running, rather than a job.
  [[nodiscard]] bool isInTurn() const { return isInTurn_; }

  /// The first ends the run.
  void noteProblem(std::string problem);
  [[nodiscard]] const std::optional<std::string>& problem() const { return problem_; }
  [[nodiscard]] std::uint64_t steps() const { return steps_; }

  /// Ends every process, after which the runtime can shut down.
  void finish();

 private:
  struct Work {
    ProcessNumber process = 0;
    Action action;
    bool isTurn = false;
  };

  struct Process {
    bool isAlive = true;
    int freezes = 0;
    std::vector<Work> held{};
  };

  void noteWaiting(bool /*isWaiting*/) override {}
  bool passTime(Millis pause) override;
  /// False if nothing is ready.
  bool runOne();
  void release(ProcessNumber process);

  Runtime& runtime_;
  Dice& dice_;
  std::vector<Process> processes_{1};
  std::multimap<SteadyTime, Work> planned_;
  std::vector<Work> ready_;
  /// Those that have ended, and may still have actors.
  std::set<ProcessNumber> ending_;
  ProcessNumber running_ = 0;
  bool isInTurn_ = false;
  std::uint64_t steps_ = 0;
  std::optional<std::string> problem_;
};

}  // namespace henge::simulation
