// Keeps a node's latest events.
#pragma once

#include <deque>

#include "actors/runtime/actor.hpp"

namespace henge {

class Chronicle final : public Actor {
 public:
  using Speaks = ChronicleProtocol;

  static constexpr std::size_t kEventsKept = 10'000;
  static constexpr std::size_t kEventsPerPage = 2000;

  void on(NoteEvents message) {
    next_ += message.events.size();
    std::ranges::move(message.events, std::back_inserter(events_));
    while (events_.size() > kEventsKept) {
      events_.pop_front();
    }
  }

  [[nodiscard]] EventPage on(ReadEvents message) const {
    const auto first = next_ - events_.size();
    const auto asked = std::min(message.from.value_or(next_), next_);
    const auto from = std::max(asked, first);
    const auto to = std::min(from + kEventsPerPage, next_);
    return {{events_.begin() + (from - first), events_.begin() + (to - first)}, to, from - asked, to < next_};
  }

  [[nodiscard]] Status status() const override { return {{"events", std::to_string(next_)}}; }

 private:
  std::deque<ClusterEvent> events_;
  std::uint64_t next_ = 0;
};

}  // namespace henge
