// The coordinator's dealings with historicals and the balancer.
//
//   a segment is new, or one of its copies changes  --> a round for those segments alone
//   a historical comes or goes, a setting changes,
//   or an upkeep period ends                        --> a round for all, which also ages and balances
#pragma once

#include "actors/coordinator/assignments.hpp"
#include "actors/services.hpp"
#include "storage/placement/coordinator_config.hpp"

namespace henge {

/// How long a new coordinator waits for the reports of those that it knows to be there.
inline constexpr Millis kReportPatience = 3s;

class Placer {
 public:
  /// `changed` is called when copies have come or gone, other than by the coordinator's own calls.
  Placer(Actor& coordinator, const Services& services, Ref<BalancerProtocol> balancer, const Catalog& catalog,
         std::function<void()> changed)
      : actor_(coordinator),
        services_(services),
        balancer_(std::move(balancer)),
        catalog_(catalog),
        changed_(std::move(changed)) {}

  void start();
  void catalogChanged();
  void directoryChanged(const Directory& directory);
  Assignment sync(const SyncSegments& report);

  /// Has a whole round run, and says whether it has left nothing to do.
  void balance(const Reply<bool>& reply);

  void stage(const std::vector<SegmentEntry>& segments);
  void unstage(const std::vector<SegmentId>& segments);

  /// The latest version of the view, and the one that all brokers have. Either may be zero.
  void setViewVersions(std::uint64_t latest, std::uint64_t adopted);
  bool takeViewNews() { return assignments_.takeViewNews(); }

  /// Whether the historicals of the directory have reported, or had the time to. Nothing moves before.
  [[nodiscard]] bool hasHeardAll() const { return hasHeardAll_; }
  [[nodiscard]] const Assignments& assignments() const { return assignments_; }
  [[nodiscard]] Replications replications() const {
    return {catalog_.settings, services_.runtime.clock().now()};
  }

 private:
  void beginWithCatalog();
  void runUpkeep();
  NodeNumber admit(const SyncSegments& report);
  void lose(NodeNumber node);
  void giveUp(NodeNumber node);
  void reviewAll();
  /// Does whatever has become due.
  void proceed();
  void plan();
  void logNewProblems(const ClusterSnapshot& cluster);

  Actor& actor_;
  const Services& services_;
  Ref<BalancerProtocol> balancer_;
  const Catalog& catalog_;
  std::function<void()> changed_;

  Assignments assignments_;
  std::map<std::string, std::string> settings_;
  CoordinatorConfig config_;
  /// Of the directory. Null until there is one.
  std::optional<std::vector<Ref<HistoricalProtocol>>> listed_;
  std::map<NodeNumber, Ticket> lifetimes_;
  std::set<std::string> problems_;
  std::uint64_t viewVersion_ = 0;
  std::uint64_t adoptedVersion_ = 0;

  // The stages of a new coordinator.
  bool hasCatalog_ = false;
  bool hasHeardAll_ = false;
  bool isRejoining_ = true;
  bool keepsStrays_ = true;
  bool takesRosters_ = true;

  bool isPlanning_ = false;
  bool wantsWholeRound_ = true;
  /// They wait for the next whole round.
  std::vector<Reply<bool>> balancing_;
};

}  // namespace henge
