#include "tests/simulation/scheduler.hpp"

namespace henge::simulation {
namespace {

/// A run takes about 20,000.
constexpr std::uint64_t kMostSteps = 5'000'000;

}  // namespace

Scheduler::Scheduler(Runtime& runtime, Dice& dice) : runtime_(runtime), dice_(dice) {
  LongWait::poolOfThread() = this;
}

Scheduler::~Scheduler() {
  LongWait::poolOfThread() = nullptr;
}

void Scheduler::after(Millis delay, Action action, ProcessNumber process) {
  if (isAlive(process)) {
    planned_.emplace(now() + delay, Work{process, std::move(action)});
  }
}

void Scheduler::pass(Millis time) {
  for (const auto end = now() + time; !problem_;) {
    if (runOne()) {
      continue;
    }
    if (now() >= end) {
      return;
    }
    const auto next = planned_.empty() ? end : std::min(end, planned_.begin()->first);
    runtime_.simulatedActors().advanceClock(next - now());
  }
}

bool Scheduler::passTime(Millis pause) {
  pass(pause);
  if (problem_) {
    fail(ErrorKind::Cancelled, "The simulation has ended");
  }
  return true;
}

bool Scheduler::runOne() {
  auto& actors = runtime_.simulatedActors();
  auto turns = actors.collectTurns();
  if (turns.empty() && ready_.empty()) {
    // An actor may have spawned another before it stopped.
    std::erase_if(ending_, [&](ProcessNumber process) { return !actors.stopActorsOf(process); });
    turns = actors.collectTurns();
  }
  for (auto& turn : turns) {
    ready_.push_back({turn.process, std::move(turn.take), true});
  }
  for (const auto time = now(); !planned_.empty() && planned_.begin()->first <= time;) {
    ready_.push_back(std::move(planned_.extract(planned_.begin()).mapped()));
  }
  if (ready_.empty()) {
    return false;
  }
  std::swap(dice_.among(ready_), ready_.back());
  auto work = std::move(ready_.back());
  ready_.pop_back();
  if (auto& process = processes_[work.process]; process.isAlive && process.freezes > 0) {
    process.held.push_back(std::move(work));
    return true;
  }
  if (++steps_ > kMostSteps) {
    noteProblem("The actors keep each other busy without end");
  }
  const bool wasInTurn = std::exchange(isInTurn_, work.isTurn);
  runAs(work.process, work.action);
  isInTurn_ = wasInTurn;
  return true;
}

void Scheduler::runAs(ProcessNumber process, const Action& action) {
  const auto outer = std::exchange(running_, process);
  try {
    action();
  } catch (...) {
    noteProblem(currentError().what());
  }
  running_ = outer;
}

ProcessNumber Scheduler::startProcess() {
  processes_.emplace_back();
  return processes_.size() - 1;
}

void Scheduler::endProcess(ProcessNumber process) {
  processes_[process].isAlive = false;
  release(process);
  std::erase_if(planned_, [&](const auto& entry) { return entry.second.process == process; });
  std::erase_if(ready_, [&](const Work& work) { return work.process == process && !work.isTurn; });
  runtime_.simulatedActors().stopActorsOf(process);
  ending_.insert(process);
}

void Scheduler::freeze(ProcessNumber process) {
  ++processes_[process].freezes;
}

void Scheduler::thaw(ProcessNumber process) {
  if (--processes_[process].freezes == 0) {
    release(process);
  }
}

void Scheduler::release(ProcessNumber process) {
  std::ranges::move(std::exchange(processes_[process].held, {}), std::back_inserter(ready_));
}

void Scheduler::noteProblem(std::string problem) {
  if (!problem_) {
    problem_ = fmt::format("at {:.3f} s: {}", seconds(), std::move(problem));
  }
}

void Scheduler::finish() {
  for (ProcessNumber process = 0; process < processes_.size(); ++process) {
    endProcess(process);
  }
  steps_ = 0;
  while (runOne()) {
  }
}

}  // namespace henge::simulation
