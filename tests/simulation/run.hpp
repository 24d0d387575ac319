// One seed's run:
//
//   start --> clients write and query while faults strike --> all is mended, and must settle
//         --> every machine is replaced by an empty one --> the same answers, and no stray file
#pragma once

#include "tests/simulation/world.hpp"

namespace henge::simulation {

struct Outcome {
  /// The promise that was broken.
  std::optional<std::string> problem;
  std::uint64_t fingerprint = 0;
  Tally tally;
};

/// `traces` prints each message, fault and answer.
Outcome runSeed(std::uint64_t seed, bool traces);

}  // namespace henge::simulation
