// Keeps a member in touch with the other nodes. It greets each over and over; the answer says what that node
// runs, and whom else it knows.
#pragma once

#include "actors/services.hpp"

namespace henge {

/// Where to begin looking for the cluster.
struct Seeds {
  /// Dialled for as long as the node lives, which also joins the halves of a cluster that was long split.
  std::vector<Endpoint> addresses{};
  /// A member in the same process. May be null.
  Ref<MemberProtocol> neighbour{};
};

class Peers {
 public:
  /// `own` is read at each use.
  Peers(Actor& member, const Services& services, const NodeInfo& own, std::function<void()> changed)
      : member_(member), services_(services), own_(own), changed_(std::move(changed)) {}

  void begin(const Seeds& seeds);
  /// Dials once, unless a node in contact has that address.
  void tryAddress(const Endpoint& address);
  /// For a node that has greeted this one. `then` gets InvalidInput if it is refused.
  void welcome(const NodeInfo& node, Callback<Done> then);

  /// This one, and those in contact.
  [[nodiscard]] std::vector<NodeInfo> nodes() const;
  [[nodiscard]] Status status() const;

 private:
  struct Peer {
    Endpoint address;
    SteadyTime lastHeard;
    /// Null while out of contact.
    std::optional<NodeInfo> node{};
    /// What an earlier round began is ignored when it ends.
    std::uint64_t round = 0;
    bool isBeingGreeted = false;
  };

  void dial(const Endpoint& address, const Ref<MemberProtocol>& expected, Callback<Ref<MemberProtocol>> then);
  void dialSeed(const Endpoint& address);
  /// May call `then` at once.
  void vet(const NodeInfo& node, Callback<Done> then);
  void meet(const Contact& contact);
  void reach(const Ref<MemberProtocol>& peer);
  void greet(const Ref<MemberProtocol>& peer, std::uint64_t knownVersion);
  void learn(const Ref<MemberProtocol>& peer, const Acquaintance& acquaintance, std::uint64_t knownVersion);
  void lose(const Ref<MemberProtocol>& peer, const Error& reason);
  void noteProblem(const Endpoint& address, const Error& problem);
  [[nodiscard]] bool isCurrent(const Ref<MemberProtocol>& peer, std::uint64_t round) const;
  [[nodiscard]] Millis pause() const;

  Actor& member_;
  const Services& services_;
  const NodeInfo& own_;
  std::function<void()> changed_;
  std::map<Address, Peer> peers_;
  std::uint64_t lastRound_ = 0;
  std::set<Endpoint> beingTried_;
  /// Their marks were found, so they can return while deep storage is away.
  std::set<NodeId> sharingStorage_;
  /// The last that was logged of each.
  std::map<Endpoint, std::string> problems_;
};

}  // namespace henge
