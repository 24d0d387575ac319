// The coordinator's books on each segment's copies. They take what historicals report and what the balancer
// plans, and turn both into orders. A report or a move costs time only for the segments that it names.
#pragma once

#include <unordered_map>

#include "actors/coordinator/historicals.hpp"
#include "storage/placement/replications.hpp"

namespace henge {

class Assignments {
 public:
  /// What the balancer is asked, and what the numbers in its answer stand for.
  struct Question {
    ClusterSnapshot cluster{};
    std::vector<SegmentId> segments{};
    std::uint64_t losses = 0;
  };

  [[nodiscard]] Historicals& historicals() { return historicals_; }
  [[nodiscard]] const Historicals& historicals() const { return historicals_; }

  /// Those that are no longer published stay loaded until every broker has a later view than `viewVersion`.
  void follow(const std::map<SegmentId, SegmentEntry>& published, std::uint64_t viewVersion);
  /// Keeps it loaded until as many calls of unstage(), whether or not it is published.
  void stage(const SegmentEntry& entry);
  void unstage(const SegmentId& id);

  void note(NodeNumber node, const SyncSegments& report);
  /// It keeps the copies that it had loaded.
  void lose(NodeNumber node);
  void giveUp(NodeNumber node);

  /// Carries out the drops that waited for all brokers to have that version of the view.
  void adopt(std::uint64_t viewVersion);
  [[nodiscard]] bool hasStrays() const { return !strays_.empty(); }
  /// Drops the files that historicals have and nobody asked for, except under these folders.
  void dropStrays(const std::set<std::string>& sparedFolders);

  [[nodiscard]] bool hasChanges() const { return !changed_.empty() || (isRoomFreed_ && !stuck_.empty()); }
  /// Of all segments, or else of those that have changed since the last one.
  Question takeQuestion(Replications replications, bool isWhole, bool leavesOutInherited);
  /// Skips the moves that have become wrong since the question.
  void apply(const PlacementPlan& plan, const Question& question, std::uint64_t viewVersion);

  /// Whether the view has changed since the last call.
  bool takeViewNews() { return std::exchange(hasViewNews_, false); }

  [[nodiscard]] bool isServed(const SegmentId& id) const;
  /// In the order of their nodes' ids, so that brokers choose alike.
  [[nodiscard]] std::vector<SegmentHolder> holdersOf(const SegmentId& id) const;
  [[nodiscard]] std::vector<NodeId> nodesOf(const SegmentId& id) const;
  /// Why waiting for it to load is unlikely to help.
  [[nodiscard]] std::optional<Error> obstacleTo(const SegmentId& id) const;
  [[nodiscard]] std::map<NodeId, LoadQueue> queues() const;

 private:
  struct Placed {
    SegmentFile file;
    std::string datasource;
    Interval interval;
    bool isInherited = false;
    bool isPublished = false;
    std::uint32_t stagings = 0;
    /// The last view that may have it, once it is no longer published.
    std::uint64_t lastView = 0;
    std::vector<CopyState> copies{};
    /// Why a copy last failed to load.
    std::string problem{};

    [[nodiscard]] bool isWanted() const { return isPublished || stagings > 0; }
    [[nodiscard]] std::optional<CopyState> copyOn(NodeNumber node) const;
    [[nodiscard]] bool has(CopyStage stage) const;
  };

  Placed& enter(const SegmentEntry& entry);
  void erase(const SegmentId& id);
  void noteFile(NodeNumber node, const std::string& key, const FileState& file);
  void forgetUnconfirmed(NodeNumber node, const SyncSegments& report);
  void load(Placed& segment, NodeNumber node);
  void drop(Placed& segment, const CopyState& copy, std::uint64_t viewVersion);
  void orderLoad(const Placed& segment, NodeNumber node);
  // Every change of a copy goes through these, which keep the nodes' totals.
  void setCopy(Placed& segment, const CopyState& copy);
  void removeCopy(Placed& segment, NodeNumber node);
  [[nodiscard]] const std::vector<CopyState>& copiesOf(const SegmentId& id) const;

  Historicals historicals_;
  std::map<SegmentId, Placed> segments_;
  /// The views point into the entries.
  std::unordered_map<std::string_view, Placed*> byKey_;
  /// Files of no known segment, by key. They may be about to be staged or, for a new coordinator, followed.
  std::map<std::string, std::map<NodeNumber, FileState>> strays_;

  std::set<SegmentId> changed_;
  std::set<SegmentId> stuck_;
  std::set<SegmentId> retiring_;
  /// Each with the last view that may have it.
  std::map<std::pair<SegmentId, NodeNumber>, std::uint64_t> dropping_;
  /// Counts the times that a served copy went unasked, after which a plan's drops are not safe.
  std::uint64_t losses_ = 0;
  bool hasFollowed_ = false;
  bool isRoomFreed_ = false;
  bool hasViewNews_ = false;
};

}  // namespace henge
