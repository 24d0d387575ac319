// The overlord's side of streams: a supervisor actor for each that the catalog has, and a worker for each of
// their peons.
#pragma once

#include "actors/overlord/colleagues.hpp"
#include "actors/services.hpp"

namespace henge {

class Supervision {
 public:
  /// `changed` is called when a supervisor has stopped, and another may take its place.
  Supervision(Actor& overlord, const Services& services, std::function<void()> changed)
      : overlord_(overlord), services_(services), changed_(std::move(changed)) {}

  void startMissing(const Catalog& catalog, const Colleagues& colleagues);
  void stopAll();

  /// Whether a supervisor of that id has settled on the revision that it runs, and asked for a peon.
  [[nodiscard]] bool hasBegun(const SupervisorId& id) const { return begun_.contains(id); }

  /// On the worker that has the fewest.
  void place(PlacePeon message, const Directory& directory, const Reply<std::optional<PlacedPeon>>& reply);

  /// `then` gets no groups while no supervisor of that id runs.
  void describe(const SupervisorId& id, DescribeGroups message,
                std::function<void(std::vector<GroupReport>)> then);

 private:
  void startUnlessRunning(const SupervisorId& id, const Colleagues& colleagues);

  Actor& overlord_;
  const Services& services_;
  std::function<void()> changed_;
  /// Null for a moment after one has stopped, while the catalog catches up with what it did.
  std::map<SupervisorId, Ref<SupervisorProtocol>> supervisors_;
  std::set<SupervisorId> begun_;
  std::map<NodeId, std::size_t> peonCounts_;
};

}  // namespace henge
