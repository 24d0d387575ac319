#include "actors/node/peers.hpp"

#include "actors/node/directory.hpp"
#include "actors/node/storage_identity.hpp"
#include "base/log.hpp"

namespace henge {
namespace {

/// After this a silent node is no longer dialled. If it lives, it is heard of again through the seeds.
constexpr Millis kRememberedFor = 5min;
constexpr Millis kFirstGreetingTimeout = 2s;

}  // namespace

void Peers::begin(const Seeds& seeds) {
  for (const auto& address : seeds.addresses) {
    dialSeed(address);
  }
  meet({{}, seeds.neighbour});
}

void Peers::dial(const Endpoint& address, const Ref<MemberProtocol>& expected,
                 Callback<Ref<MemberProtocol>> then) {
  member_.offload(
      services_.runtime.diallers(),
      [&runtime = services_.runtime, address, expected] { return runtime.connect(address, expected); },
      std::move(then));
}

void Peers::dialSeed(const Endpoint& address) {
  dial(address, {}, [this, address](Result<Ref<MemberProtocol>> seed) {
    const auto dialLater = [this, address] {
      member_.after(pause(), [this, address] { dialSeed(address); });
    };
    if (seed.ok()) {
      meet({address, seed.value()});
      member_.watch(seed.value(), dialLater);
    } else {
      noteProblem(address, seed.error());
      dialLater();
    }
  });
}

void Peers::tryAddress(const Endpoint& address) {
  const auto isThere = [&](const auto& peer) { return peer.second.node && peer.second.address == address; };
  if (address == own_.address || std::ranges::any_of(peers_, isThere) ||
      !beingTried_.insert(address).second) {
    return;
  }
  dial(address, {}, [this, address](Result<Ref<MemberProtocol>> found) {
    beingTried_.erase(address);
    found.ok() ? meet({address, found.value()}) : noteProblem(address, found.error());
  });
}

void Peers::welcome(const NodeInfo& node, Callback<Done> then) {
  vet(node,
      [this, contact = Contact{node.address, node.member}, then = std::move(then)](const Result<Done>& fits) {
        if (fits.ok()) {
          meet(contact);
        }
        then(fits);
      });
}

void Peers::vet(const NodeInfo& node, Callback<Done> then) {
  const auto fits = attempt([&] { checkFitsIn(node, nodes()); });
  if (!fits.ok() || !leavesMark(own_) || !leavesMark(node) || sharingStorage_.contains(node.id)) {
    then(fits);
    return;
  }
  member_.offload(
      services_.runtime.diallers(), [&storage = services_.deepStorage, node] { checkMarkOf(node, storage); },
      [this, node, then = std::move(then)](const Result<Done>& found) {
        if (found.ok()) {
          sharingStorage_.insert(node.id);
        }
        found.ok() ? vet(node, then) : then(found);
      });
}

void Peers::meet(const Contact& contact) {
  if (!contact.member || contact.member == own_.member) {
    return;
  }
  const auto [peer, isNew] = peers_.try_emplace(contact.member.address, contact.address, member_.now());
  peer->second.lastHeard = member_.now();
  if (isNew || (!peer->second.isBeingGreeted && member_.canReach(contact.member))) {
    reach(contact.member);
  }
}

void Peers::reach(const Ref<MemberProtocol>& peer) {
  auto& known = peers_.at(peer.address);
  known.round = ++lastRound_;
  if (member_.canReach(peer)) {
    greet(peer, 0);
    return;
  }
  dial(known.address, peer, [this, peer, round = known.round](const Result<Ref<MemberProtocol>>& dialled) {
    if (isCurrent(peer, round)) {
      dialled.ok() ? greet(peer, 0) : lose(peer, dialled.error());
    }
  });
}

void Peers::greet(const Ref<MemberProtocol>& peer, std::uint64_t knownVersion) {
  peers_.at(peer.address).isBeingGreeted = true;
  const auto answered = [this, peer, knownVersion](Result<Acquaintance> answer) {
    if (answer.ok()) {
      vet(answer.value().node, [this, peer, knownVersion, heard = answer.value()](const Result<Done>& fits) {
        fits.ok() ? learn(peer, heard, knownVersion) : lose(peer, fits.error());
      });
    } else if (answer.error().kind() == ErrorKind::Timeout) {
      // Whether the node is frozen is for the link's heartbeats to say.
      greet(peer, 0);
    } else {
      lose(peer, answer.error());
    }
  };
  member_.request(peer, Greet{own_, knownVersion}, answered,
                  knownVersion == 0 ? kFirstGreetingTimeout : kLongPoll + kFirstGreetingTimeout);
}

void Peers::learn(const Ref<MemberProtocol>& peer, const Acquaintance& acquaintance,
                  std::uint64_t knownVersion) {
  auto& known = peers_.at(peer.address);
  if (!known.node) {
    log::info("Node [{}] at {} has joined", acquaintance.node.id.value, acquaintance.node.address.text());
    problems_.erase(known.address);
  }
  known.address = acquaintance.node.address;
  known.lastHeard = member_.now();
  known.node = acquaintance.node;
  greet(peer, acquaintance.version);
  if (acquaintance.version != knownVersion) {
    changed_();
  }
  for (const auto& contact : acquaintance.peers) {
    meet(contact);
  }
}

void Peers::lose(const Ref<MemberProtocol>& peer, const Error& reason) {
  auto& known = peers_.at(peer.address);
  known.isBeingGreeted = false;
  // Such as a REPL. Nothing depends on it, and if it lives it dials again.
  if (known.node && describeRoles(*known.node).empty()) {
    log::info("Node [{}] at {} has left", known.node->id.value, known.address.text());
    peers_.erase(peer.address);
    changed_();
    return;
  }
  if (const auto node = std::exchange(known.node, std::nullopt)) {
    log::warning("Node [{}] at {} is out of contact", node->id.value, known.address.text());
    changed_();
  } else if (reason.kind() != ErrorKind::Conflict) {
    noteProblem(known.address, reason);
  }
  // A refusal is a sign of life, and its cause may yet be mended.
  known.lastHeard = reason.kind() == ErrorKind::InvalidInput ? member_.now() : known.lastHeard;
  if (reason.kind() == ErrorKind::Conflict || member_.now() - known.lastHeard > kRememberedFor) {
    problems_.erase(known.address);
    peers_.erase(peer.address);
    return;
  }
  member_.after(pause(), [this, peer, round = known.round] {
    if (isCurrent(peer, round)) {
      reach(peer);
    }
  });
}

void Peers::noteProblem(const Endpoint& address, const Error& problem) {
  if (std::exchange(problems_[address], problem.what()) != problem.what()) {
    log::warning("Cannot join the node at {}: {}", address.text(), problem.what());
  }
}

bool Peers::isCurrent(const Ref<MemberProtocol>& peer, std::uint64_t round) const {
  const auto known = peers_.find(peer.address);
  return known != peers_.end() && known->second.round == round;
}

/// Two nodes that dial each other at the same moment may each keep another link, and so lose both.
Millis Peers::pause() const {
  return 250ms + Millis(services_.random.next() % 500);
}

Status Peers::status() const {
  const auto sought = std::ranges::count_if(peers_, [](const auto& peer) { return !peer.second.node; });
  Status figures{{"nodesSought", std::to_string(sought)}};
  for (const auto& [address, problem] : problems_) {
    figures.emplace_back(address.text(), problem);
  }
  return figures;
}

std::vector<NodeInfo> Peers::nodes() const {
  std::vector nodes{own_};
  for (const auto& [member, peer] : peers_) {
    if (peer.node) {
      nodes.push_back(*peer.node);
    }
  }
  return nodes;
}

}  // namespace henge
