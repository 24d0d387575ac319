// Keeps one group of a supervisor led, and followed on as many other workers as its spec asks for. When the
// leader is lost, the oldest follower that can takes its place in a new epoch.
#pragma once

#include "actors/services.hpp"

namespace henge {

class GroupKeeper {
 public:
  /// `ended` is called once the group has published all, and is to make way for a later revision.
  GroupKeeper(Actor& supervisor, const Services& services, Ref<OverlordProtocol> overlord, StartStream order,
              std::function<void()> ended)
      : supervisor_(supervisor),
        services_(services),
        overlord_(std::move(overlord)),
        order_(std::move(order)),
        ended_(std::move(ended)) {}

  void findLeader();
  void end();

  [[nodiscard]] bool hasEnded() const { return hasEnded_; }
  /// Without the progress.
  [[nodiscard]] GroupReport report() const;

 private:
  /// A callback that does nothing once the leader that it was made under is lost.
  template <class Then>
  auto underThisLeader(Then then);

  void chooseLeader(const SupervisorState& state);
  /// Whether this revision, though outdated, must read Kafka for the rows that a lost leader may have shown.
  [[nodiscard]] bool mustReadAgain(const SupervisorState& state) const;
  /// Calls back with null if no worker can have it.
  void startPeon(const Disks& disks, const std::function<void(std::optional<PlacedPeon>)>& then);
  void addFollowers(const std::function<void()>& then);
  void beginEpoch();
  void instructLeader();
  void noteDown(const Ref<StreamPeonProtocol>& peon);
  void noteProblem(const std::string& problem);

  Actor& supervisor_;
  const Services& services_;
  const Ref<OverlordProtocol> overlord_;
  const StartStream order_;
  const std::function<void()> ended_;
  const SteadyTime began_ = supervisor_.now();

  std::optional<PlacedPeon> leader_;
  /// Null until the leader has its epoch.
  std::optional<StreamEntry> stream_;
  std::uint64_t leadersLost_ = 0;
  /// Peons that could not start, and leaders that were lost, since this revision was last seen to be current.
  std::uint64_t failures_ = 0;
  /// Oldest first.
  std::vector<PlacedPeon> followers_;
  /// The last search for a leader had to find one of these.
  Disks neededDisks_;
  std::optional<std::string> problem_;
  bool hasEnded_ = false;
};

}  // namespace henge
