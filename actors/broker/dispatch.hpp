// What all the tries and fragments of one query share.
#pragma once

#include "actors/broker/scatter.hpp"
#include "actors/broker/view_follower.hpp"
#include "actors/cursors.hpp"

namespace henge {

/// How often a query starts over, and how often each of its fragments is resumed.
inline constexpr int kMaxRetries = 4;

struct Dispatch {
  /// The four after it are its own.
  Actor& broker;
  const Services& services;
  const ViewFollower& follower;
  Cursors& cursors;
  ServerLoads& loads;

  SteadyTime deadline;
  QueryOptions options;
  /// They have let the query down.
  std::set<Address> shunned{};
  std::set<Address> damaged{};
  bool hasNewDamage = false;
  /// From then on it cannot start over.
  bool hasAnswered = false;
  bool hasEnded = false;

  [[nodiscard]] Millis timeLeft() const { return deadline - broker.now(); }

  [[nodiscard]] CursorLease leaseWith(NamedLookups lookups) const {
    return {broker.self(), timeLeft(), options, std::move(lookups)};
  }

  [[nodiscard]] ChoiceTerms choiceTerms() const {
    return {[this](const Server& server) { return broker.canReach(server); }, loads, shunned,
            options.segmentCache.reads || options.segmentCache.writes};
  }

  void noteFailure(const Server& server, ErrorKind kind) {
    shunned.insert(server.address);
    hasNewDamage = (kind == ErrorKind::Corrupt && damaged.insert(server.address).second) || hasNewDamage;
  }

  /// Ask once for each failure. A damaged copy is worth another try only the first time that its server has
  /// one.
  bool isWorthRetrying(const Error& error) {
    return !hasEnded && (error.kind() == ErrorKind::Unavailable ||
                         (error.kind() == ErrorKind::Corrupt && std::exchange(hasNewDamage, false)));
  }
};

using DispatchPtr = std::shared_ptr<Dispatch>;

}  // namespace henge
