// What all the tries and fragments of one query share.
#pragma once

#include "actors/broker/scatter.hpp"
#include "actors/broker/view_follower.hpp"
#include "actors/cursors.hpp"
#include "storage/segment_cache.hpp"

namespace henge {

/// How often a query starts over, and how often each of its fragments is resumed, for a lost server.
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
  /// The copies in which it has met damage.
  std::set<std::pair<Address, std::optional<SegmentId>>> damaged{};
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
            options.segmentCache.reads || options.segmentCache.writes, isInProcess};
  }

  void noteFailure(const Server& server, const Error& error) {
    shunned.insert(server.address);
    if (error.kind() == ErrorKind::Corrupt &&
        damaged.emplace(server.address, damagedSegmentIn(error)).second) {
      hasNewDamage = true;
    }
  }

  /// Ask once for each failure. A damaged copy is worth another try only the first time that it is met.
  bool isWorthRetrying(const Error& error) {
    return !hasEnded && (error.kind() == ErrorKind::Unavailable ||
                         (error.kind() == ErrorKind::Corrupt && std::exchange(hasNewDamage, false)));
  }

  /// As isWorthRetrying, within kMaxRetries. Damage does not count, since each try gets another copy mended.
  bool takeRetry(const Error& error, int& retries) {
    return isWorthRetrying(error) && (error.kind() == ErrorKind::Corrupt || retries++ < kMaxRetries);
  }
};

using DispatchPtr = std::shared_ptr<Dispatch>;

}  // namespace henge
