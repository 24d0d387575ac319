#include "actors/coordinator/coordinator.hpp"

namespace henge {
namespace {

/// After this, queries on a Kafka stream go on without the rows of a leader that no follower has replaced.
constexpr Millis kStandbyPatience = 30s;
/// A broker that is cut off may notice a little later than the coordinator, and until then does not say that
/// its answers are stale.
constexpr Millis kLostBrokerGrace = 3s;
/// A view takes time in proportion to its segments, so the news of loads waits a millisecond for so many.
constexpr std::size_t kSegmentsPerPauseMilli = 200;

std::vector<SegmentId> idsOf(const std::vector<SegmentEntry>& segments) {
  std::vector<SegmentId> ids;
  ids.reserve(segments.size());
  for (const auto& segment : segments) {
    ids.push_back(segment.file.id);
  }
  return ids;
}

}  // namespace

void Coordinator::start() {
  follower_.follow(metadata_);
  placer_.start();
}

void Coordinator::beginWithCatalog() {
  viewVersion_ = firstVersion_;
  awaitReports();
  handoffs_.expectStandbys(catalog());
  after(kStandbyPatience, [this] {
    if (handoffs_.stopExpectingStandbys()) {
      viewChanged();
    }
  });
}

void Coordinator::catalogChanged() {
  if (viewVersion_ == 0) {
    beginWithCatalog();
  }
  placer_.catalogChanged();
  endStagings();
  schemas_ = schemasOf(catalog());
  viewChanged();
  callPeonsWithNews();
}

void Coordinator::endStagings() {
  std::vector<SegmentId> ended;
  std::erase_if(staged_, [&](const auto& staged) {
    const bool hasEnded = !catalog().tasks.contains(staged.first);
    if (hasEnded) {
      ended.insert(ended.end(), staged.second.begin(), staged.second.end());
    }
    return hasEnded;
  });
  for (auto& [number, ids] : stagedForAWhile_) {
    const auto published =
        std::ranges::partition(ids, [&](const SegmentId& id) { return !catalog().segments.contains(id); });
    ended.insert(ended.end(), published.begin(), published.end());
    ids.erase(published.begin(), published.end());
  }
  placer_.unstage(ended);
}

void Coordinator::callPeonsWithNews() {
  for (const auto& peon : handoffs_.peonsWithNews(catalog())) {
    notify(peon, ReportAgain{});
  }
}

void Coordinator::placementChanged() {
  const auto tell = [this] {
    isPlacementNewsDue_ = false;
    placer_.takeViewNews() ? viewChanged() : checkWaiters();
    checkIfInformed();
  };
  const Millis pause(catalog().segments.size() / kSegmentsPerPauseMilli);
  if (pause == 0ms) {
    tell();
  } else if (!std::exchange(isPlacementNewsDue_, true)) {
    after(pause, tell);
  }
}

void Coordinator::viewChanged() {
  if (viewVersion_ != 0) {
    placer_.takeViewNews();
    handoffs_.advance(catalog(), assignments(), ++viewVersion_);
    viewPolls_.answerAll();
    brokersChanged();
    checkIfInformed();
  }
}

void Coordinator::awaitReports() {
  isInformed_ = false;
  reportTimer_ = after(kReportPatience, [this] { stopAwaitingReports(); });
}

void Coordinator::stopAwaitingReports() {
  cancel(reportTimer_);
  isInformed_ = true;
  earlyPolls_.answerAll();
  checkWaiters();
}

void Coordinator::checkIfInformed() {
  const auto isServed = [&](const auto& segment) { return assignments().isServed(segment.first); };
  if (!isInformed_ && placer_.hasHeardAll() && handoffs_.hasHeardAll(catalog()) &&
      std::ranges::all_of(catalog().segments, isServed)) {
    stopAwaitingReports();
  }
}

void Coordinator::brokersChanged() {
  placer_.setViewVersions(viewVersion_, adoptedVersion());
  checkWaiters();
}

void Coordinator::on(const DirectoryChanged& message) {
  hasDirectory_ = true;
  for (const auto& node : message.directory.nodes) {
    if (node.broker) {
      noteBroker(node.broker);
    }
  }
  brokersChanged();
  placer_.directoryChanged(message.directory);
  checkIfInformed();
}

void Coordinator::noteBroker(const Ref<BrokerProtocol>& broker) {
  const auto lost = lostBrokers_.extract(broker.address);
  if (lost) {
    cancel(lost.mapped());
  }
  if (brokerVersions_.try_emplace(broker.address, 0).second || lost) {
    watch(broker, [this, broker] {
      lostBrokers_[broker.address] = after(kLostBrokerGrace, [this, broker] {
        lostBrokers_.erase(broker.address);
        brokerVersions_.erase(broker.address);
        brokersChanged();
      });
    });
  }
}

void Coordinator::on(const SyncView& message, const Reply<std::optional<ClusterView>>& reply) {
  const bool isOwn = message.knownVersion >= firstVersion_ && message.knownVersion <= viewVersion_;
  const auto known = isOwn ? message.knownVersion : 0;
  noteBroker(message.broker);
  brokerVersions_[message.broker.address] = known;
  const auto answer = [this, known, tables = message.knownLookupTables, reply] {
    auto view =
        known == viewVersion_ ? std::nullopt : std::optional(handoffs_.view(catalog(), assignments()));
    if (view) {
      view->version = viewVersion_;
      view->lookups = withoutTables(catalog().lookups, tables);
      for (const auto& [name, schema] : schemas_) {
        view->datasources[name].columns = schema;
      }
    }
    reply(std::move(view));
  };
  if (message.hasView && !isOwn) {
    // If it was this node that was cut off, the others are only now returning too.
    if (isInformed_) {
      awaitReports();
    }
    earlyPolls_.hold(answer);
    checkIfInformed();
  } else {
    known == viewVersion_ ? viewPolls_.hold(answer) : answer();
  }
  brokersChanged();
}

std::uint64_t Coordinator::adoptedVersion() const {
  auto adopted = hasDirectory_ ? viewVersion_ : 0;
  for (const auto& [broker, version] : brokerVersions_) {
    adopted = std::min(adopted, version);
  }
  return adopted;
}

void Coordinator::watchPeon(const StreamKey& key, const Ref<LeaderProtocol>& peon) {
  cancel(standbyTimers_[key]);
  watch(peon, [this, key, peon] {
    if (handoffs_.notePeonLost(key, peon)) {
      standbyTimers_[key] = after(kStandbyPatience, [this, key] {
        handoffs_.forget(key);
        viewChanged();
      });
    }
    viewChanged();
  });
}

StreamDirective Coordinator::on(ReportStream message) {
  const auto key = message.stream;
  const auto peon = message.peon;
  const auto firstHeld = message.firstHeldGeneration;
  const auto firstUnpublished = message.open.number - message.open.unpublished;
  const bool wasCatchingUp = handoffs_.isCatchingUp(key, catalog());
  const bool hadStandby = handoffs_.hasStandby(key);
  const bool isNew = handoffs_.update(std::move(message), catalog());
  if (isNew) {
    watchPeon(key, peon);
  }
  if (isNew || wasCatchingUp != handoffs_.isCatchingUp(key, catalog()) ||
      hadStandby != handoffs_.hasStandby(key)) {
    viewChanged();
  }
  checkWaiters();
  auto directive = handoffs_.direct(key, catalog(), adoptedVersion());
  // Rows may wait for a historical unremarked, unless a changed supervisor waits for them.
  if (directive.drain && isInformed_ && assignments().historicals().countInContact() == 0 &&
      std::max(firstHeld, directive.releaseBelow) < firstUnpublished) {
    directive.handoffProblem = "No historical is in contact to take over the published rows";
  }
  return directive;
}

void Coordinator::on(const FlushStreams& message, Reply<Done> reply) {
  // A new peon must first have again what the one before it showed, or those rows would outlast a replace.
  const auto isFlushed = [this, datasource = message.datasource, isAsked = false]() mutable {
    const auto isCatchingUp = [&](const auto& stream) {
      return stream.first.datasource == datasource && handoffs_.isCatchingUp(stream.first, catalog());
    };
    if (!isInformed_ || std::ranges::any_of(catalog().streams, isCatchingUp)) {
      isAsked = false;
      return false;
    }
    if (!std::exchange(isAsked, true)) {
      handoffs_.beginFlush(datasource);
      callPeonsWithNews();
    }
    return handoffs_.isFlushed(datasource);
  };
  await(isFlushed, std::move(reply));
}

void Coordinator::stageForAWhile(const std::vector<SegmentEntry>& segments) {
  const auto number = ++lastStaging_;
  stagedForAWhile_.emplace(number, idsOf(segments));
  placer_.stage(segments);
  after(2 * kRequestTimeout, [this, number] { placer_.unstage(stagedForAWhile_.extract(number).mapped()); });
}

void Coordinator::on(const StageSegments& message, Reply<Done> reply) {
  const auto task = catalog().tasks.find(message.task);
  Generations hidden;
  if (message.task.value.empty()) {
    stageForAWhile(message.segments);
  } else if (task != catalog().tasks.end() && task->second.attempt == message.attempt) {
    placer_.stage(message.segments);
    placer_.unstage(std::exchange(staged_[message.task], idsOf(message.segments)));
    hidden = generationsHiddenBy(task->second, catalog());
  } else {
    fail(ErrorKind::Unavailable, "The coordinator does not know task [{}] to be running", message.task.value);
  }
  const auto isLoaded = [this](const SegmentId& id) {
    if (const auto obstacle = assignments().obstacleTo(id)) {
      throw Error(*obstacle);
    }
    return assignments().isServed(id);
  };
  await(
      [this, ids = idsOf(message.segments), isLoaded, hidden] {
        return std::ranges::count_if(ids, isLoaded) == std::ssize(ids) && (hidden.empty() || isInformed_) &&
               handoffs_.areReleased(hidden, catalog());
      },
      std::move(reply));
}

void Coordinator::on(AwaitQueryable message, Reply<Done> reply) {
  await(
      [this, message, firstView = std::uint64_t{0}]() mutable {
        if (firstView == 0 && catalog().position >= message.position) {
          firstView = viewVersion_;
        }
        return firstView != 0 && adoptedVersion() >= firstView;
      },
      std::move(reply));
}

SegmentList Coordinator::on(ListSegments /*message*/) const {
  if (!follower_.isLoaded()) {
    fail(ErrorKind::Unavailable, "The coordinator has yet to read the catalog");
  }
  auto list = handoffs_.list(catalog(), assignments());
  auto replications = placer_.replications();
  for (auto& segment : list.published) {
    segment.replication = replications.numberFor(segment.datasource, segment.interval);
  }
  list.replications = replications.all();
  list.queues = assignments().queues();
  return list;
}

void Coordinator::await(std::function<bool()> isMet, Reply<Done> reply) {
  waiters_.push_back({std::move(isMet), std::move(reply), now() + kRequestTimeout});
  checkWaiters();
}

void Coordinator::checkWaiters() {
  waiters_.remove_if([&](const Waiter& waiter) {
    auto met = attempt(std::ref(waiter.isMet));
    if (!met.ok() || met.value()) {
      waiter.reply(met.ok() ? Result(Done{}) : met.error());
      return true;
    }
    return now() > waiter.expires;
  });
}

Status Coordinator::status() const {
  const auto loaded = std::ranges::count_if(
      catalog().segments, [&](const auto& segment) { return assignments().isServed(segment.first); });
  return {{"position", std::to_string(catalog().position.value)},
          {"segments", std::to_string(catalog().segments.size())},
          {"segmentsLoaded", std::to_string(loaded)},
          {"historicals", std::to_string(assignments().historicals().countInContact())},
          {"brokers", std::to_string(brokerVersions_.size())},
          {"streams", std::to_string(handoffs_.size())}};
}

}  // namespace henge
