// Requests for news that an actor holds until it has some, or for kLongPoll at most.
#pragma once

#include <map>

#include "actors/runtime/actor.hpp"

namespace henge {

class LongPolls {
 public:
  explicit LongPolls(Actor& actor) : actor_(actor) {}

  /// `answer` is called once, and works out the answer then.
  void hold(std::function<void()> answer) {
    const auto number = ++lastNumber_;
    const auto timer = actor_.after(kLongPoll, [this, number] { held_.extract(number).mapped().answer(); });
    held_.emplace(number, Held{timer, std::move(answer)});
  }

  void answerAll() {
    for (const auto& [number, held] : std::exchange(held_, {})) {
      actor_.cancel(held.timer);
      held.answer();
    }
  }

 private:
  struct Held {
    Ticket timer;
    std::function<void()> answer;
  };

  Actor& actor_;
  std::uint64_t lastNumber_ = 0;
  std::map<std::uint64_t, Held> held_;
};

}  // namespace henge
