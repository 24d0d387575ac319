// The coordinator's books on which historical should serve each segment, and which does.
#pragma once

#include "messages/coordinator.hpp"

namespace henge {

class Assignments {
 public:
  using Files = std::map<SegmentId, SegmentFile>;

  /// Segments that are no longer among these lose their place.
  void want(Files files);
  [[nodiscard]] const Files& wanted() const { return wanted_; }

  enum class Change : std::uint8_t { None, Segments, NewServer };

  Change update(SyncSegments report);
  void removeServer(const NodeId& node);

  /// Has no segments if there is nothing to place. Those in `waitingForTheirCopy` are left out unless a
  /// server has their file.
  [[nodiscard]] PlaceSegments unplaced(const std::set<SegmentId>& waitingForTheirCopy) const;
  /// Those that were asked about and got no place fit nowhere.
  void place(const std::vector<SegmentFile>& asked, const Placements& placements);

  /// The servers whose segments have changed since the last call.
  std::vector<Ref<HistoricalProtocol>> takeChangedServers();

  [[nodiscard]] Assignment assignmentOf(const NodeId& node) const;

  // Null until it is loaded.
  [[nodiscard]] Ref<DataNodeProtocol> serverOf(const SegmentId& segment) const;
  [[nodiscard]] std::optional<NodeId> nodeOf(const SegmentId& segment) const;

  /// Why waiting for it to load is unlikely to help.
  [[nodiscard]] std::optional<Error> obstacleTo(const SegmentId& segment) const;

  [[nodiscard]] std::size_t serverCount() const { return servers_.size(); }

 private:
  Files wanted_;
  std::map<NodeId, SyncSegments> servers_;
  Placements placed_;
  std::set<SegmentId> withoutRoom_;
  std::set<NodeId> changed_;
};

}  // namespace henge
