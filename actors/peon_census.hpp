// Finds stream peons by asking those who run them, which needs neither the catalog nor an overlord.
#pragma once

#include "actors/runtime/actor.hpp"

namespace henge {

using PeonsFound = std::function<void(std::vector<PeonState>)>;

/// Gathers the peons that several answers name, and passes them on with the last answer.
class PeonTally {
 public:
  PeonTally(std::size_t answers, PeonsFound then) : unanswered_(answers), then_(std::move(then)) {}

  void add(std::vector<PeonState> peons) {
    std::ranges::move(peons, std::back_inserter(peons_));
    if (--unanswered_ == 0) {
      then_(std::move(peons_));
    }
  }

 private:
  std::size_t unanswered_;
  PeonsFound then_;
  std::vector<PeonState> peons_;
};

/// Asks every worker of the directory. One that stays silent for a few seconds counts as having none.
void findPeons(Actor& actor, const Directory& directory, const ListPeons& message, PeonsFound then);

}  // namespace henge
