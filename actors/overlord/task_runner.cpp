#include "actors/overlord/task_runner.hpp"

#include "actors/full_catalog.hpp"
#include "actors/ingest_meter.hpp"
#include "actors/overlord/task_queue.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "storage/outage.hpp"

namespace henge {
namespace {

/// Automatic compaction reads only what is published already, and would make small segments by flushing.
std::set<std::string> datasourcesToFlush(const TaskEntry& task) {
  std::set<std::string> datasources;
  if (task.effect == TaskEffect::Replace) {
    datasources.insert(task.datasource);
  }
  for (const auto& choice : task.reads) {
    datasources.insert(choice.datasource);
  }
  return task.isAutomatic ? std::set<std::string>() : datasources;
}

}  // namespace

TaskRunner::TaskRunner(Services services, Colleagues colleagues, Ref<OverlordProtocol> overlord,
                       std::vector<NodeInfo> workers, TaskEntry task)
    : services_(std::move(services)),
      colleagues_(std::move(colleagues)),
      overlord_(std::move(overlord)),
      task_(std::move(task)) {
  task_.progress.stage = TaskStage::Preparing;
  task_.progress.peons.clear();
  for (auto& worker : workers) {
    task_.progress.peons.push_back({worker.facts.host, worker.facts.port});
    peons_.push_back({std::move(worker)});
  }
}

template <class Next>
auto TaskRunner::then(std::string_view step, Next next) {
  return [this, step, next = std::move(next)](auto result) {
    if (isConcluded_) {
      return;
    }
    if (result.ok()) {
      next(std::move(result.value()));
    } else {
      giveUp(fmt::format("while {}: {}", step, result.error().what()));
    }
  };
}

void TaskRunner::giveUp(std::string_view reason) {
  log::warning("Task [{}] was interrupted {}", task_.id.value, reason);
  note(fmt::format("The attempt was interrupted {}", reason));
  stop();
}

void TaskRunner::note(std::string_view line) {
  task_.progress.note(services_.runtime.clock().now(), line);
  report();
}

void TaskRunner::report() {
  notify(overlord_, ReportTask{task_.id, task_.progress});
}

void TaskRunner::noteFullDisk(const Error& error) {
  if (!fullSince_) {
    fullSince_ = now();
    note(fmt::format("Waiting for room on a disk: {}", error.what()));
  }
}

void TaskRunner::start() {
  report();
  if (isOutOfAttempts(task_)) {
    end({.error = fmt::format("The task was interrupted {} times, by restarts, crashes or the loss of a node",
                              task_.attempts)});
  } else {
    flushStreams(datasourcesToFlush(task_));
  }
}

void TaskRunner::flushStreams(std::set<std::string> datasources) {
  if (datasources.empty()) {
    beginAttempt();
    return;
  }
  const auto datasource = datasources.extract(datasources.begin()).value();
  note(fmt::format("Having any streams of [{}] publish what they hold", datasource));
  insist(colleagues_.coordinator, FlushStreams{datasource}, [this, datasources](const Result<Done>& flushed) {
    flushed.ok() ? flushStreams(datasources) : end({.error = flushed.error().what()});
  });
}

void TaskRunner::beginAttempt() {
  const auto begun = [this](const Record& record) {
    auto peons = std::move(task_.progress.peons);
    task_ = record.tasks.at(0);
    task_.progress.peons = std::move(peons);
    if (task_.state == TaskState::Failed) {
      log::info("Task [{}] failed: {}", task_.id.value, task_.error);
      stop();
      return;
    }
    if (!task_.reads.empty()) {
      note(fmt::format("Reading {}", counted(task_.inputs.size(), "segment")));
    }
    insist(
        colleagues_.metadata, GetTaskSpec{task_.id},
        then("reading its spec", [this, inputs = inputsOf(record)](std::string spec) {
          fetchLookups(
              {.spec = std::move(spec), .attempt = task_.attempt, .inputs = inputs, .uploads = task_.uploads},
              task_.lookups);
        }));
  };
  BeginAttempt change{task_.id, task_.progress, {}, task_.attemptsExcused};
  for (const auto& peon : peons_) {
    change.workers.insert(peon.node.id.value);
  }
  insistOnCommit(*this, colleagues_.metadata, services_.commitOf(std::move(change)),
                 std::bind_front(&TaskRunner::noteFullDisk, this), then("beginning", begun));
}

void TaskRunner::fetchLookups(LoadOrder order, std::set<std::string> names) {
  if (names.empty()) {
    startPeons(order);
    return;
  }
  const auto name = names.extract(names.begin()).value();
  insist(colleagues_.metadata, ListLookups{{.name = name}, true},
         then("reading lookups", [this, order = std::move(order), names, name](const Lookups& tiers) {
           auto extended = order;
           if (const auto* lookup = findLookup(tiers, name)) {
             extended.lookups.emplace(name, lookup->contents);
           }
           fetchLookups(std::move(extended), names);
         }));
}

void TaskRunner::startPeons(const LoadOrder& order) {
  task_.progress.stage = TaskStage::Building;
  for (auto& peon : peons_) {
    const WorkShare share{static_cast<std::uint32_t>(orders_.size()),
                          static_cast<std::uint32_t>(peons_.size())};
    orders_.emplace_back(order).share = share;
    note("Starting a peon on " + peon.node.facts.httpAddress());
    const auto started = [this, &peon](const Ref<BatchPeonProtocol>& actor) {
      peon.actor = actor;
      peon.watch = watch(
          actor, [this, &peon] { giveUp("by the loss of its peon on " + peon.node.facts.httpAddress()); });
      if (std::ranges::all_of(peons_, [](const Peon& each) { return bool(each.actor); })) {
        runRound(std::move(orders_));
      }
    };
    request(peon.node.worker, StartLoad{self(), task_.id}, then("starting a peon", started));
  }
}

void TaskRunner::runRound(std::vector<LoadOrder> orders) {
  orders_ = std::move(orders);
  for (std::size_t index = 0; index < orders_.size(); ++index) {
    insist(peons_.at(index).actor, RunOrder{orders_[index]},
           then("giving a peon its order", [this, index](Done) { follow(index); }));
  }
}

void TaskRunner::follow(std::size_t index) {
  insist(peons_[index].actor, FollowLoad{peons_[index].knownNotes},
         then("loading", [this, index](LoadNews news) { takeNews(index, std::move(news)); }));
}

void TaskRunner::takeNews(std::size_t index, LoadNews news) {
  auto& peon = peons_[index];
  auto& progress = task_.progress;
  news.progress.host = peon.node.facts.host;
  news.progress.port = peon.node.facts.port;
  progress.peons.at(index) = std::move(news.progress);
  peon.knownNotes += news.notes.size();
  const auto time = services_.runtime.clock().now();
  for (const auto& line : news.notes) {
    if (progress.log.size() < TaskProgress::kMaxLogBytes) {
      progress.note(time,
                    peons_.size() > 1 ? fmt::format("[{}] {}", peon.node.facts.httpAddress(), line) : line);
      if (progress.log.size() >= TaskProgress::kMaxLogBytes) {
        progress.note(time, "The log is full, so further notes of the peons are left out");
      }
    }
  }
  report();

  peon.outcome = std::move(news.outcome);
  if (!peon.outcome) {
    follow(index);
  } else if (peon.outcome->error) {
    conclude({.error = peon.outcome->error, .rows = progress.rows()});
  } else if (std::ranges::count_if(peons_, [](const Peon& each) { return each.outcome.has_value(); }) ==
             std::ssize(orders_)) {
    gather();
  }
}

void TaskRunner::gather() {
  std::vector<LoadOutcome> outcomes;
  for (auto& peon : peons_) {
    if (auto outcome = std::exchange(peon.outcome, std::nullopt)) {
      outcomes.push_back(std::move(*outcome));
    }
  }
  offload(
      services_.runtime.drivers(),
      [orders = std::move(orders_), outcomes = std::move(outcomes)]() mutable {
        return gatherRound(orders, std::move(outcomes));
      },
      [this](Result<NextRound> next) {
        if (!next.ok()) {
          conclude({.error = next.error().what(), .rows = task_.progress.rows()});
        } else if (auto* orders = std::get_if<std::vector<LoadOrder>>(&next.value())) {
          note(fmt::format("Another round begins, on {}", counted(orders->size(), "peon")));
          runRound(std::move(*orders));
        } else {
          conclude(std::get<LoadOutcome>(std::move(next.value())));
        }
      });
}

/// The peons are no longer needed: all that they made is in deep storage.
void TaskRunner::conclude(LoadOutcome outcome) {
  isConcluded_ = true;
  for (const auto& peon : peons_) {
    cancel(peon.watch);
  }
  const auto& rows = outcome.rows;
  note(fmt::format("Rows: {} processed, {} processed with an error, {} thrown away, {} unparseable",
                   rows.processed, rows.processedWithError, rows.thrownAway, rows.unparseable));
  if (outcome.error) {
    end(std::move(outcome));
    return;
  }
  task_.progress.stage = TaskStage::Publishing;
  note(fmt::format("Waiting for historicals to load {}", counted(outcome.segments.size(), "segment")));
  fullSince_.reset();
  stage({task_.id, outcome.segments, task_.attempt}, outcome);
}

void TaskRunner::stage(const StageSegments& message, const LoadOutcome& outcome) {
  insist(colleagues_.coordinator, message, [this, message, outcome](const Result<Done>& staged) {
    if (!staged.ok() && isDiskFull(staged.error()) && now() - fullSince_.value_or(now()) < kOutagePatience) {
      noteFullDisk(staged.error());
      after(kRetryPause, [this, message, outcome] { stage(message, outcome); });
      return;
    }
    fullSince_.reset();
    staged_ = staged.ok() ? std::optional(message) : std::nullopt;
    end(staged.ok() ? outcome : LoadOutcome{.error = staged.error().what(), .rows = outcome.rows});
  });
}

void TaskRunner::end(LoadOutcome outcome) {
  commitEnd(services_.commitOf(EndTask{task_.id, task_.attempt, std::move(outcome), task_.progress}));
}

void TaskRunner::commitEnd(const Commit& commit) {
  request(colleagues_.metadata, commit, [this, commit](Result<Record> record) {
    if (record.ok() || !isTransient(record.error())) {
      finish(std::move(record));
      return;
    }
    if (isDiskFull(record.error())) {
      noteFullDisk(record.error());
    }
    after(kRetryPause, [this, commit] { stageAgain(commit); });
  });
}

/// The next try may go to a new coordinator, which does not know of the segments. Unless the last try took
/// effect, they must be loaded under that one before they are published.
void TaskRunner::stageAgain(const Commit& commit) {
  const auto staged = [this, commit](const Result<Done>& loaded) {
    if (loaded.ok()) {
      commitEnd(commit);
    } else if (isTransient(loaded.error())) {
      after(kRetryPause, [this, commit] { stageAgain(commit); });
    } else {
      staged_.reset();
      end({.error = loaded.error().what(), .rows = task_.progress.rows()});
    }
  };
  insist(colleagues_.metadata, GetTask{task_.id}, [this, commit, staged](Result<TaskEntry> task) {
    if (staged_ && task.ok() && task.value().state == TaskState::Running &&
        task.value().attempt == task_.attempt) {
      request(colleagues_.coordinator, *staged_, staged);
    } else {
      commitEnd(commit);
    }
  });
}

void TaskRunner::finish(Result<Record> record) {
  if (!record.ok()) {
    giveUp(fmt::format("while publishing: {}", record.error().what()));
    return;
  }
  const auto& task = record.value().tasks.at(0);
  if (task.state == TaskState::Failed) {
    log::info("Task [{}] failed: {}", task.id.value, task.error);
    stop();
    return;
  }
  IngestMeter::ofProcess().addLoaded(task);
  log::info("Task [{}] loaded {} into {}", task.id.value,
            counted(task.rows.processed + task.rows.processedWithError, "row"),
            counted(task.segmentsPublished, "segment"));
  insist(colleagues_.coordinator, AwaitQueryable{record.value().position},
         [this](const Result<Done>& /*switched*/) { stop(); });
}

}  // namespace henge
