#include "actors/coordinator/placer.hpp"

#include "base/log.hpp"
#include "storage/placement/problems.hpp"

namespace henge {
namespace {

/// Just after a start the directory is incomplete, and historicals that have the segments may be about to
/// join it.
constexpr Millis kRejoinGrace = 2s;

}  // namespace

void Placer::start() {
  actor_.after(services_.segmentLifetime, [this] {
    takesRosters_ = false;
    const auto& historicals = assignments_.historicals();
    for (NodeNumber node = 0; node < historicals.all().size(); ++node) {
      if (historicals[node].state.presence == Presence::Unheard) {
        giveUp(node);
      }
    }
    proceed();
  });
  runUpkeep();
}

void Placer::runUpkeep() {
  actor_.after(services_.upkeepPeriod, [this] { runUpkeep(); });
  reviewAll();
}

void Placer::reviewAll() {
  wantsWholeRound_ = true;
  proceed();
}

void Placer::balance(const Reply<bool>& reply) {
  if (config_.isPaused) {
    fail(ErrorKind::Conflict, "Nothing moves while the coordinator's configuration has pauseCoordination");
  }
  if (!hasHeardAll_ || isRejoining_) {
    reply(false);
    return;
  }
  balancing_.push_back(reply);
  reviewAll();
}

void Placer::beginWithCatalog() {
  actor_.after(kRejoinGrace, [this] {
    isRejoining_ = false;
    reviewAll();
  });
  actor_.after(kReportPatience, [this] {
    hasHeardAll_ = true;
    keepsStrays_ = false;
    proceed();
  });
}

void Placer::catalogChanged() {
  if (!std::exchange(hasCatalog_, true)) {
    beginWithCatalog();
  }
  assignments_.follow(catalog_.segments, viewVersion_);
  if (settings_ != catalog_.settings) {
    settings_ = catalog_.settings;
    config_ = coordinatorConfigIn(settings_);
    assignments_.historicals().setDraining(config_.drainingNodes);
    wantsWholeRound_ = true;
  }
  proceed();
}

void Placer::directoryChanged(const Directory& directory) {
  auto& listed = listed_.emplace();
  for (const auto& node : directory.nodes) {
    if (node.historical) {
      listed.push_back(node.historical);
    }
  }
  proceed();
}

Assignment Placer::sync(const SyncSegments& report) {
  auto& historicals = assignments_.historicals();
  const auto node = report.isWhole ? admit(report) : historicals.findInContact(report.historical);
  if (!node) {
    return {.wantsWholeReport = true};
  }
  assignments_.note(*node, report);
  auto assignment = historicals.takeOrders(*node);
  proceed();
  if (report.isWhole || !report.files.empty()) {
    changed_();
  }
  return assignment;
}

NodeNumber Placer::admit(const SyncSegments& report) {
  auto& historicals = assignments_.historicals();
  const bool isWatched = historicals.findInContact(report.historical).has_value();
  const auto node = historicals.admit(report);
  if (!isWatched) {
    actor_.watch(report.historical, [this, node] { lose(node); });
  }
  if (const auto lifetime = lifetimes_.extract(node)) {
    log::info("Historical [{}] is back in time", report.label.address);
    actor_.cancel(lifetime.mapped());
  }
  if (takesRosters_) {
    historicals.expect(report.roster);
  }
  for (const auto replaced : historicals.replaced()) {
    giveUp(replaced);
  }
  wantsWholeRound_ = true;
  return node;
}

void Placer::lose(NodeNumber node) {
  log::warning("Historical [{}] is lost, and has {} s to return", assignments_.historicals()[node].address,
               services_.segmentLifetime / 1s);
  assignments_.lose(node);
  lifetimes_[node] = actor_.after(services_.segmentLifetime, [this, node] {
    giveUp(node);
    proceed();
  });
  reviewAll();
  changed_();
}

void Placer::giveUp(NodeNumber node) {
  log::warning("Historical [{}] has not returned with its disk, so its segments go to others",
               assignments_.historicals()[node].address);
  if (const auto lifetime = lifetimes_.extract(node)) {
    actor_.cancel(lifetime.mapped());
  }
  assignments_.giveUp(node);
  wantsWholeRound_ = true;
}

void Placer::stage(const std::vector<SegmentEntry>& segments) {
  for (const auto& segment : segments) {
    assignments_.stage(segment);
  }
  proceed();
}

void Placer::unstage(const std::vector<SegmentId>& segments) {
  for (const auto& id : segments) {
    assignments_.unstage(id);
  }
  assignments_.adopt(adoptedVersion_);
  proceed();
}

void Placer::setViewVersions(std::uint64_t latest, std::uint64_t adopted) {
  viewVersion_ = latest;
  if (std::exchange(adoptedVersion_, adopted) != adopted) {
    assignments_.adopt(adopted);
    proceed();
  }
}

void Placer::proceed() {
  auto& historicals = assignments_.historicals();
  const auto hasReported = [&](const auto& historical) {
    return historicals.findInContact(historical).has_value();
  };
  hasHeardAll_ = hasHeardAll_ || (hasCatalog_ && listed_ && std::ranges::all_of(*listed_, hasReported));
  // A broker may still read a stray from an earlier coordinator's view, and a task may have staged it there.
  if (!keepsStrays_ && adoptedVersion_ != 0 && assignments_.hasStrays()) {
    std::set<std::string> attempts;
    for (const auto& [id, task] : catalog_.tasks) {
      attempts.insert(folderOf(task.attempt) + "/");
    }
    assignments_.dropStrays(attempts);
  }
  for (const auto& historical : historicals.takeThoseWithNews()) {
    actor_.notify(historical, AssignmentChanged{});
  }
  if (hasHeardAll_ && !isPlanning_ && !config_.isPaused && (wantsWholeRound_ || assignments_.hasChanges())) {
    plan();
  }
}

void Placer::logNewProblems(const ClusterSnapshot& cluster) {
  std::vector<std::string> addresses;
  std::ranges::transform(assignments_.historicals().all(), std::back_inserter(addresses),
                         &Historicals::Entry::address);
  const auto known = std::exchange(problems_, placementProblems(cluster, addresses, config_.drainingNodes));
  for (const auto& problem : problems_) {
    if (!known.contains(problem)) {
      log::warning("{}", problem);
    }
  }
}

void Placer::plan() {
  auto question =
      assignments_.takeQuestion(replications(), std::exchange(wantsWholeRound_, false), isRejoining_);
  question.cluster.limits = config_.limitsFor(catalog_.segments.size());
  if (question.cluster.isWhole) {
    logNewProblems(question.cluster);
  }
  const auto answerAll = [this, replies = std::exchange(balancing_, {})] {
    for (const auto& reply : replies) {
      reply(assignments_.queues().empty());
    }
  };
  if (question.segments.empty()) {
    answerAll();
    return;
  }
  isPlanning_ = true;
  PlaceSegments message{std::exchange(question.cluster, {})};
  auto planned = [this, answerAll,
                  asked = std::make_shared<const Assignments::Question>(std::move(question))](
                     Result<PlacementPlan> answer) {
    if (!answer.ok()) {
      log::warning("The balancer gave no plan: {}", answer.error().what());
      actor_.after(Actor::kRetryPause, [this] {
        isPlanning_ = false;
        reviewAll();
      });
      return;
    }
    isPlanning_ = false;
    assignments_.apply(answer.value(), *asked, viewVersion_);
    answerAll();
    proceed();
    changed_();
  };
  actor_.request(balancer_, std::move(message), std::move(planned));
}

}  // namespace henge
