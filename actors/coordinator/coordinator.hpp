// Follows the catalog, has its segments placed and loaded, directs the streams' peons, and gives the brokers
// one consistent view of it all. It stores nothing: a new coordinator learns everything again.
#pragma once

#include <list>

#include "actors/coordinator/handoffs.hpp"
#include "actors/coordinator/placer.hpp"
#include "actors/long_polls.hpp"
#include "actors/metadata/catalog_follower.hpp"

namespace henge {

class Coordinator final : public Actor {
 public:
  using Speaks = CoordinatorProtocol;

  Coordinator(const Services& services, Ref<MetadataProtocol> metadata, Ref<BalancerProtocol> balancer)
      : metadata_(std::move(metadata)),
        placer_(*this, services, std::move(balancer), catalog(), [this] { placementChanged(); }),
        firstVersion_((services.random.next() >> 2U) + 1) {}

  void start() override;

  void on(const DirectoryChanged& message);
  Assignment on(const SyncSegments& message) { return placer_.sync(message); }
  void on(const SyncView& message, const Reply<std::optional<ClusterView>>& reply);
  StreamDirective on(ReportStream message);
  void on(const FlushStreams& message, Reply<Done> reply);
  void on(const StageSegments& message, Reply<Done> reply);
  void on(AwaitQueryable message, Reply<Done> reply);
  [[nodiscard]] SegmentList on(ListSegments message) const;
  void on(Balance /*message*/, const Reply<bool>& reply) { placer_.balance(reply); }

  [[nodiscard]] Status status() const override;

 private:
  /// A request that is answered when a condition holds. The condition may throw to fail it.
  struct Waiter {
    std::function<bool()> isMet;
    Reply<Done> reply;
    SteadyTime expires;
  };

  [[nodiscard]] const Catalog& catalog() const { return follower_.catalog(); }
  [[nodiscard]] const Assignments& assignments() const { return placer_.assignments(); }
  void beginWithCatalog();
  void catalogChanged();
  void placementChanged();
  void brokersChanged();
  void noteBroker(const Ref<BrokerProtocol>& broker);
  void watchPeon(const StreamKey& key, const Ref<LeaderProtocol>& peon);
  void stageForAWhile(const std::vector<SegmentEntry>& segments);
  void endStagings();
  void awaitReports();
  void stopAwaitingReports();
  void checkIfInformed();
  void callPeonsWithNews();
  void viewChanged();
  [[nodiscard]] std::uint64_t adoptedVersion() const;
  void await(std::function<bool()> isMet, Reply<Done> reply);
  void checkWaiters();

  Ref<MetadataProtocol> metadata_;
  CatalogFollower follower_{*this, [this] { catalogChanged(); }};

  Placer placer_;
  std::map<TaskId, std::vector<SegmentId>> staged_;
  /// By the number of the request, which named no task.
  std::map<std::uint64_t, std::vector<SegmentId>> stagedForAWhile_;
  std::uint64_t lastStaging_ = 0;
  bool isPlacementNewsDue_ = false;

  Handoffs handoffs_;
  std::map<StreamKey, Ticket> standbyTimers_;
  /// Of the catalog's segments.
  Schemas schemas_;

  std::uint64_t firstVersion_;
  /// Zero until the catalog is loaded.
  std::uint64_t viewVersion_ = 0;
  bool hasDirectory_ = false;
  /// Zero for one that has none of this coordinator's views.
  std::map<Address, std::uint64_t> brokerVersions_;
  /// Each with the timer after which it is no longer waited for.
  std::map<Address, Ticket> lostBrokers_;
  LongPolls viewPolls_{*this};
  /// Whether historicals and peons have reported, or had the time to. Until then an earlier coordinator's
  /// view is the better one, so the brokers that have one wait.
  bool isInformed_ = false;
  Ticket reportTimer_;
  LongPolls earlyPolls_{*this};

  std::list<Waiter> waiters_;
};

}  // namespace henge
