// Every choice in a simulation comes from here, so that its seed decides all of them.
#pragma once

#include "base/clock.hpp"

namespace henge::simulation {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}

  std::uint64_t below(std::uint64_t end) { return random_.next() % end; }
  /// Never for zero.
  bool oneIn(std::uint64_t times) { return times > 0 && below(times) == 0; }
  Millis between(Millis least, Millis most) { return least + Millis(below((most - least).count() + 1)); }

  template <class Choices>
  auto& among(Choices& choices) {
    return choices[below(choices.size())];
  }

  Random& random() { return random_; }

 private:
  Random random_;
};

}  // namespace henge::simulation
