#include "actors/overlord/task_runner.hpp"

#include "base/log.hpp"

namespace henge {
namespace {

/// A task that keeps taking its process down must not do so for ever.
constexpr std::uint32_t kMaxAttempts = 3;

}  // namespace

template <class Next>
auto TaskRunner::then(std::string_view step, Next next) {
  step_ = step;
  return [this, next = std::move(next)](auto result) {
    if (result.ok()) {
      next(std::move(result.value()));
    } else {
      log::warning("Task [{}] was interrupted while {}: {}", task_.id.value, step_, result.error().what());
      stop();
    }
  };
}

void TaskRunner::start() {
  if (task_.attempts >= kMaxAttempts) {
    end({.error = fmt::format("The task was interrupted {} times, by a crash or the loss of a node",
                              task_.attempts)});
  } else if (task_.effect == TaskEffect::Replace) {
    step_ = "flushing streams";
    insist(colleagues_.coordinator, FlushStreams{task_.datasource}, [this](const Result<Done>& flushed) {
      flushed.ok() ? beginAttempt() : end({.error = flushed.error().what()});
    });
  } else {
    beginAttempt();
  }
}

void TaskRunner::beginAttempt() {
  insist(colleagues_.metadata, services_.commitOf(BeginAttempt{task_.id}),
         then("beginning", [this](const Record& record) {
           task_ = record.tasks.at(0);
           insist(colleagues_.metadata, GetTaskSpec{task_.id},
                  then("beginning", [this](std::string spec) { startPeon(std::move(spec)); }));
         }));
}

void TaskRunner::startPeon(std::string spec) {
  request(colleagues_.worker, StartLoad{std::move(spec), task_.attempt, self()},
          then("starting its peon", [this](const Ref<BatchPeonProtocol>& peon) { awaitOutcome(peon); }));
}

void TaskRunner::awaitOutcome(const Ref<BatchPeonProtocol>& peon) {
  const auto lost = watch(peon, [this] {
    log::warning("Task [{}] lost its peon", task_.id.value);
    stop();
  });
  insist(peon, AwaitOutcome{}, then("loading", [this, lost](const LoadOutcome& outcome) {
           cancel(lost);
           stage(outcome);
         }));
}

void TaskRunner::stage(const LoadOutcome& outcome) {
  StageSegments message{task_.id, {}};
  std::ranges::transform(outcome.segments, std::back_inserter(message.segments), &SegmentEntry::file);
  step_ = "waiting for historicals";
  insist(colleagues_.coordinator, message, [this, outcome](const Result<Done>& staged) {
    end(staged.ok() ? outcome : LoadOutcome{.error = staged.error().what(), .rows = outcome.rows});
  });
}

void TaskRunner::end(LoadOutcome outcome) {
  const auto summary = outcome.error ? fmt::format("failed: {}", *outcome.error)
                                     : fmt::format("loaded {} rows into {} segments",
                                                   outcome.rows.processed + outcome.rows.processedWithError,
                                                   outcome.segments.size());
  insist(colleagues_.metadata, services_.commitOf(EndTask{task_.id, task_.attempt, std::move(outcome)}),
         then("publishing", [this, summary](const Record& record) {
           log::info("Task [{}] {}", task_.id.value, summary);
           insist(colleagues_.coordinator, AwaitQueryable{record.position},
                  then("waiting for brokers", [this](Done) { stop(); }));
         }));
}

}  // namespace henge
