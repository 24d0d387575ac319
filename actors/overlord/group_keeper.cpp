#include "actors/overlord/group_keeper.hpp"

#include <ranges>

#include <fmt/ranges.h>

#include "actors/full_catalog.hpp"
#include "actors/overlord/adoption.hpp"
#include "base/log.hpp"

namespace henge {
namespace {

/// Each epoch is a record in the journal, and each follower that joins ends a generation, so a lasting
/// failure must not repeat quickly.
constexpr Millis kUpkeepPause = 3s;
/// A spec whose peons keep failing must not keep out the one that mends it.
constexpr std::uint64_t kMaxFailuresWhenOutdated = 5;

std::string describeMissingDisks(const Disks& disks) {
  return fmt::format(
      "Acknowledged pushes are only in the logs on disks [{}], and no worker in contact has a sound one of "
      "those in push-log/disk-id of its --data-dir. Start such a worker, or reset the supervisor to give the "
      "pushes up",
      fmt::join(disks | std::views::transform(&DiskId::value), ", "));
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
  const auto read = [this](Result<SupervisorState> state) {
    if (!state.ok()) {
      end();
      return;
    }
    takeCensus(
        [this, state = std::move(state.value())](const PeonCensus& census) { chooseLeader(state, census); });
  };
  supervisor_.insist(setting_.colleagues.metadata, ReadSupervisor{order_.stream.supervisor},
                     underThisLeader(read));
}

void GroupKeeper::takeCensus(const std::function<void(const PeonCensus&)>& then) {
  const auto& key = order_.stream;
  supervisor_.insist(setting_.overlord, TakeCensus{{key.supervisor, key.datasource, key.group}},
                     underThisLeader([then](Result<PeonCensus> census) { then(census.value()); }));
}

void GroupKeeper::chooseLeader(const SupervisorState& state, const PeonCensus& census) {
  const auto stored = std::ranges::find(state.streams, order_.stream, &StreamEntry::key);
  const auto stream = stored == state.streams.end() ? StreamEntry{order_.stream} : *stored;
  const auto disks = stream.log ? stream.log->disks : Disks();
  if (std::exchange(neededDisks_, disks) != disks) {
    problem_.reset();
  }
  const auto canLead = [&](const PlacedPeon& peon) { return disks.empty() || disks.contains(peon.disk); };
  const auto succession = successionOf(stream, order_.supervisor.revision, census.peons);
  const bool mayHaveOthers = stored != state.streams.end() && (setting_.takesOver || leadersLost_ > 0);
  if (!succession.leader && mayHaveOthers && !census.isSettled && std::ranges::none_of(followers_, canLead)) {
    supervisor_.after(SupervisorSetting::kCensusPause, underThisLeader([this] { findLeader(); }));
    return;
  }
  takeOn(succession.heirs);
  if (succession.leader) {
    leader_ = succession.leader;
    watch(succession.leader->peon);
    stream_ = stream;
    instructLeader();
  } else if (const auto heir = std::ranges::find_if(followers_, canLead); heir != followers_.end()) {
    leader_ = *heir;
    followers_.erase(heir);
    beginEpoch();
  } else {
    startLeader(state, disks);
  }
}

void GroupKeeper::takeOn(const std::vector<PlacedPeon>& peons) {
  for (const auto& peon : peons | std::views::reverse) {
    if (leader_ && leader_->peon == peon.peon) {
      continue;
    }
    if (std::erase_if(followers_, [&](const PlacedPeon& known) { return known.peon == peon.peon; }) == 0) {
      watch(peon.peon);
    }
    followers_.insert(followers_.begin(), peon);
  }
}

void GroupKeeper::watch(const Ref<StreamPeonProtocol>& peon) {
  supervisor_.watch(peon, [this, peon] { noteDown(peon); });
}

void GroupKeeper::startLeader(const SupervisorState& state, const Disks& disks) {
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
    if (!disks.empty() && !problem_) {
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
  supervisor_.request(setting_.overlord, std::move(place),
                      underThisLeader([this, then](Result<std::optional<PlacedPeon>> placed) {
                        if (!placed.ok()) {
                          ++failures_;
                          noteProblem(fmt::format("A peon cannot start: {}", placed.error().what()));
                        } else if (const auto& started = placed.value()) {
                          problem_.reset();
                          watch(started->peon);
                        }
                        then(placed.ok() ? std::move(placed.value()) : std::nullopt);
                      }));
}

void GroupKeeper::addFollowers(const std::function<void()>& then) {
  if (!lacksFollowers()) {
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
  const auto begun = [this](Result<Record> record) {
    isBeginning_ = false;
    if (record.ok() && leader_) {
      stream_ = record.value().streams.at(0);
      instructLeader();
      return;
    }
    // The peon was lost meanwhile, or the last leader listed other disks just before it was fenced.
    if (leader_) {
      followers_.push_back(*std::exchange(leader_, std::nullopt));
    }
    supervisor_.after(Actor::kRetryPause, underThisLeader([this] { findLeader(); }));
  };
  isBeginning_ = true;
  const BeginEpoch change{order_.stream, leader_ ? leader_->disk : DiskId()};
  insistOnCommit(
      supervisor_, setting_.colleagues.metadata, setting_.services.commitOf(change),
      [this](const Error& full) { noteProblem(fmt::format("A peon cannot begin: {}", full.what())); }, begun);
}

void GroupKeeper::instructLeader() {
  if (!leader_ || !stream_) {
    return;
  }
  followers_.resize(std::min<std::size_t>(followers_.size(), order_.supervisor.replicas - 1));
  const auto answered = [this](const Result<Done>& led) {
    if (led.ok()) {
      problem_.reset();
    }
    if (!led.ok() || order_.supervisor.replicas > 1) {
      supervisor_.after(kUpkeepPause, underThisLeader([this] { keepUp(); }));
    }
  };
  supervisor_.request(leader_->peon, Lead{*stream_, followers_}, underThisLeader(answered), kUpkeepPause);
}

/// A follower that was out of contact only with this node still has all rows, which a new one would not.
void GroupKeeper::keepUp() {
  if (!lacksFollowers()) {
    instructLeader();
    return;
  }
  takeCensus([this](const PeonCensus& census) {
    takeOn(successionOf(stream_.value(), order_.supervisor.revision, census.peons).heirs);
    addFollowers([this] { instructLeader(); });
  });
}

bool GroupKeeper::wants(const Ref<StreamPeonProtocol>& peon, Position revision) const {
  if (hasEnded_ || revision != order_.supervisor.revision) {
    return false;
  }
  const bool isKnown = (leader_ && leader_->peon == peon) ||
                       std::ranges::find(followers_, peon, &PlacedPeon::peon) != followers_.end();
  if (!isKnown && (!stream_ || lacksFollowers())) {
    fail(ErrorKind::Unavailable, "The supervisor is still looking for peons");
  }
  return isKnown;
}

void GroupKeeper::noteDrained(const Ref<StreamPeonProtocol>& leader) {
  if (leader_ && leader_->peon == leader) {
    end();
  }
}

void GroupKeeper::noteDown(const Ref<StreamPeonProtocol>& peon) {
  std::erase_if(followers_, [&](const PlacedPeon& follower) { return follower.peon == peon; });
  if (leader_ && leader_->peon == peon) {
    ++leadersLost_;
    ++failures_;
    leader_.reset();
    stream_.reset();
    if (!isBeginning_) {
      supervisor_.after(followers_.empty() ? Actor::kRetryPause : 0ms,
                        underThisLeader([this] { findLeader(); }));
    }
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
