#include "actors/broker/broker.hpp"

namespace henge {
namespace {

/// How long a query waits for a gap to close, such as a segment on its way to another server.
constexpr Millis kGapPatience = 5s;
constexpr Millis kReplanPause = 20ms;

}  // namespace

void Broker::on(const DirectoryChanged& message) {
  if (const auto coordinator = message.directory.find(&NodeInfo::coordinator); coordinator != coordinator_) {
    coordinator_ = coordinator;
    syncView(coordinator, 0);
  }
}

void Broker::syncView(const Ref<CoordinatorProtocol>& coordinator, std::uint64_t knownVersion) {
  const auto known = view_ ? view_->lookups : Lookups();
  const auto answered = [this, coordinator, knownVersion, known](Result<std::optional<ClusterView>> newer) {
    if (coordinator != coordinator_) {
      return;
    }
    inContact_ = newer.ok();
    if (!newer.ok()) {
      after(kRetryPause, [this, coordinator, knownVersion] { syncView(coordinator, knownVersion); });
    } else if (auto& view = newer.value()) {
      restoreTables(view->lookups, known);
      view_ = std::move(view);
      syncView(coordinator, view_->version);
    } else {
      syncView(coordinator, knownVersion);
    }
  };
  request(coordinator, SyncView{self<BrokerProtocol>(), knownVersion, digestsOf(known)}, answered,
          kLongPoll + 5s);
}

const ClusterView& Broker::view() const {
  if (!view_) {
    fail(ErrorKind::Unavailable, "The broker has not yet heard from the coordinator");
  }
  return *view_;
}

void Broker::on(CheckReady /*message*/) const {
  for (const auto& [name, datasource] : view().datasources) {
    for (const auto& segment : datasource.segments) {
      if (!segment.server) {
        throw Error(ErrorKind::Unavailable, segment.problem);
      }
    }
  }
  if (const auto& behind = view().catchingUp; !behind.empty()) {
    fail(ErrorKind::Unavailable, "Supervisor [{}] has yet to read its unpublished rows from Kafka again",
         behind.front().value);
  }
}

void Broker::on(OpenQuery message, Reply<OpenedQuery> reply) {
  openFragments(std::make_shared<Opening>(Opening{std::move(message), std::move(reply), now()}));
}

Millis Broker::timeLeft(const Opening& opening) const {
  return opening.query.lease.timeout - (now() - opening.began);
}

void Broker::openFragments(const OpeningPtr& opening) {
  auto planned = attempt([&] { return scatter(opening->query.plan, view()); });
  opening->failure = planned.ok() ? std::nullopt : std::optional(planned.error());
  opening->work = planned.ok() ? std::move(planned.value()) : Scatter();
  opening->stale = !inContact_;
  auto& targets = opening->work.targets;
  opening->fragments.assign(targets.size(), {});
  opening->unanswered = targets.size();
  if (targets.empty()) {
    finishOpening(opening);
  }
  for (std::size_t at = 0; at < targets.size(); ++at) {
    const auto answered = [this, opening, at](Result<RemoteCursor> cursor) {
      const auto& target = opening->work.targets[at];
      if (cursor.ok()) {
        opening->fragments[at] = {cursor.value(), target.holds, target.exchange};
      } else {
        opening->failure = Error(cursor.error().kind(),
                                 fmt::format("Cannot read {}: {}", target.holds, cursor.error().what()));
      }
      if (--opening->unanswered == 0) {
        finishOpening(opening);
      }
    };
    auto& lease = targets[at].fragment.lease;
    lease = {self(), timeLeft(*opening), opening->query.lease.options, std::move(lease.lookups)};
    request(targets[at].server, std::move(targets[at].fragment), answered,
            std::min<Millis>(timeLeft(*opening), kRequestTimeout));
  }
}

void Broker::finishOpening(const OpeningPtr& opening) {
  if (!opening->failure) {
    auto lease = opening->query.lease;
    lease.timeout = timeLeft(*opening);
    lease.lookups = std::move(opening->work.lookups);
    const auto cursor = cursors().open(std::move(opening->work.remainder), lease, {}, opening->fragments);
    opening->reply(OpenedQuery{cursor, std::move(opening->work.origins), opening->stale});
    return;
  }
  for (const auto& fragment : opening->fragments) {
    notify(fragment.cursor.host, CloseCursor{fragment.cursor.id});
  }
  if (isTransient(*opening->failure) && now() - opening->began < kGapPatience &&
      timeLeft(*opening) > kReplanPause) {
    after(kReplanPause, [this, opening] { openFragments(opening); });
  } else {
    opening->reply(*opening->failure);
  }
}

Status Broker::status() const {
  return {{"viewVersion", std::to_string(view_ ? view_->version : 0)},
          {"inContact", inContact_ ? "true" : "false"},
          {"queries", std::to_string(cursors().size())}};
}

}  // namespace henge
