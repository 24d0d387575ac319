// The overlord's side of streams: a supervisor actor for each that the catalog has, and a worker for each of
// their peons.
#pragma once

#include "actors/colleagues.hpp"
#include "actors/peon_census.hpp"
#include "actors/services.hpp"

namespace henge {

class Supervision {
 public:
  /// `changed` is called when a supervisor has stopped, and another may take its place.
  Supervision(Actor& overlord, const Services& services, const Colleagues& colleagues,
              std::function<void()> changed)
      : overlord_(overlord), services_(services), colleagues_(colleagues), changed_(std::move(changed)) {}

  void startMissing(const Catalog& catalog);
  void stopAll();

  /// Null while none of that id runs.
  [[nodiscard]] Ref<SupervisorProtocol> find(const SupervisorId& id) const;

  /// Whether a supervisor of that id has settled on the revision that it runs, and looked for peons.
  [[nodiscard]] bool hasBegun(const SupervisorId& id) const { return begun_.contains(id); }

  /// On the worker that has the fewest; on a disabled one only if no other will do.
  void place(PlacePeon message, const Directory& directory, const Catalog& catalog,
             const Reply<std::optional<PlacedPeon>>& reply);

  void takeCensus(const PeonFilter& filter, const Directory& directory, PeonsFound then);

  /// Starts a supervisor for a peon whose own was terminated under an earlier overlord.
  void findOwner(const FindOwner& message, const Reply<Ref<SupervisorProtocol>>& reply);

  /// `then` gets no groups while no supervisor of that id runs.
  void describe(const SupervisorId& id, DescribeGroups message,
                std::function<void(std::vector<GroupReport>)> then);

 private:
  void startUnlessRunning(const SupervisorId& id);
  void count(const PlacedPeon& peon);

  Actor& overlord_;
  const Services& services_;
  const Colleagues& colleagues_;
  std::function<void()> changed_;
  /// Null for a moment after one has stopped, while the catalog catches up with what it did.
  std::map<SupervisorId, Ref<SupervisorProtocol>> supervisors_;
  std::set<SupervisorId> begun_;
  /// Those of which a supervisor has been started. Only the first takes over from an earlier overlord.
  std::set<SupervisorId> started_;
  /// With those that are being started.
  std::map<NodeId, std::size_t> peonCounts_;
  std::set<Address> counted_;
};

}  // namespace henge
