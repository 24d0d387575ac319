// The links between processes, which behave as TCP with heartbeats does: each keeps its order, holds its
// messages while it is cut, and breaks once it has been silent for too long. Each end learns that by itself.
#pragma once

#include <deque>

#include "tests/simulation/scheduler.hpp"

namespace henge::simulation {

class Network {
 public:
  Network(Scheduler& scheduler, Runtime& runtime, Dice& dice)
      : scheduler_(scheduler), runtime_(runtime), dice_(dice) {}

  [[nodiscard]] bool hasLink(ProcessNumber from, ProcessNumber to) const;
  void send(const Transit& transit);
  /// False if the other does not answer.
  bool connect(ProcessNumber from, ProcessNumber to);

  /// What it has sent still arrives. Then its kernel closes the links, unless it has lost power too.
  void noteEnded(ProcessNumber process, bool closesLinks);
  /// These calls nest.
  void setFrozen(ProcessNumber process, bool isFrozen);
  void setCut(ProcessNumber one, ProcessNumber other, bool isCut);

  /// A real link loses nothing unless it breaks. This stands for every reason that a request may time out.
  std::uint64_t losesOneIn = 0;
  Millis longestDelay = 2ms;

 private:
  using Ends = std::pair<ProcessNumber, ProcessNumber>;

  /// One direction.
  struct Link {
    /// As far as the sender knows.
    bool isUp = false;
    int cuts = 0;
    /// Changes whenever a silence ends or the link is made again, which calls off a pending break.
    std::uint64_t era = 0;
    std::deque<Action> queue{};
    SteadyTime lastArrival{};
  };

  [[nodiscard]] bool isSilent(Ends ends);
  void enqueue(Ends ends, Action arrive);
  void deliverNext(Ends ends);
  /// For after a change to whether the link is silent.
  void watch(Ends ends, bool wasSilent);
  void breakEnd(Ends ends);

  Scheduler& scheduler_;
  Runtime& runtime_;
  Dice& dice_;
  std::map<Ends, Link> links_;
  std::map<ProcessNumber, int> freezes_;
};

}  // namespace henge::simulation
