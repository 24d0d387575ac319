#include "actors/node/member.hpp"

#include "actors/node/directory.hpp"
#include "base/log.hpp"

namespace henge {

Member::Member(const Services& services, Setting setting)
    : services_(services),
      own_(std::move(setting.node)),
      peers_(*this, services, own_, [this] { directoryChanged(); }),
      roles_(*this, services, own_, std::move(setting.options), std::move(setting.stores),
             std::move(setting.tenures), [this] { ownRolesChanged(); }) {
  if (setting.election) {
    offices_.emplace(*this, services, own_, directory_, roles_, std::move(setting.election),
                     [this](const Endpoint& address) { peers_.tryAddress(address); });
  }
}

void Member::start() {
  own_.member = self<MemberProtocol>();
  directoryChanged();
  peers_.begin(roles_.options().seeds);
  if (offices_) {
    offices_->start();
  }
}

void Member::on(const Greet& message, const Reply<Acquaintance>& reply) {
  const auto answer = [this, reply] {
    Acquaintance acquaintance{version_, own_};
    for (const auto& node : directory_.nodes) {
      acquaintance.peers.push_back({node.address, node.member});
    }
    reply(std::move(acquaintance));
  };
  peers_.welcome(message.node, reply.unlessFailed([this, answer, known = message.knownVersion](Done) {
    known == version_ ? greeters_.hold(answer) : answer();
  }));
}

std::vector<ActorInfo> Member::on(ListActors /*message*/) const {
  auto actors = services_.runtime.listActors();
  for (auto& actor : actors) {
    actor.tenure = roles_.roleOf(actor.actor);
    if (actor.tenure) {
      const auto head = actorOf(own_, *actor.tenure);
      actor.parent = actor.actor == head ? self() : head;
    } else if (!actor.parent && actor.actor != self()) {
      actor.parent = self();
    }
  }
  return actors;
}

void Member::checkMayStart(Role role) const {
  if (isChangingRoles_) {
    fail(ErrorKind::Unavailable, "Node [{}] is still starting or stopping a role", nameOf(own_));
  }
  if (hasRole(own_, role)) {
    fail(ErrorKind::Conflict, "Node [{}] has the {} role already", nameOf(own_), nameOf(role));
  }
  for (const auto& other : directory_.nodes) {
    if (isOffice(role) && hasRole(other, role) && !(offices_ && other.standsFor.isByElection)) {
      // It may be news of the other's stopping that is late.
      fail(ErrorKind::Unavailable,
           "Node [{}] has the {} role. Without --zookeeper on both, stop it there first", nameOf(other),
           nameOf(role));
    }
  }
}

void Member::on(StartRole message, const Reply<Done>& reply) {
  const auto role = message.role;
  checkMayStart(role);
  isChangingRoles_ = true;
  const Callback<Done> finish = [this, role, reply](const Result<Done>& begun) {
    isChangingRoles_ = false;
    if (begun.ok()) {
      log::info("This node takes on the {} role", nameOf(role));
    }
    reply(begun);
  };
  roles_.prepare(role, directory_.nodes, [this, role, finish](const Result<Done>& prepared) {
    prepared.ok() ? beginPrepared(role, finish) : finish(prepared);
  });
}

void Member::beginPrepared(Role role, const Callback<Done>& then) {
  if (offices_ && isOffice(role)) {
    setCandidacy(own_, role, true);
    ownRolesChanged();
    then(Done{});
    return;
  }
  const auto begin = [this, role, then](Result<Position> term) {
    then(attempt([&] {
      const auto taken = term.value();
      setCandidacy(own_, role, true);
      roles_.begin(role, taken, [this, role] { giveUp(role, [] {}); });
    }));
  };
  role == Role::Coordinator ? roles_.takeOverCatalog(begin) : begin(Position());
}

void Member::on(StopRole message, const Reply<Done>& reply) {
  if (isChangingRoles_) {
    fail(ErrorKind::Unavailable, "Node [{}] is still starting or stopping a role", nameOf(own_));
  }
  if (!hasRole(own_, message.role)) {
    fail(ErrorKind::NotFound, "Node [{}] has no {} role", nameOf(own_), nameOf(message.role));
  }
  isChangingRoles_ = true;
  giveUp(message.role, [this, reply] {
    isChangingRoles_ = false;
    reply(Done{});
  });
}

void Member::giveUp(Role role, std::function<void()> then) {
  log::info("This node gives up the {} role", nameOf(role));
  setCandidacy(own_, role, false);
  if (offices_ && isOffice(role)) {
    offices_->withdraw(role);
  }
  roles_.end(role, std::move(then));
}

void Member::on(const StopActor& message, const Reply<Done>& reply) {
  const auto actors = on(ListActors{});
  const auto found = std::ranges::find(actors, message.actor, &ActorInfo::actor);
  if (found == actors.end()) {
    fail(ErrorKind::NotFound, "That actor does not run on node [{}]", nameOf(own_));
  }
  if (found->tenure) {
    fail(ErrorKind::InvalidInput, "The {} stops only with all of the {} role", found->kind,
         nameOf(*found->tenure));
  }
  if (!found->parent || found->parent == self()) {
    fail(ErrorKind::InvalidInput, "The {} ends only with its process", found->kind);
  }
  stopActor(message.actor);
  watch(message.actor, [reply] { reply(Done{}); });
}

void Member::ownRolesChanged() {
  ++version_;
  directoryChanged();
  greeters_.answerAll();
}

void Member::directoryChanged() {
  const auto earlier =
      std::exchange(directory_, {directory_.version + 1, withOnlyLeadersLeading(peers_.nodes())});
  // Every node sees the same changes, so the oldest speaks for all.
  if (directory_.nodes.front().id == own_.id && !earlier.nodes.empty()) {
    services_.note(*this, eventsBetween(earlier.nodes, directory_.nodes));
  }
  for (const auto& user : roles_.users()) {
    tell(user);
  }
}

void Member::tell(const Ref<DirectoryUser>& user) {
  request(user, DirectoryChanged{directory_}, [this, user](const Result<Done>& told) {
    if (!told.ok() && told.error().kind() == ErrorKind::Timeout) {
      tell(user);
    }
  });
}

Status Member::status() const {
  Status figures{{"tier", own_.tier}, {"nodes", std::to_string(directory_.nodes.size())}};
  std::ranges::move(peers_.status(), std::back_inserter(figures));
  if (offices_) {
    std::ranges::move(offices_->status(), std::back_inserter(figures));
  }
  return figures;
}

}  // namespace henge
