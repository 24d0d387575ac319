// Keeps one group of a supervisor led, and followed on as many other workers as its spec asks for. It starts
// no peon before it has asked the workers what they run: a leader of the catalog's epoch is kept, even if it
// was thought lost, and else the follower that has the most takes its place in a new epoch.
#pragma once

#include "actors/colleagues.hpp"
#include "actors/services.hpp"

namespace henge {

/// What a supervisor and its groups share.
struct SupervisorSetting {
  /// While workers may still be coming into contact.
  static constexpr Millis kCensusPause = 100ms;

  /// A copy, since a supervisor may outlive the overlord for a moment.
  Services services;
  Colleagues colleagues;
  Ref<OverlordProtocol> overlord;
  /// An earlier overlord may have left peons running.
  bool takesOver = false;
};

class GroupKeeper {
 public:
  /// `ended` is called once the group has published all, and is to make way for a later revision.
  GroupKeeper(Actor& supervisor, const SupervisorSetting& setting, StartStream order,
              std::function<void()> ended)
      : supervisor_(supervisor), setting_(setting), order_(std::move(order)), ended_(std::move(ended)) {}

  void findLeader();
  void noteDrained(const Ref<StreamPeonProtocol>& leader);

  /// Throws Unavailable if the next census may take that peon on.
  [[nodiscard]] bool wants(const Ref<StreamPeonProtocol>& peon, Position revision) const;
  [[nodiscard]] bool hasEnded() const { return hasEnded_; }
  /// Without the progress.
  [[nodiscard]] GroupReport report() const;

 private:
  /// A callback that does nothing once the leader that it was made under is lost.
  template <class Then>
  auto underThisLeader(Then then);

  void takeCensus(const std::function<void(const PeonCensus&)>& then);
  void chooseLeader(const SupervisorState& state, const PeonCensus& census);
  /// Puts them before the other followers.
  void takeOn(const std::vector<PlacedPeon>& peons);
  void watch(const Ref<StreamPeonProtocol>& peon);
  void startLeader(const SupervisorState& state, const Disks& disks);
  /// Whether this revision, though outdated, must read Kafka for the rows that a lost leader may have shown.
  [[nodiscard]] bool mustReadAgain(const SupervisorState& state) const;
  /// Calls back with null if no worker can have it.
  void startPeon(const Disks& disks, const std::function<void(std::optional<PlacedPeon>)>& then);
  void addFollowers(const std::function<void()>& then);
  void beginEpoch();
  void instructLeader();
  void keepUp();
  void noteDown(const Ref<StreamPeonProtocol>& peon);
  void noteProblem(const std::string& problem);
  void end();

  [[nodiscard]] bool lacksFollowers() const { return followers_.size() + 1 < order_.supervisor.replicas; }

  Actor& supervisor_;
  const SupervisorSetting& setting_;
  const StartStream order_;
  const std::function<void()> ended_;

  std::optional<PlacedPeon> leader_;
  /// Null until the leader has its epoch.
  std::optional<StreamEntry> stream_;
  /// A BeginEpoch is under way. It would fence a leader that is chosen meanwhile.
  bool isBeginning_ = false;
  std::uint64_t leadersLost_ = 0;
  /// Peons that could not start, and leaders that were lost, since this revision was last seen to be current.
  std::uint64_t failures_ = 0;
  std::vector<PlacedPeon> followers_;
  /// The last search for a leader had to find one of these.
  Disks neededDisks_;
  std::optional<std::string> problem_;
  bool hasEnded_ = false;
};

}  // namespace henge
