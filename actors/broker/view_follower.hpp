// Keeps the coordinator's view of the cluster up to date inside a broker.
#pragma once

#include "actors/broker/indexed_view.hpp"
#include "actors/services.hpp"

namespace henge {

class ViewFollower {
 public:
  ViewFollower(Actor& broker, const Services& services, BrokerTiers tiers)
      : broker_(broker), services_(services), tiers_(std::move(tiers)) {}

  /// Call it from the broker's start().
  void start() { contact_.leaderLostAt = broker_.now(); }
  /// Keeps what it knows until the directory's coordinator answers.
  void follow(const Directory& directory);

  [[nodiscard]] bool hasView() const { return view_ != nullptr; }
  /// Throws Unavailable before the first.
  [[nodiscard]] const IndexedView& view() const;
  /// How many it has had. Unlike a view's version, this never repeats under another coordinator.
  [[nodiscard]] std::uint64_t viewsSeen() const { return viewsSeen_; }
  [[nodiscard]] const LeaderContact& contact() const { return contact_; }

 private:
  using ViewPtr = std::shared_ptr<const IndexedView>;

  /// These do nothing once a later round has begun.
  void sync(std::uint64_t round, std::uint64_t knownVersion);
  void index(std::uint64_t round, ClusterView view);
  void adopt(std::uint64_t round, Result<ViewPtr> view);
  void syncLater(std::uint64_t round);

  void loseContact();

  Actor& broker_;
  const Services& services_;
  BrokerTiers tiers_;
  Ref<CoordinatorProtocol> coordinator_;
  Ref<OverlordProtocol> overlord_;
  /// Each change of coordinator begins one, even if an earlier coordinator comes back.
  std::uint64_t round_ = 0;
  ViewPtr view_;
  std::uint64_t viewsSeen_ = 0;
  LeaderContact contact_;
};

Error noViewError();

}  // namespace henge
