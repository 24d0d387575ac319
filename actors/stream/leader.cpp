#include "actors/stream/leader.hpp"

#include "actors/full_catalog.hpp"
#include "actors/ingest_meter.hpp"
#include "actors/stream/topic_feed.hpp"
#include "ingest/stream/batch_halves.hpp"
#include "ingest/task/batch_rounds.hpp"

namespace henge {
namespace {

/// Hindered for this long, a draining peon ends even if its rows were not handed off. What it published is
/// safe, and the rest is still in Kafka or in the push log.
constexpr Millis kDrainPatience = 1min;
/// Enough for a historical to rejoin, and short enough for pushes to wait it out.
constexpr Millis kStuckPushesPatience = Millis(kPushPatience) / 2;
/// While historicals load the rows, and report no problem.
constexpr Millis kLoadingPatience = 30min;

}  // namespace

Leader::Leader(const PeonSetting& setting, Replica& replica, const StreamEntry& stream, bool hasFollowed)
    : setting_(setting),
      replica_(replica),
      epoch_(stream.epoch),
      listed_(stream.log ? stream.log->disks : Disks()),
      followers_(setting, stream.epoch, [this] { report(); }),
      publisher_(setting, replica, stream,
                 [this] {
                   advance();
                   report();
                 }),
      reporter_(setting, [this] { return composeReport(); }, std::bind_front(&Leader::obey, this)) {
  // Pushes that no listed disk has were never acknowledged, or have been given up.
  const bool isResumed = hasFollowed && replica.generations().fits(stream) &&
                         !(setting.log && listed_.empty() && holdsUnpublished());
  isResumed ? replica.addStarts(stream.offsets) : replica.restart(stream.generation, stream.offsets);
  makeFeed(stream, isResumed);
}

void Leader::makeFeed(const StreamEntry& stream, bool isResumed) {
  if (!setting_.log) {
    feed_ = std::make_unique<TopicFeed>(setting_, replica_, stream, isResumed, [this] { advance(); });
    return;
  }
  using enum PushFeed::Inheritance;
  const auto whereListed = isResumed ? InMemory : InLog;
  replica_.addStarts({{logPartitionOf(stream.key), Offset()}});
  auto pushes = std::make_unique<PushFeed>(
      setting_, replica_, listed_.empty() ? None : whereListed,
      PushFeed::Hooks{[this] { advance(); }, std::bind_front(&Leader::disownDamagedLog, this)});
  pushes_ = pushes.get();
  feed_ = std::move(pushes);
}

void Leader::start() {
  feed_->start();
  publisher_.publish();
  report();
}

void Leader::wantFollowers(const std::vector<PlacedPeon>& peons) {
  if (!drainingSince_) {
    followers_.want(peons);
    advance();
  }
}

void Leader::noteCoordinatorChanged() {
  // The time without a coordinator says nothing of whether the rows can be handed off.
  hinderedSince_ = setting_.peon.now();
  reporter_.reportAnew();
}

void Leader::push(MessageBatch events, const Reply<PushOutcome>& reply) {
  pushes_ != nullptr ? pushes_->offer(std::move(events), reply)
                     : reply(PushOutcome{PushOutcome::Verdict::Moved});
}

bool Leader::holdsUnpublished() const {
  return publisher_.firstUnpublished().hasRead();
}

Offset Leader::publishedPushes() const {
  return pushes_ != nullptr ? publisher_.firstUnpublished().from.at(logPartitionOf(setting_.order.stream))
                            : Offset();
}

Disks Leader::completeDisks() const {
  auto disks = followers_.holdingPushesFrom(publishedPushes());
  disks.insert(setting_.disk);
  return disks;
}

void Leader::advance() {
  if (!isStepping_) {
    beginNextStep();
  }
  indexer_.noteLeader(isStepping_);
}

void Leader::beginNextStep() {
  const bool isJoining = followers_.hasJoiners() && !isReplaying();
  if (isJoining && !replica_.open().hasRead()) {
    isStepping_ = true;
    followers_.join(replica_.open(), listed_, [this] { finishStep(); });
  } else if (isJoining || wanted_ != StreamAction::Continue ||
             releaseBelow_ > replica_.generations().held().front().number) {
    ++actions_;
    const auto wanted = std::exchange(wanted_, StreamAction::Continue);
    takeStep({.action = isJoining ? StreamAction::Seal : wanted}, replica_.open().tail);
  } else if (pushes_ != nullptr && pushes_->hasWaiting() && !isReplaying() &&
             !std::ranges::includes(completeDisks(), listed_)) {
    // Also a repeat is acknowledged, and the last leader may have logged its first try on this disk alone.
    list(completeDisks(), [this] { finishStep(); });
  } else if (!takeBatches()) {
    updateListing();
  } else if (pushes_ != nullptr && !isReplaying()) {
    list(completeDisks(), [this] { batches_.empty() ? finishStep() : ingest(); });
  } else {
    ingest();
  }
}

bool Leader::takeBatches() {
  // Kafka's are read again by the next peon.
  if (isPausing_ || replica_.isFull() || (drainingSince_ && pushes_ == nullptr)) {
    return false;
  }
  if (batches_.empty() && !deferred_.empty()) {
    batches_ = std::move(deferred_.back());
    deferred_.pop_back();
  } else if (batches_.empty()) {
    batches_ = feed_->take();
  }
  return !batches_.empty();
}

bool Leader::halveBatches() {
  auto second = takeSecondHalf(batches_);
  if (second.empty()) {
    return false;
  }
  deferred_.push_back(std::move(second));
  return true;
}

void Leader::ingest() {
  isStepping_ = true;
  const auto log = isReplaying() ? nullptr : setting_.log;
  setting_.peon.offload(
      setting_.services.runtime.drivers(),
      [spec = setting_.spec, context = setting_.ingestion(), tail = replica_.open().tail, batches = batches_,
       log]() mutable {
        auto parsed = ingestBatches(batches, tail, *spec, context.work);
        // Parsed first, so that the log holds no push that could not be replayed.
        if (log) {
          checkBadRows(reportOf(parsed), spec->tuning);
          if (const auto logged = attempt([&] { log->append(batches); }); !logged.ok()) {
            return Ingested{{}, {}, logged.error()};
          }
        }
        return Ingested{std::move(parsed), std::move(tail)};
      },
      [this, isLogged = log != nullptr](Result<Ingested> ingested) {
        finishIngest(std::move(ingested), isLogged);
      });
}

void Leader::failIngest(const Error& error, bool isLogged) {
  const bool lacksMemory = error.kind() == ErrorKind::ResourceLimit;
  if (lacksMemory) {
    wanted_ = std::max(wanted_, StreamAction::Persist);
  }
  if (feed_->takeBack(error)) {
    batches_.clear();
  } else if (lacksMemory && halveBatches()) {
    // What is read again comes in larger steps than it first did.
    return;
  } else {
    isPausing_ = true;
    setting_.peon.after(Actor::kRetryPause, [this] {
      isPausing_ = false;
      advance();
    });
  }
  // A push that is refused for what it holds is its sender's problem.
  if (!isLogged || isTransient(error)) {
    setting_.noteProblem(ingestProblem_, error);
  }
}

void Leader::finishIngest(Result<Ingested> ingested, bool isLogged) {
  if (!ingested.ok()) {
    failIngest(ingested.error(), isLogged);
    finishStep();
    return;
  }
  if (const auto& failure = ingested.value().logFailure) {
    setting_.noteProblem(ingestProblem_, *failure);
    feed_->takeBack(*failure);
    batches_.clear();
    finishStep();
    return;
  }
  ingestProblem_.reset();
  auto rows = reportOf(ingested.value().batches);
  rows.unparseable += replica_.open().hasRead() ? badRows_ : 0;
  const auto allowed = attempt([&] { checkBadRows(rows, setting_.spec->tuning); });
  if (pushes_ == nullptr && !allowed.ok()) {
    // Narrows it down to the message, so that those before it are taken.
    if (!halveBatches()) {
      setting_.noteProblem(haltedBy_, allowed.error());
      batches_.clear();
      deferred_.clear();
      feed_->close();
    }
    finishStep();
    return;
  }
  badRows_ = rows.unparseable + rows.processedWithError;
  auto batches = std::exchange(batches_, {});
  takeStep({std::move(ingested.value().batches), isLogged ? std::move(batches) : std::vector<MessageBatch>()},
           std::move(ingested.value().tail));
}

void Leader::takeStep(Step step, std::vector<Part> tail) {
  isStepping_ = true;
  step.releaseBelow = releaseBelow_;
  step.published = publishedPushes();
  const auto taken = std::make_shared<std::pair<Step, std::vector<Part>>>(std::move(step), std::move(tail));
  const auto show = [this, taken, wasReplaying = isReplaying()] {
    replica_.apply(taken->first, std::move(taken->second));
    feed_->noteQueryable(taken->first.batches);
    if (!wasReplaying) {
      counts_.add(taken->first.batches);
      for (const auto& batch : taken->first.batches) {
        IngestMeter::ofProcess().addStreamed(setting_.order.stream.datasource, batch.rows);
      }
    }
    publisher_.publish();
    finishStep();
  };
  followers_.replicate(taken->first, [this, show, hasPushes = !taken->first.pushes.empty()] {
    hasPushes ? list(completeDisks(), show) : show();
  });
}

void Leader::finishStep() {
  isStepping_ = false;
  report();
  advance();
}

void Leader::list(Disks disks, std::function<void()> then) {
  isStepping_ = true;
  if (disks == listed_) {
    then();
    return;
  }
  const auto& order = setting_.order;
  const auto copies = disks.empty() ? std::nullopt : std::optional(LogCopies{disks, order.supervisor});
  const auto timer = setting_.peon.after(kPushPatience, [this] {
    if (feed_->takeBack({ErrorKind::Unavailable, "No coordinator has recorded the push's log in time"})) {
      batches_.clear();
    }
  });
  const auto goOn = [this, timer, then = std::move(then)] {
    setting_.peon.cancel(timer);
    then();
  };
  const auto whenFull = [this](const Error& full) {
    setting_.noteProblem(listingProblem_, full);
    if (pushes_ != nullptr) {
      // Pushes that are still among the batches are not in the log.
      pushes_->refuseAll({ErrorKind::ResourceLimit, full.what()}, !std::exchange(batches_, {}).empty());
    }
  };
  const auto committed = [this, disks = std::move(disks), goOn](Result<Record> record) {
    listingProblem_.reset();
    if (!record.ok()) {
      setting_.end(record.error().what());
    } else if (std::exchange(listed_, disks).empty()) {
      // A coordinator that has yet to hear of the log would have queries go on without it if this peon is
      // lost.
      setting_.peon.insist(setting_.colleagues.coordinator, AwaitQueryable{record.value().position},
                           [goOn](const Result<Done>& /*heard*/) { goOn(); });
    } else {
      goOn();
    }
  };
  insistOnCommit(setting_.peon, setting_.colleagues.metadata,
                 setting_.services.commitOf(ListLogCopies{order.stream, epoch_, copies}), whenFull,
                 committed);
}

/// A disk that is away stays listed until there is a push that it lacks.
void Leader::updateListing() {
  if (listed_.empty() || isReplaying()) {
    return;
  }
  auto disks = completeDisks();
  disks.insert(listed_.begin(), listed_.end());
  if (!holdsUnpublished()) {
    disks.clear();
  }
  if (disks != listed_) {
    list(std::move(disks), [this] { finishStep(); });
  }
}

/// Under its new name no worker has the disk, so another copy leads, or the supervisor says what is missing.
void Leader::disownDamagedLog(const Path& file) {
  auto disks = listed_;
  disks.erase(setting_.disk);
  disks.insert({fmt::format("{} (damaged) at {}", setting_.disk.value, file.string())});
  log::error("Supervisor [{}]: the push log [{}] is damaged", setting_.name(), file.string());
  list(std::move(disks), [this] { setting_.end("its push log is damaged"); });
}

ReportStream Leader::composeReport() {
  const auto& open = replica_.open();
  const auto now = setting_.peon.now();
  const auto unpublished = publisher_.firstUnpublished().number;
  const auto firstHeld = replica_.generations().held().front().number;
  const auto inTail = totalsOf(open.tail).rows;
  actionsReported_ = actions_;
  return {.stream = setting_.order.stream,
          .epoch = epoch_,
          .peon = setting_.peon.self<LeaderProtocol>(),
          .revision = setting_.order.supervisor.revision,
          .firstHeldGeneration = firstHeld,
          .open = {.number = open.number,
                   .rows = totalsOf(open.frozen).rows + inTail,
                   .rowsInMemory = inTail,
                   .hasRead = open.hasRead(),
                   .age = now - open.began,
                   .sincePersist = now - replica_.lastFrozen(),
                   .unpublished = open.number - unpublished,
                   .logBytes = open.logBytes},
          .limits = setting_.spec->limits,
          .draining = drainingSince_.has_value(),
          .catchingUp = feed_->isCatchingUp(),
          .hasStandby = !followers_.holdingRowsFrom(unpublished).empty(),
          .isSpent = drainingSince_ && firstHeld == open.number && !open.hasRead() && !isStepping_ &&
                     listed_.empty()};
}

Millis Leader::patienceFor(const StreamDirective& directive) const {
  if (!drainingSince_ || publisher_.isMakingHeadway() || isReplaying()) {
    return Millis::max();
  }
  if (holdsUnpublished() || !listed_.empty()) {
    return kDrainPatience;
  }
  if (!directive.handoffProblem) {
    return kLoadingPatience;
  }
  // The next peon takes no pushes until this one ends.
  return pushes_ != nullptr ? kStuckPushesPatience : kDrainPatience;
}

bool Leader::isDrainStuck(const StreamDirective& directive) {
  const auto now = setting_.peon.now();
  if (const auto patience = patienceFor(directive); std::exchange(patience_, patience) != patience) {
    hinderedSince_ = now;
  }
  return std::chrono::floor<Millis>(now - hinderedSince_) > patience_;
}

void Leader::obey(const ReportStream& report, const StreamDirective& directive) {
  const auto endWithoutHeir = [&](const char* reason) {
    if (!std::exchange(isEnding_, true)) {
      counts_.flush();
      setting_.peon.request(
          setting_.overlord, GroupDrained{report.stream, setting_.peon.self<StreamPeonProtocol>()},
          [this, reason](const Result<Done>& /*heard*/) { setting_.end(reason); }, 5s);
    }
  };
  if (report.isSpent) {
    endWithoutHeir("its supervisor has changed or ended");
    return;
  }
  const auto now = setting_.peon.now();
  if (directive.drain && !drainingSince_) {
    drainingSince_ = now;
    followers_.want({});
    feed_->close();
  }
  if (isDrainStuck(directive)) {
    // An heir would read Kafka again under this spec, and keep the next one waiting.
    const auto* reason = "its supervisor has changed or ended, and its rows cannot be handed off";
    pushes_ == nullptr ? endWithoutHeir(reason) : setting_.end(reason);
    return;
  }
  handoffProblem_ = directive.handoffProblem;
  releaseBelow_ =
      std::max(releaseBelow_, std::min(directive.releaseBelow, publisher_.firstUnpublished().number));
  if (actionsReported_ == actions_ && report.open.number == replica_.open().number) {
    wanted_ = std::max(wanted_, directive.action);
  }
  if (pushes_ != nullptr && directive.isInView) {
    pushes_->noteBrokersKnowLeader();
  }
  advance();
}

StreamProgress Leader::progress() const {
  const auto firstRead = std::max(releaseBelow_, replica_.generations().held().front().number);
  StreamProgress progress{.standbys = followers_.holdingRowsFrom(firstRead, listed_),
                          .isDraining = drainingSince_.has_value()};
  replica_.describe(progress);
  feed_->describe(progress);
  publisher_.describe(progress);
  for (const auto& problem : {haltedBy_, ingestProblem_, listingProblem_, handoffProblem_}) {
    if (problem) {
      progress.problems.push_back(*problem);
    }
  }
  return progress;
}

}  // namespace henge
