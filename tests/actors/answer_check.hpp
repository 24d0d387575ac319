// What must hold of a simulated stream, whatever is done to its cluster.
#pragma once

#include "tests/actors/simulated_cluster.hpp"

namespace henge::test {

/// Each answer must have all that was acknowledged before it, and all that the one before it had.
class AnswerCheck {
 public:
  explicit AnswerCheck(SimulatedCluster& cluster) : cluster_(cluster) {}

  void ask() {
    const auto promised = cluster_.acknowledged();
    auto counts = cluster_.count();
    for (const auto& least : {promised, before_}) {
      for (const auto& [source, count] : least) {
        REQUIRE(counts[source] >= count);
      }
    }
    before_ = counts;
  }

  /// False if the query named a gap.
  bool tryToAsk() {
    try {
      ask();
      return true;
    } catch (const Error& error) {
      INFO(error.what());
      REQUIRE(isTransient(error));
      return false;
    }
  }

 private:
  SimulatedCluster& cluster_;
  EventCounts before_;
};

inline bool haveStandbys(const std::vector<GroupReport>& groups) {
  return !groups.empty() && std::ranges::all_of(groups, [](const GroupReport& group) {
    return group.progress && !group.progress->standbys.empty();
  });
}

}  // namespace henge::test
