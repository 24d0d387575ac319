#include "actors/overlord/group_keeper.hpp"

#include "base/log.hpp"

namespace henge {
namespace {

/// Each epoch is a record in the journal, and each follower that joins ends a generation, so a lasting
/// failure must not repeat quickly.
constexpr Millis kUpkeepPause = 3s;
/// Workers join again soon after a coordinator starts. Advice to give up their pushes must not come first.
constexpr Millis kWorkerRejoinGrace = 3s;
/// A spec whose peons keep failing must not keep out the one that mends it.
constexpr std::uint64_t kMaxFailuresWhenOutdated = 5;

std::string describeMissingDisks(const Disks& disks) {
  std::string names;
  for (const auto& disk : disks) {
    names.append(names.empty() ? "" : ", ").append(disk.value);
  }
  return fmt::format(
      "Acknowledged pushes are only in the logs on disks [{}], and no worker in contact has one of those in "
      "push-log/disk-id of its --data-dir. Start that worker, or reset the supervisor to give the pushes up",
      names);
}

}  // namespace

template <class Then>
auto GroupKeeper::underThisLeader(Then then) {
  return [this, leadersLost = leadersLost_, then = std::move(then)](auto&&... result) {
    if (leadersLost == leadersLost_ && !hasEnded_) {
      then(std::forward<decltype(result)>(result)...);
    }
  };
}

void GroupKeeper::findLeader() {
  supervisor_.insist(order_.metadata, ReadSupervisor{order_.stream.supervisor},
                     underThisLeader([this](Result<SupervisorState> state) {
                       state.ok() ? chooseLeader(state.value()) : end();
                     }));
}

void GroupKeeper::chooseLeader(const SupervisorState& state) {
  const auto stream = std::ranges::find(state.streams, order_.stream, &StreamEntry::key);
  const auto disks = stream != state.streams.end() && stream->log ? stream->log->disks : Disks();
  if (std::exchange(neededDisks_, disks) != disks) {
    problem_.reset();
  }
  const auto heir = std::ranges::find_if(
      followers_, [&](const PlacedPeon& follower) { return disks.empty() || disks.contains(follower.disk); });
  if (heir != followers_.end()) {
    leader_ = *heir;
    followers_.erase(heir);
    beginEpoch();
    return;
  }
  if (state.supervisor && state.supervisor->revision == order_.supervisor.revision) {
    failures_ = 0;
  } else if (disks.empty() && !mustReadAgain(state)) {
    end();
    return;
  }
  startPeon(disks, [this, disks](std::optional<PlacedPeon> peon) {
    leader_ = std::move(peon);
    if (leader_) {
      addFollowers([this] { beginEpoch(); });
      return;
    }
    if (!disks.empty() && !problem_ && supervisor_.now() - began_ >= kWorkerRejoinGrace) {
      noteProblem(describeMissingDisks(disks));
    }
    supervisor_.after(Actor::kRetryPause, underThisLeader([this] { findLeader(); }));
  });
}

bool GroupKeeper::mustReadAgain(const SupervisorState& state) const {
  const auto stream = std::ranges::find(state.streams, order_.stream, &StreamEntry::key);
  if (order_.supervisor.kind != StreamKind::Kafka || order_.supervisor.suspended ||
      stream == state.streams.end() || stream->offsets.empty() ||
      (state.supervisor && state.supervisor->reset)) {
    return false;
  }
  if (failures_ >= kMaxFailuresWhenOutdated) {
    log::warning(
        "Supervisor [{}] has changed or ended, and the peons of its earlier spec keep failing. The rows that "
        "they had not published are missing until a spec reads those topics again",
        order_.stream.supervisor.value);
    return false;
  }
  return true;
}

void GroupKeeper::startPeon(const Disks& disks, const std::function<void(std::optional<PlacedPeon>)>& then) {
  PlacePeon place{order_, {}, disks};
  for (const auto& follower : followers_) {
    place.taken.insert(follower.node);
  }
  if (leader_) {
    place.taken.insert(leader_->node);
  }
  supervisor_.request(overlord_, std::move(place),
                      underThisLeader([this, then](Result<std::optional<PlacedPeon>> placed) {
                        if (!placed.ok()) {
                          ++failures_;
                          noteProblem(fmt::format("A peon cannot start: {}", placed.error().what()));
                        } else if (const auto& started = placed.value()) {
                          problem_.reset();
                          supervisor_.watch(started->peon, [this, peon = started->peon] { noteDown(peon); });
                        }
                        then(placed.ok() ? std::move(placed.value()) : std::nullopt);
                      }));
}

void GroupKeeper::addFollowers(const std::function<void()>& then) {
  if (followers_.size() + 1 >= order_.supervisor.replicas) {
    then();
    return;
  }
  startPeon({}, [this, then](std::optional<PlacedPeon> peon) {
    if (peon) {
      followers_.push_back(std::move(*peon));
    }
    peon ? addFollowers(then) : then();
  });
}

void GroupKeeper::beginEpoch() {
  const auto disk = leader_ ? leader_->disk : DiskId();
  supervisor_.insist(order_.metadata, services_.commitOf(BeginEpoch{order_.stream, disk}),
                     underThisLeader([this](Result<Record> record) {
                       if (record.ok()) {
                         stream_ = record.value().streams.at(0);
                         instructLeader();
                         return;
                       }
                       // The last leader listed other disks just before it was fenced.
                       if (leader_) {
                         followers_.push_back(*std::exchange(leader_, std::nullopt));
                       }
                       supervisor_.after(Actor::kRetryPause, underThisLeader([this] { findLeader(); }));
                     }));
}

void GroupKeeper::instructLeader() {
  if (!leader_ || !stream_) {
    return;
  }
  const auto answered = [this](const Result<Done>& led) {
    if (led.ok()) {
      problem_.reset();
    }
    if (!led.ok() || order_.supervisor.replicas > 1) {
      supervisor_.after(kUpkeepPause,
                        underThisLeader([this] { addFollowers([this] { instructLeader(); }); }));
    }
  };
  supervisor_.request(leader_->peon, Lead{*stream_, followers_}, underThisLeader(answered), kUpkeepPause);
}

void GroupKeeper::noteDown(const Ref<StreamPeonProtocol>& peon) {
  std::erase_if(followers_, [&](const PlacedPeon& follower) { return follower.peon == peon; });
  if (leader_ && leader_->peon == peon) {
    ++leadersLost_;
    ++failures_;
    leader_.reset();
    stream_.reset();
    supervisor_.after(followers_.empty() ? Actor::kRetryPause : 0ms,
                      underThisLeader([this] { findLeader(); }));
  }
}

void GroupKeeper::noteProblem(const std::string& problem) {
  if (std::exchange(problem_, problem) != problem) {
    log::error("Supervisor [{}]: {}", order_.stream.supervisor.value, problem);
  }
}

void GroupKeeper::end() {
  hasEnded_ = true;
  ended_();
}

GroupReport GroupKeeper::report() const {
  return {.group = order_.stream.group,
          .revision = order_.supervisor.revision,
          .leader = stream_ && !hasEnded_ ? leader_ : std::nullopt,
          .followers = followers_,
          .problem = problem_};
}

}  // namespace henge
