#include "tests/simulation/world.hpp"

#include <boost/container_hash/hash.hpp>

namespace henge::simulation {

void World::record(std::string_view text, std::uint64_t number) {
  boost::hash_combine(fingerprint_, std::hash<std::string_view>()(text));
  boost::hash_combine(fingerprint_, number);
  boost::hash_combine(fingerprint_, scheduler.now().time_since_epoch().count());
}

void World::note(const std::string& what, std::string_view detail) {
  ++tally_[what];
  record(what, std::hash<std::string_view>()(detail));
  if (traces_) {
    fmt::print(stderr, "{:8.3f} == {} {}\n", scheduler.seconds(), what, detail);
  }
}

void World::send(const Transit& transit) {
  record(transit.message, (std::uint64_t{transit.from} << 32U) | transit.to);
  if (traces_) {
    fmt::print(stderr, "{:8.3f} {} -> {} {}{}\n", scheduler.seconds(), transit.from, transit.to,
               transit.answer != nullptr ? "answer to " : "",
               transit.message.empty() ? "an actor has ended" : transit.message);
  }
  if (transit.answer != nullptr) {
    inspectAnswer(transit);
  }
  springTraps(transit);
  network.send(transit);
}

void World::atSomeMessage(std::function<void(ProcessNumber)> action) {
  std::next(traps_.begin(), dice.below(traps_.size()))->second.push_back(std::move(action));
}

void World::springTraps(const Transit& transit) {
  for (auto& action : std::exchange(traps_[{transit.message, transit.answer != nullptr}], {})) {
    const auto process = dice.oneIn(2) ? transit.from : transit.to;
    scheduler.after(dice.between(0ms, 2ms), [action = std::move(action), process] { action(process); });
  }
}

/// The counts show that the runs do what they are meant to.
void World::inspectAnswer(const Transit& transit) {
  if (transit.message == "PlaceSegments") {
    for (const auto& move : static_cast<const PlacementPlan*>(transit.answer)->moves) {
      tally_["segments moved"] += move.kind == Move::Kind::Leave ? 1 : 0;
    }
  } else if (transit.message == "Commit") {
    const auto& record = *static_cast<const Record*>(transit.answer);
    scheduler.runAs(0, [&] { checkCommit(record); });
    tally_["stream publishes"] += !record.streams.empty() && !record.segments.empty() ? 1 : 0;
    for (const auto& task : record.tasks) {
      tally_["compactions"] += task.effect == TaskEffect::Swap && task.state == TaskState::Succeeded ? 1 : 0;
    }
  }
}

Ref<MemberProtocol> World::connect(const Endpoint& endpoint, const Ref<MemberProtocol>& expected) {
  const auto found = listeners.find(endpoint);
  if (found == listeners.end() || !network.connect(scheduler.running(), found->second.process)) {
    fail(ErrorKind::Unavailable, "Nothing answers at {}", endpoint.text());
  }
  if (expected && expected != found->second.member) {
    fail(ErrorKind::Conflict, "Another node is at {}", endpoint.text());
  }
  return found->second.member;
}

void World::submit(std::function<void()> job) {
  const auto process = scheduler.running();
  const auto longest = slowProcesses.contains(process) ? 3000ms : dice.oneIn(20) ? 200ms : 2ms;
  scheduler.after(dice.between(0ms, longest), std::move(job), process);
}

}  // namespace henge::simulation
