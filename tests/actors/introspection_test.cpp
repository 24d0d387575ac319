#include <catch2/catch.hpp>

#include "actors/node/chronicle.hpp"
#include "tests/actors/client.hpp"

namespace henge::test {

TEST_CASE("The runtime lists each actor with its parent, and counts what waits for it") {
  Runtime runtime({Runtime::Options::Mode::Simulated});
  const auto parent = runtime.spawn<Chronicle>();
  post(parent.address, [&](Actor&) { runtime.spawn<Chronicle>(); });
  post(parent.address, [](Actor&) {});
  CHECK(runtime.listActors().at(0).mailbox == 2);

  runtime.simulate(0ms);
  const auto actors = runtime.listActors();
  REQUIRE(actors.size() == 2);
  CHECK(actors[0].mailbox == 0);
  CHECK(actors[0].kind == "chronicle");
  CHECK(actors[0].protocol == "ChronicleProtocol");
  CHECK(!actors[0].parent);
  CHECK(actors[1].parent.address == parent.address);

  stopActor(parent);
  runtime.simulate(0ms);
  CHECK(runtime.listActors().size() == 1);
}

TEST_CASE("A chronicle gives its latest events by pages, and says how many are lost") {
  Runtime runtime({Runtime::Options::Mode::Simulated});
  Client client(runtime);
  const auto chronicle = runtime.spawn<Chronicle>();
  NoteEvents events;
  while (events.events.size() < Chronicle::kEventsKept + 5) {
    events.events.push_back({.subject = std::to_string(events.events.size())});
  }
  client.ask(chronicle, events);

  const auto first = client.ask(chronicle, ReadEvents{0});
  CHECK(first.missed == 5);
  CHECK(first.hasMore);
  CHECK(first.events.at(0).subject == "5");
  CHECK(client.ask(chronicle, ReadEvents{first.next}).events.at(0).subject ==
        std::to_string(5 + first.events.size()));

  const auto end = client.ask(chronicle, ReadEvents{});
  CHECK(end.events.empty());
  CHECK(!end.hasMore);
  CHECK(end.next == Chronicle::kEventsKept + 5);
}

}  // namespace henge::test
