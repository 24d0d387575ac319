// Follows the catalog, has its segments placed and loaded, directs the streams' peons, and gives the brokers
// one consistent view of it all. It stores nothing: a new coordinator learns everything again.
#pragma once

#include <list>

#include "actors/coordinator/handoffs.hpp"
#include "actors/long_polls.hpp"
#include "actors/metadata/catalog_follower.hpp"

namespace henge {

class Coordinator final : public Actor {
 public:
  using Speaks = CoordinatorProtocol;

  Coordinator(Ref<MetadataProtocol> metadata, Ref<BalancerProtocol> balancer)
      : metadata_(std::move(metadata)), balancer_(std::move(balancer)) {}

  void start() override;

  Assignment on(SyncSegments message);
  void on(const SyncView& message, const Reply<std::optional<ClusterView>>& reply);
  StreamDirective on(ReportStream message);
  void on(const FlushStreams& message, Reply<Done> reply);
  void on(StageSegments message, Reply<Done> reply);
  void on(AwaitQueryable message, Reply<Done> reply);
  [[nodiscard]] SegmentList on(ListSegments message) const;

  [[nodiscard]] Status status() const override;

 private:
  /// A request that is answered when a condition holds. The condition may throw to fail it.
  struct Waiter {
    std::function<bool()> isMet;
    Reply<Done> reply;
    SteadyTime expires;
  };

  [[nodiscard]] const Catalog& catalog() const { return follower_.catalog(); }
  void catalogChanged();
  void wantedChanged();
  void brokersChanged();
  void stageForAWhile(const std::vector<SegmentFile>& files);
  void placeSegments();
  void notifyHistoricals();
  void callPeonsWithNews();
  void viewChanged();
  [[nodiscard]] std::uint64_t adoptedVersion() const;
  void await(std::function<bool()> isMet, Reply<Done> reply);
  void checkWaiters();

  Ref<MetadataProtocol> metadata_;
  Ref<BalancerProtocol> balancer_;
  CatalogFollower follower_{*this, [this] { catalogChanged(); }};

  Assignments assignments_;
  std::map<TaskId, std::vector<SegmentFile>> staged_;
  /// By the number of the request, which named no task.
  std::map<std::uint64_t, std::vector<SegmentFile>> stagedForAWhile_;
  std::uint64_t lastStaging_ = 0;
  /// Files that the catalog lacks, each with the last view that may have had it. They stay loaded until no
  /// broker plans from that view.
  std::map<SegmentId, std::pair<SegmentFile, std::uint64_t>> retiring_;
  /// Just after a start, historicals that have these on disk may be about to join.
  std::set<SegmentId> waitingForTheirCopy_;
  bool placing_ = false;
  bool placeAgain_ = false;

  Handoffs handoffs_;
  /// Of the catalog's segments.
  Schemas schemas_;

  /// Zero until the catalog is loaded.
  std::uint64_t viewVersion_ = 0;
  std::map<Address, std::uint64_t> brokerVersions_;
  LongPolls viewPolls_{*this};

  std::list<Waiter> waiters_;
};

}  // namespace henge
