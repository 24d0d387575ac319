#include "actors/stream/followers.hpp"

namespace henge {
namespace {

/// A silent follower holds up its group for this long on each try.
constexpr Millis kFollowerTimeout = 4s;
constexpr int kStepTries = 2;

}  // namespace

std::vector<Followers::Member>::const_iterator Followers::findMember(
    const Ref<StreamPeonProtocol>& peon) const {
  return std::ranges::find(members_, peon, [](const Member& member) { return member.place.peon; });
}

void Followers::want(const std::vector<PlacedPeon>& peons) {
  joiners_.clear();
  // The supervisor may reach one that this node does not, and each try to join would end a generation.
  std::ranges::copy_if(peons, std::back_inserter(joiners_), [&](const PlacedPeon& place) {
    return findMember(place.peon) == members_.end() && setting_.peon.canReach(place.peon);
  });
}

void Followers::join(const Generation& open, const Disks& listed, std::function<void()> then) {
  then_ = std::move(then);
  unanswered_ = joiners_.size();
  const auto end = setting_.log ? open.to.at(logPartitionOf(setting_.order.stream)) : Offset();
  for (const auto& place : std::exchange(joiners_, {})) {
    const auto answered = [this, place, end, generation = open.number](Result<LogRange> log) {
      if (log.ok()) {
        admit({place, generation, log.value().to >= end ? std::min(log.value().from, end) : end});
      } else {
        log::warning("Supervisor [{}]: the replica on node [{}] cannot follow: {}", setting_.name(),
                     place.node.value, log.error().what());
      }
      noteAnswer();
    };
    setting_.peon.request(place.peon, Follow{epoch_, open.number, open.to, listed.contains(place.disk)},
                          answered, kFollowerTimeout);
  }
}

void Followers::admit(Member member) {
  const auto peon = member.place.peon;
  // It may have been named again while it was joining.
  std::erase_if(joiners_, [&](const PlacedPeon& place) { return place.peon == peon; });
  member.watch = setting_.peon.watch(peon, [this, peon] {
    drop(peon, "it is down, or out of contact");
    lost_();
  });
  members_.push_back(std::move(member));
}

void Followers::replicate(const Step& step, std::function<void()> then) {
  if (members_.empty()) {
    then();
    return;
  }
  then_ = std::move(then);
  unanswered_ = members_.size();
  for (auto& member : members_) {
    send(member.place.peon, {epoch_, ++member.steps, step}, kStepTries);
  }
}

void Followers::send(const Ref<StreamPeonProtocol>& peon, const ApplyStep& step, int triesLeft) {
  const auto answered = [this, peon, step, triesLeft](Result<Version> applied) {
    if (applied.ok() && applied.value() != epoch_) {
      // To go on alone would show rows that the new leader lacks.
      setting_.end("another peon has taken over");
      return;
    }
    if (!applied.ok() && applied.error().kind() == ErrorKind::Timeout && triesLeft > 1) {
      send(peon, step, triesLeft - 1);
      return;
    }
    if (!applied.ok()) {
      drop(peon, applied.error().what());
    }
    noteAnswer();
  };
  setting_.peon.request(peon, step, answered, kFollowerTimeout);
}

void Followers::drop(const Ref<StreamPeonProtocol>& peon, std::string_view reason) {
  if (const auto member = findMember(peon); member != members_.end()) {
    setting_.peon.cancel(member->watch);
    log::warning("Supervisor [{}] goes on without its replica on node [{}]: {}", setting_.name(),
                 member->place.node.value, reason);
    members_.erase(member);
  }
}

void Followers::noteAnswer() {
  if (--unanswered_ == 0) {
    std::exchange(then_, {})();
  }
}

std::set<NodeId> Followers::holdingRowsFrom(std::uint64_t generation, const Disks& disks) const {
  std::set<NodeId> nodes;
  for (const auto& member : members_) {
    if (member.firstGeneration <= generation && (disks.empty() || disks.contains(member.place.disk))) {
      nodes.insert(member.place.node);
    }
  }
  return nodes;
}

Disks Followers::holdingPushesFrom(Offset offset) const {
  Disks disks;
  for (const auto& member : members_) {
    if (member.firstPush <= offset) {
      disks.insert(member.place.disk);
    }
  }
  return disks;
}

}  // namespace henge
