#include "actors/stream/replica.hpp"

#include "base/crash_point.hpp"

namespace henge {

void Replica::restart(std::uint64_t generation, const Offsets& offsets) {
  ++life_;
  lastFrozen_ = setting_.peon.now();
  generations_.restart(generation, offsets);
}

void Replica::apply(const Step& step, std::vector<Part> tail) {
  const auto now = setting_.peon.now();
  const auto rows = reportOf(step.batches);
  rows_.add(rows);
  meter_.add(rows, setting_.time());
  const bool hadRead = open().hasRead();
  generations_.add(step.batches, std::move(tail), now);
  if (!hadRead && open().hasRead()) {
    setting_.noteEvent("opened", open().number, totalsOf(open().tail).rows);
  }
  if (step.action != StreamAction::Continue || totalsOf(open().tail).bytesInMemory > bytesAllowed()) {
    generations_.freeze();
    lastFrozen_ = now;
  }
  if (step.action == StreamAction::Seal) {
    if (open().hasRead()) {
      setting_.noteEvent("sealed", open().number, totalsOf(open().frozen).rows);
    }
    generations_.seal(setting_.time());
  }
  if (step.releaseBelow > generations_.held().front().number) {
    crashPoint("before-release");
    for (const auto& generation : generations_.held()) {
      if (generation.number < step.releaseBelow) {
        setting_.noteEvent("released", generation.number, totalsOf(generation.frozen).rows);
      }
    }
    generations_.releaseBelow(step.releaseBelow);
    crashPoint("after-release");
  }
  persist();
  trimLog(step.published);
}

std::uint64_t Replica::bytesAllowed() const {
  return std::min(setting_.spec->tuning.maxBytesInMemory, setting_.ingestion().memoryShare());
}

bool Replica::isFull() const {
  std::uint64_t bytes = 0;
  for (const auto& generation : generations_.held()) {
    bytes += totalsOf(generation.frozen).bytesInMemory;
  }
  return bytes > bytesAllowed();
}

void Replica::persist() {
  const auto& held = generations_.held();
  const auto due = std::ranges::find_if(held, [](const Generation& generation) {
    return std::ranges::any_of(generation.frozen, &Part::inMemory);
  });
  if (due == held.end()) {
    problem_.reset();
    return;
  }
  if (std::exchange(isPersisting_, true)) {
    return;
  }
  const auto goOn = [this] {
    isPersisting_ = false;
    persist();
    persisted_();
  };
  setting_.peon.offload(
      setting_.services.runtime.drivers(),
      [parts = std::vector(std::ranges::find_if(due->frozen, &Part::inMemory), due->frozen.end()),
       context = setting_.ingestion()]() mutable {
        persistParts(parts, context);
        return std::move(parts);
      },
      [this, goOn, life = life_, number = due->number](Result<std::vector<Part>> parts) {
        if (!parts.ok()) {
          setting_.noteProblem(problem_, parts.error());
          setting_.peon.after(Actor::kRetryPause, goOn);
          return;
        }
        problem_.reset();
        crashPoint("after-persist");
        if (life == life_) {
          generations_.notePersisted(number, parts.value());
          const auto* generation = generations_.find(number);
          const auto totals = totalsOf(generation != nullptr ? generation->frozen : parts.value());
          setting_.noteEvent("persisted", number, totals.rows - totals.rowsInMemory);
        }
        goOn();
      });
}

/// What a failure leaves goes with the next generation.
void Replica::trimLog(Offset published) {
  if (setting_.log && std::exchange(trimmed_, published) < published) {
    setting_.peon.offload(
        setting_.services.runtime.io(), [log = setting_.log, published] { log->trim(published); },
        [](const Result<Done>& /*trimmed*/) {});
  }
}

void Replica::describe(StreamProgress& progress) const {
  const auto totals = totalsOf(open().parts());
  progress.offsets = open().to;
  progress.rows = rows_;
  progress.rates = meter_.ratesAt(setting_.time());
  progress.started = started_;
  const auto age = open().hasRead() ? setting_.peon.now() - open().began : 0ms;
  progress.untilSeal = std::max<Millis>(setting_.spec->limits.generationPeriod - age, 0ms);
  progress.rowsInMemory = totals.rowsInMemory;
  progress.rowsPersisted = totals.rows - totals.rowsInMemory;
  for (const auto& generation : generations_.held()) {
    progress.rowsSealed += &generation == &open() ? 0 : totalsOf(generation.frozen).rows;
  }
  if (problem_) {
    progress.problems.push_back(*problem_);
  }
}

}  // namespace henge
