#include "actors/coordinator/coordinator.hpp"

namespace henge {
namespace {

constexpr Millis kRejoinGrace = 2s;
/// After this, queries on a Kafka stream go on without the rows of a leader that no follower has replaced.
constexpr Millis kStandbyPatience = 15s;

}  // namespace

void Coordinator::start() {
  follower_.follow(metadata_);
}

void Coordinator::catalogChanged() {
  if (viewVersion_ == 0) {
    for (const auto& [id, segment] : catalog().segments) {
      waitingForTheirCopy_.insert(id);
    }
    after(kRejoinGrace, [this] {
      waitingForTheirCopy_.clear();
      placeSegments();
    });
  }
  for (const auto& [id, file] : assignments_.wanted()) {
    if (catalog().segments.contains(id)) {
      retiring_.erase(id);
    } else {
      retiring_.try_emplace(id, file, viewVersion_);
    }
  }
  std::erase_if(staged_, [&](const auto& staged) { return !catalog().tasks.contains(staged.first); });
  for (auto& [number, files] : stagedForAWhile_) {
    std::erase_if(files, [&](const SegmentFile& file) { return catalog().segments.contains(file.id); });
  }
  schemas_ = schemasOf(catalog());
  wantedChanged();
  viewChanged();
  callPeonsWithNews();
}

void Coordinator::callPeonsWithNews() {
  for (const auto& peon : handoffs_.peonsWithNews(catalog())) {
    notify(peon, ReportAgain{});
  }
}

void Coordinator::wantedChanged() {
  Assignments::Files files;
  for (const auto& [id, segment] : catalog().segments) {
    files.emplace_hint(files.end(), id, segment.file);
  }
  const auto addAll = [&](const auto& stagings) {
    for (const auto& [key, staged] : stagings) {
      for (const auto& file : staged) {
        files.emplace(file.id, file);
      }
    }
  };
  addAll(staged_);
  addAll(stagedForAWhile_);
  for (const auto& [id, retiring] : retiring_) {
    files.emplace(id, retiring.first);
  }
  assignments_.want(std::move(files));
  placeSegments();
}

void Coordinator::brokersChanged() {
  const auto adopted = adoptedVersion();
  if (std::erase_if(retiring_, [&](const auto& retiring) { return retiring.second.second < adopted; }) > 0) {
    wantedChanged();
  }
  checkWaiters();
}

void Coordinator::notifyHistoricals() {
  for (const auto& historical : assignments_.takeChangedServers()) {
    notify(historical, AssignmentChanged{});
  }
}

void Coordinator::placeSegments() {
  notifyHistoricals();
  placeAgain_ = placing_;
  const auto problem = placing_ ? PlaceSegments() : assignments_.unplaced(waitingForTheirCopy_);
  if (problem.segments.empty()) {
    return;
  }
  placing_ = true;
  insist(balancer_, problem, [this, asked = problem.segments](Result<Placements> placements) {
    assignments_.place(asked, placements.value());
    notifyHistoricals();
    placing_ = false;
    if (placeAgain_) {
      placeSegments();
    }
    viewChanged();
  });
}

Assignment Coordinator::on(SyncSegments message) {
  const auto node = message.node;
  const auto historical = message.historical;
  const auto change = assignments_.update(std::move(message));
  if (change == Assignments::Change::NewServer) {
    watch(historical, [this, node] {
      assignments_.removeServer(node);
      placeSegments();
      viewChanged();
    });
    placeSegments();
  }
  if (change != Assignments::Change::None) {
    viewChanged();
  }
  auto assignment = assignments_.assignmentOf(node);
  assignment.settled = assignment.settled && follower_.isLoaded();
  return assignment;
}

void Coordinator::viewChanged() {
  if (follower_.isLoaded()) {
    handoffs_.advance(catalog(), assignments_, ++viewVersion_);
    viewPolls_.answerAll();
    brokersChanged();
  }
}

void Coordinator::on(const SyncView& message, const Reply<std::optional<ClusterView>>& reply) {
  if (brokerVersions_.insert_or_assign(message.broker.address, message.knownVersion).second) {
    watch(message.broker, [this, broker = message.broker] {
      brokerVersions_.erase(broker.address);
      brokersChanged();
    });
  }
  const auto answer = [this, message, reply] {
    auto view = message.knownVersion == viewVersion_ ? std::nullopt
                                                     : std::optional(handoffs_.view(catalog(), assignments_));
    if (view) {
      view->version = viewVersion_;
      view->lookups = withoutTables(catalog().lookups, message.knownLookupTables);
      for (const auto& [name, schema] : schemas_) {
        view->datasources[name].columns = schema;
      }
    }
    reply(std::move(view));
  };
  message.knownVersion == viewVersion_ ? viewPolls_.hold(answer) : answer();
  brokersChanged();
}

std::uint64_t Coordinator::adoptedVersion() const {
  auto adopted = viewVersion_;
  for (const auto& [broker, version] : brokerVersions_) {
    adopted = std::min(adopted, version);
  }
  return adopted;
}

StreamDirective Coordinator::on(ReportStream message) {
  const auto key = message.stream;
  const auto peon = message.peon;
  const auto firstHeld = message.firstHeldGeneration;
  const auto firstUnpublished = message.open.number - message.open.unpublished;
  const bool wasCatchingUp = handoffs_.isCatchingUp(key, catalog());
  const bool isNew = handoffs_.update(std::move(message), catalog());
  if (isNew) {
    watch(peon, [this, key, peon] {
      handoffs_.notePeonLost(key, peon);
      viewChanged();
      after(kStandbyPatience, [this, key, peon] {
        if (handoffs_.forget(key, peon)) {
          viewChanged();
        }
      });
    });
  }
  if (isNew || wasCatchingUp != handoffs_.isCatchingUp(key, catalog())) {
    viewChanged();
  }
  checkWaiters();
  auto directive = handoffs_.direct(key, catalog(), adoptedVersion());
  // Rows may wait for a historical unremarked, unless a changed supervisor waits for them.
  if (directive.drain && assignments_.serverCount() == 0 &&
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
    if (!follower_.isLoaded() || std::ranges::any_of(catalog().streams, isCatchingUp)) {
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

void Coordinator::stageForAWhile(const std::vector<SegmentFile>& files) {
  const auto number = ++lastStaging_;
  stagedForAWhile_.emplace(number, files);
  after(2 * kRequestTimeout, [this, number] {
    stagedForAWhile_.erase(number);
    wantedChanged();
  });
}

void Coordinator::on(StageSegments message, Reply<Done> reply) {
  const auto task = catalog().tasks.find(message.task);
  Generations hidden;
  if (message.task.value.empty()) {
    stageForAWhile(message.segments);
  } else if (task != catalog().tasks.end() && task->second.attempt == message.attempt) {
    staged_[message.task] = message.segments;
    hidden = generationsHiddenBy(task->second, catalog());
  } else {
    fail(ErrorKind::Unavailable, "The coordinator does not know task [{}] to be running", message.task.value);
  }
  wantedChanged();
  const auto isLoaded = [this](const SegmentFile& file) {
    if (const auto obstacle = assignments_.obstacleTo(file.id)) {
      throw Error(*obstacle);
    }
    return bool(assignments_.serverOf(file.id));
  };
  await(
      [this, files = std::move(message.segments), isLoaded, hidden] {
        return std::ranges::count_if(files, isLoaded) == std::ssize(files) &&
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
  return handoffs_.list(catalog(), assignments_);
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
      catalog().segments, [&](const auto& segment) { return bool(assignments_.serverOf(segment.first)); });
  return {{"position", std::to_string(catalog().position.value)},
          {"segments", std::to_string(catalog().segments.size())},
          {"segmentsLoaded", std::to_string(loaded)},
          {"historicals", std::to_string(assignments_.serverCount())},
          {"brokers", std::to_string(brokerVersions_.size())},
          {"streams", std::to_string(handoffs_.size())}};
}

}  // namespace henge
