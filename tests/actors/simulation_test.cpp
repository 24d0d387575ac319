#include "tests/actors/answer_check.hpp"

namespace henge::test {
namespace {

TEST_CASE("A stream's totals never dip or double while messages between actors are lost") {
  const auto seed = GENERATE(1, 2, 3, 4);
  CAPTURE(seed);
  SimulatedCluster cluster(seed);
  cluster.start({Role::Historical});
  cluster.start({Role::Historical});
  cluster.kafka().addPartition();
  cluster.kafka().addPartition();
  cluster.loseOneIn(20);
  cluster.supervise();

  EventCounts before;
  for (int step = 0; step < 600; ++step) {
    if (step == 200) {
      cluster.kafka().addPartition();
    }
    cluster.produce();
    cluster.pass(500ms);
    auto counts = cluster.count();
    for (const auto& [partition, count] : before) {
      REQUIRE(counts[partition] >= count);
    }
    before = counts;
  }
  cluster.loseOneIn(0);
  CHECK(cluster.progress().published.at({"events", 0}).value > 0);

  cluster.pass(6min);
  CHECK(cluster.count() == cluster.produced());
  CHECK(cluster.hasCompacted());
  const auto progress = cluster.progress();
  CHECK(progress.published == progress.offsets);
  CHECK(progress.rowsInMemory + progress.rowsPersisted + progress.rowsSealed == 0);
}

TEST_CASE("With two replicas, losing a worker and its disk's unsynced writes changes no answer") {
  const auto kind = GENERATE(StreamKind::Kafka, StreamKind::Push);
  const auto workers = GENERATE(2U, 3U);
  CAPTURE(kind, workers);
  SimulatedCluster cluster(workers, workers);
  cluster.start({Role::Historical});
  cluster.kafka().addPartition();
  cluster.kafka().addPartition();
  cluster.supervise(kind, 2, 2);
  if (kind == StreamKind::Push) {
    cluster.startPusher(0, 400);
    cluster.startPusher(1, 400);
  }
  AnswerCheck answers(cluster);
  const auto work = [&](std::uint64_t steps) {
    for (; steps > 0; --steps) {
      cluster.produce();
      cluster.pass(500ms);
      answers.ask();
    }
  };
  for (int kills = 0; kills < 8; ++kills) {
    work(10 + cluster.draw(10));
    REQUIRE(haveStandbys(cluster.groups()));
    auto& victim = cluster.machine(cluster.draw(workers));
    cluster.justBefore("FetchRows", [&] { cluster.switchOff(victim); });
    answers.ask();
    work(cluster.draw(10));
    cluster.switchOn(victim);
  }
  cluster.pass(2min);
  CHECK(cluster.count() ==
        (kind == StreamKind::Kafka ? cluster.produced() : EventCounts{{0, 400}, {1, 400}}));
}

TEST_CASE("Acknowledged pushes count once through failing disks, power losses, lost messages and new specs") {
  const auto seed = GENERATE(1, 2, 3, 4);
  CAPTURE(seed);
  SimulatedCluster cluster(seed, 3);
  cluster.start({Role::Historical});
  const auto supervise = [&] {
    cluster.loseOneIn(0);
    cluster.supervise(StreamKind::Push, 1 + cluster.draw(3), 1 + cluster.draw(3));
    cluster.loseOneIn(seed % 2 == 0 ? 50 : 0);
  };
  supervise();
  cluster.startPusher(0, 300);
  cluster.startPusher(1, 300);
  AnswerCheck answers(cluster);
  for (int step = 0, answered = 0; answered < 50 || cluster.acknowledged().at(0) < 150; ++step) {
    REQUIRE(step < 5000);
    auto& machine = cluster.machine(cluster.draw(3));
    if (!machine.node) {
      cluster.switchOn(machine);
    } else if (cluster.draw(3) == 0) {
      machine.disk.failAfter(cluster.draw(6));
      cluster.pass(100ms * cluster.draw(10));
      cluster.switchOff(machine);
    } else if (cluster.draw(8) == 0) {
      supervise();
    }
    cluster.pass(100ms * cluster.draw(30));
    answered += answers.tryToAsk() ? 1 : 0;
  }

  cluster.loseOneIn(0);
  for (std::size_t number = 0; number < 3; ++number) {
    if (!cluster.machine(number).node) {
      cluster.switchOn(cluster.machine(number));
    }
  }
  cluster.pass(7min);
  CHECK(cluster.acknowledged() == EventCounts{{0, 300}, {1, 300}});
  CHECK(cluster.count() == cluster.acknowledged());
  CHECK(cluster.progress().published == cluster.progress().offsets);
}

TEST_CASE("No answer lacks an acknowledged push because the coordinator is behind the catalog") {
  SimulatedCluster cluster(1);
  cluster.supervise(StreamKind::Push);
  cluster.pass(1s);
  cluster.loseEvery("FollowCatalog");
  cluster.startPusher(0, 1);
  cluster.pass(1s);
  cluster.switchOff(cluster.machine(0));
  AnswerCheck(cluster).tryToAsk();

  cluster.loseEvery("");
  cluster.switchOn(cluster.machine(0));
  cluster.pass(1min);
  CHECK(cluster.count() == EventCounts{{0, 1}});
}

TEST_CASE("A missing disk is not reported any more once its pushes are given up") {
  SimulatedCluster cluster(1);
  cluster.supervise(StreamKind::Push);
  cluster.startPusher(0, 1);
  cluster.pass(1s);
  cluster.switchOff(cluster.machine(0));
  cluster.pass(5s);
  CHECK_THAT(cluster.progress().problems.at(0), Catch::Contains("only in the logs on disks"));
  cluster.reset();
  cluster.pass(1s);
  CHECK(cluster.progress().problems.empty());
  CHECK(cluster.count().empty());
}

void damageFirstPush(MemoryFileSystem& disk) {
  for (const auto& name : disk.list("/data/push-log")) {
    if (const auto folder = Path("/data/push-log") / name; disk.isFolder(folder)) {
      const auto file = folder / disk.list(folder).at(0);
      auto bytes = std::string(disk.map(file).bytes());
      bytes.at(bytes.find("source")) = 'S';
      disk.remove(file);
      disk.append(file, bytes);
      disk.sync(file);
      disk.sync(folder);
    }
  }
}

TEST_CASE("A damaged push log is named as a gap until a sound copy returns") {
  SimulatedCluster cluster(1, 2);
  cluster.supervise(StreamKind::Push, 1, 2);
  cluster.startPusher(0, 10);
  cluster.pass(10s);
  auto& damaged = cluster.machine(0);
  auto& sound = cluster.machine(1);
  cluster.switchOff(damaged);
  cluster.switchOff(sound);
  cluster.pass(1s);
  damaged.disk.losePower();
  damageFirstPush(damaged.disk);

  cluster.switchOn(damaged);
  CHECK_FAILS(cluster.count(), Unavailable, "supervisor [events]");
  CHECK_THAT(cluster.progress().problems.at(0), Catch::Contains("(damaged)"));
  cluster.switchOn(sound);
  CHECK(cluster.count() == EventCounts{{0, 10}});
}

TEST_CASE("A peon keeps published rows queryable until there is a historical") {
  SimulatedCluster cluster(1);
  cluster.kafka().addPartition();
  cluster.supervise();
  for (int step = 0; step < 60; ++step) {
    cluster.produce();
    cluster.pass(1s);
  }
  CHECK(cluster.progress().rowsSealed > 0);
  CHECK(cluster.count() == cluster.produced());

  cluster.start({Role::Historical});
  cluster.pass(1s);
  CHECK(cluster.progress().rowsSealed == 0);
  CHECK(cluster.count() == cluster.produced());
}

TEST_CASE("A replace is one step, and has been taken when its task says so") {
  const auto seed = GENERATE(1, 2, 3, 4);
  CAPTURE(seed);
  SimulatedCluster cluster(seed);
  const auto first = cluster.start({Role::Historical});
  const auto second = cluster.start({Role::Historical});
  cluster.loseOneIn(10);
  EventCounts before;
  for (std::int64_t source = 1; source <= 4; ++source) {
    const bool appends = source == 3;
    auto after = appends ? before : EventCounts();
    after[source] = 500;
    const auto task = cluster.load(source, 500, appends);
    // An hour, because a historical waits minutes for each load whose message was lost.
    for (int step = 0; step < 18'000 && cluster.stateOf(task) == TaskState::Running; ++step) {
      const auto counts = cluster.count();
      REQUIRE((counts == before || counts == after));
      cluster.pass(200ms);
    }
    INFO(cluster.logOf(task));
    REQUIRE(cluster.stateOf(task) == TaskState::Succeeded);
    REQUIRE(cluster.count() == after);
    before = after;
  }
  cluster.loseOneIn(0);
  cluster.pass(6min);
  CHECK(cluster.segmentsServedBy(first) + cluster.segmentsServedBy(second) == 2 * 3);
}

TEST_CASE("The segments of a lost historical are named as missing until another has them") {
  SimulatedCluster cluster(1);
  const auto first = cluster.start({Role::Historical});
  cluster.load(1, 500, false);
  cluster.pass(1s);
  REQUIRE(cluster.count() == EventCounts{{1, 500}});

  stopActor(first.historical);
  cluster.pass(10ms);
  CHECK_FAILS(cluster.count(), Unavailable, "events_1970-01-01T00:00:00.000Z");

  cluster.start({Role::Historical});
  CHECK(cluster.count() == EventCounts{{1, 500}});
}

}  // namespace
}  // namespace henge::test
