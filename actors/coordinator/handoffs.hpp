// The coordinator's books on streams. A generation is read from its peon until all of its segments are
// loaded, then from those; the peon lets it go once every broker has switched.
#pragma once

#include "actors/coordinator/assignments.hpp"
#include "storage/catalog.hpp"

namespace henge {

/// The latest generation of each stream.
using Generations = std::map<StreamKey, std::uint64_t>;

/// Those with a segment that the task's current attempt may hide.
Generations generationsHiddenBy(const TaskEntry& task, const Catalog& catalog);

class Handoffs {
 public:
  /// True if the peon is new, or was taken for lost. Throws Conflict if a later epoch has fenced it.
  bool update(ReportStream report, const Catalog& catalog);
  /// True if a follower has its rows. Queries then wait for that one to lead, until forget().
  bool notePeonLost(const StreamKey& key, const Ref<LeaderProtocol>& peon);
  void forget(const StreamKey& key) { streams_.erase(key); }

  /// For a new coordinator: a leader with followers may have been lost with the coordinator before it.
  void expectStandbys(const Catalog& catalog);
  /// False if all had reported.
  bool stopExpectingStandbys() { return !std::exchange(expected_, {}).empty(); }
  [[nodiscard]] bool hasHeardAll(const Catalog& catalog) const;
  [[nodiscard]] bool hasStandby(const StreamKey& key) const;

  /// The peons that have yet to hear that they are to flush, drain or give way.
  [[nodiscard]] std::vector<Ref<LeaderProtocol>> peonsWithNews(const Catalog& catalog) const;

  /// Moves each stream past the generations that are loaded, as of that version of the view.
  void advance(const Catalog& catalog, const Assignments& assignments, std::uint64_t viewVersion);

  /// Every broker has at least `adoptedVersion`.
  StreamDirective direct(const StreamKey& key, const Catalog& catalog, std::uint64_t adoptedVersion);

  /// Asks the datasource's streams to publish all that they hold, starting from their next reports.
  void beginFlush(const std::string& datasource);
  /// Throws if waiting longer is unlikely to help.
  [[nodiscard]] bool isFlushed(const std::string& datasource) const;

  /// Whether the peons have let go of these and all before them. Until then a broker may read their rows from
  /// the peon, where nothing is hidden. Throws like isFlushed.
  [[nodiscard]] bool areReleased(const Generations& generations, const Catalog& catalog) const;

  [[nodiscard]] ClusterView view(const Catalog& catalog, const Assignments& assignments) const;
  [[nodiscard]] SegmentList list(const Catalog& catalog, const Assignments& assignments) const;

  [[nodiscard]] bool isCatchingUp(const StreamKey& key, const Catalog& catalog) const;

  [[nodiscard]] std::size_t size() const { return streams_.size(); }

 private:
  struct Stream {
    ReportStream report;
    /// The first generation that is read from the peon, and the first view that says so.
    std::uint64_t firstLive = 0;
    std::uint64_t sinceVersion = 0;
    std::uint64_t releaseBelow = 0;
    /// The first view in which the peon answers queries. Zero until there is one.
    std::uint64_t inViewSince = 0;
    bool hasStandby = false;
    bool isLost = false;
    bool flushAsked = false;
    std::uint64_t flushBelow = 0;
    /// Why a published generation does not load.
    std::optional<Error> obstacle{};

    void throwIfStuck() const;
  };

  /// Null unless the stream has a peon of the catalog's epoch.
  [[nodiscard]] const Stream* findCurrent(const StreamKey& key, const Catalog& catalog) const;
  [[nodiscard]] bool awaitsStandby(const StreamKey& key, const Catalog& catalog) const;
  /// Whether rows that were shown or acknowledged are with no leader, but will be.
  [[nodiscard]] bool isLeaderless(const StreamEntry& stream, const Catalog& catalog) const;
  [[nodiscard]] bool isOutdated(const ReportStream& report, const Catalog& catalog) const;
  [[nodiscard]] bool isToDrain(const ReportStream& report, const Catalog& catalog) const;
  void noteDrained(const StreamKey& key, const Catalog& catalog);
  /// Its peon is lost or fenced.
  void noteEnded(const Stream& stream);

  std::map<StreamKey, Stream> streams_;
  /// Their last peon published its rows before it ended, so the next has nothing to make good.
  std::set<StreamKey> drained_;
  /// A peon of theirs has reported to this coordinator.
  std::set<StreamKey> heard_;
  /// Taken to have a standby, until their leader reports.
  std::set<StreamKey> expected_;
};

}  // namespace henge
