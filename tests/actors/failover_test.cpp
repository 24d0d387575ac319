// Streams and tasks while the coordinator or the overlord is replaced.
#include "actors/overlord/adoption.hpp"
#include "tests/actors/answer_check.hpp"

namespace henge::test {
namespace {

/// Two workers, and a coordinator and an overlord that can be stopped.
class Failovers : public SimulatedCluster {
 public:
  explicit Failovers(std::uint64_t seed = 1)
      : SimulatedCluster(seed, 2, {Role::Coordinator, Role::Overlord}) {
    start({Role::Historical});
    kafka().addPartition();
    kafka().addPartition();
  }

  void work(std::uint64_t steps) {
    for (; steps > 0; --steps) {
      produce();
      pass(500ms);
      answers_.ask();
    }
  }

  std::vector<Ref<StreamPeonProtocol>> peons() {
    std::vector<Ref<StreamPeonProtocol>> all;
    for (const auto& group : groups()) {
      all.push_back(group.leader.value().peon);
      std::ranges::transform(group.followers, std::back_inserter(all), &PlacedPeon::peon);
    }
    return all;
  }

  Machine& leadingMachine() {
    return machine(groups().at(0).leader.value().node == machine(0).node.value().id ? 0 : 1);
  }

  std::size_t peonsOn(const Machine& machine) { return ask(machine.node.value().worker, ListPeons{}).size(); }

  void showOverlord(const std::vector<const Machine*>& machines) {
    Directory directory{1, {nodeApart(Role::Coordinator), NodeInfo{{"another"}}}};
    for (const auto* machine : machines) {
      directory.nodes.push_back(machine->node.value());
    }
    askOverlord(DirectoryChanged{directory});
  }

 private:
  AnswerCheck answers_{*this};
};

TEST_CASE("Peons outlive the coordinator and the overlord, and no answer shrinks or fails") {
  const auto kind = GENERATE(StreamKind::Kafka, StreamKind::Push);
  const auto replicas = GENERATE(1U, 2U);
  CAPTURE(kind, replicas);
  Failovers cluster(replicas);
  cluster.supervise(kind, 2, replicas);
  if (kind == StreamKind::Push) {
    cluster.startPusher(0, 100);
  }
  cluster.work(6);
  const auto peons = cluster.peons();
  REQUIRE(peons.size() == 2 * replicas);
  for (int round = 0; round < 6; ++round) {
    const auto role = round % 2 == 0 ? Role::Coordinator : Role::Overlord;
    cluster.stopApart(role);
    cluster.work(cluster.draw(12));
    cluster.startApart(role);
    cluster.work(4 + cluster.draw(8));
    REQUIRE(cluster.peons() == peons);
  }
  cluster.pass(1min);
  CHECK(cluster.count() == (kind == StreamKind::Kafka ? cluster.produced() : EventCounts{{0, 100}}));
  CHECK(cluster.progress().published == cluster.progress().offsets);
}

TEST_CASE("A standby takes over from a worker that is lost together with the overlord or the coordinator") {
  const auto kind = GENERATE(StreamKind::Kafka, StreamKind::Push);
  const auto seed = GENERATE(1, 2, 3);
  CAPTURE(kind, seed);
  Failovers cluster(seed);
  cluster.supervise(kind, 2, 2);
  if (kind == StreamKind::Push) {
    cluster.startPusher(0, 150);
  }
  for (int round = 0; round < 4; ++round) {
    cluster.work(16 + cluster.draw(10));
    REQUIRE(haveStandbys(cluster.groups()));
    const auto role = round % 2 == 0 ? Role::Overlord : Role::Coordinator;
    auto& victim = cluster.machine(cluster.draw(2));
    cluster.switchOff(victim);
    cluster.stopApart(role);
    cluster.pass(1s * cluster.draw(10));
    cluster.startApart(role);
    // So that only the standby's own rows can keep an answer from shrinking.
    cluster.kafka().holdSurveys();
    cluster.work(2 + cluster.draw(6));
    cluster.kafka().releaseSurveys();
    cluster.switchOn(victim);
  }
  cluster.pass(1min);
  CHECK(cluster.count() == (kind == StreamKind::Kafka ? cluster.produced() : EventCounts{{0, 150}}));
}

TEST_CASE("Without a coordinator, Kafka is read on and queries have its new rows") {
  Failovers cluster;
  cluster.supervise();
  cluster.work(4);
  cluster.stopApart(Role::Coordinator);
  cluster.work(100);
  CHECK(cluster.count() == cluster.produced());
}

TEST_CASE("A new overlord waits a moment for the worker that has the leader") {
  const auto replicas = GENERATE(1U, 2U);
  Failovers cluster;
  cluster.supervise(StreamKind::Kafka, 1, replicas);
  cluster.work(6);
  const auto peons = cluster.peons();
  const auto* late = &cluster.leadingMachine();
  const auto* early = &cluster.machine(late == &cluster.machine(0) ? 1 : 0);
  cluster.stopApart(Role::Overlord);
  cluster.spawnOverlord();
  cluster.showOverlord({early});
  cluster.work(3);
  cluster.showOverlord({early, late});
  cluster.work(1);
  CHECK(cluster.peons() == peons);
}

TEST_CASE("A leader that a new overlord could not find ends once it has been replaced") {
  Failovers cluster;
  cluster.supervise(StreamKind::Kafka, 1, 2);
  cluster.work(6);
  const auto standby = cluster.peons().at(1);
  const auto* hidden = &cluster.leadingMachine();
  cluster.stopApart(Role::Overlord);
  cluster.spawnOverlord();
  cluster.showOverlord({&cluster.machine(hidden == &cluster.machine(0) ? 1 : 0)});
  cluster.work(10);
  CHECK(cluster.peons() == std::vector{standby});
  CHECK(cluster.peonsOn(*hidden) == 0);
  CHECK(cluster.count() == cluster.produced());
}

TEST_CASE("A change that the last overlord did not see through is finished by the next, and leaves no peon") {
  const bool terminates = GENERATE(false, true);
  const bool losesLeader = GENERATE(false, true);
  CAPTURE(terminates, losesLeader);
  Failovers cluster;
  cluster.supervise(StreamKind::Kafka, 1, 2);
  cluster.work(10);
  auto& leading = cluster.leadingMachine();
  const auto shown = cluster.produced();
  cluster.stopApart(Role::Overlord);
  if (losesLeader) {
    cluster.switchOff(leading);
  }
  cluster.commit(terminates ? Change(EndSupervisor{{"events"}}) : Change(SetSuspended{{"events"}, true}));
  cluster.pass(2s);
  cluster.startApart(Role::Overlord);
  if (losesLeader) {
    cluster.switchOn(leading);
  }
  cluster.pass(10s);
  cluster.produce();
  cluster.pass(2s);
  CHECK(cluster.count() == shown);
  CHECK(cluster.peonsOn(cluster.machine(0)) + cluster.peonsOn(cluster.machine(1)) == (terminates ? 0 : 2));
  if (!terminates) {
    CHECK(cluster.groups().at(0).revision == cluster.askOverlord(ListSupervisors{}).at(0).revision);
  }
}

TEST_CASE("An overlord stops at a later term, and workers refuse an earlier one") {
  Failovers cluster;
  cluster.stopApart(Role::Overlord);
  const auto term = cluster.commit(TakeOverTasks{}).position;
  cluster.spawnOverlord(term);
  cluster.showOverlord({&cluster.machine(0)});
  cluster.supervise();
  cluster.work(4);
  CHECK(cluster.count() == cluster.produced());

  const auto later = cluster.commit(TakeOverTasks{}).position;
  cluster.pass(100ms);
  CHECK_FAILS(cluster.askOverlord(GetStatus{}), Unavailable, "overlord is down");
  const auto worker = cluster.machine(0).node.value().worker;
  const auto peon = cluster.ask(worker, ListPeons{{}, later}).at(0);
  CHECK_FAILS(cluster.ask(worker, StartStream{peon.supervisor, peon.stream, {}, term}), Conflict,
              "Another overlord");
  cluster.work(2);
  CHECK(cluster.count() == cluster.produced());
}

TEST_CASE("The heir is the follower that has the most of what is unpublished") {
  const Version epoch{Timestamp(2s)};
  const auto peon = [&](const char* node, std::uint64_t firstGeneration, std::uint64_t offsetSum) {
    return PeonState{{{}, {node}}, {}, {}, epoch, false, firstGeneration, offsetSum};
  };
  std::vector peons{peon("idle", 0, 0),     peon("joining", 6, 90), peon("dropped", 5, 70),
                    peon("standby", 4, 90), peon("fenced", 4, 99),  peon("outdated", 4, 99)};
  peons[0].epoch.reset();
  peons[4].leads = true;
  peons[4].epoch = Version{Timestamp(1s)};
  peons[5].supervisor.revision = {7};
  const auto succession = successionOf({.key = {}, .epoch = epoch, .generation = 5}, {}, peons);
  CHECK_FALSE(succession.leader);
  std::vector<std::string> heirs;
  heirs.reserve(succession.heirs.size());
  for (const auto& heir : succession.heirs) {
    heirs.push_back(heir.node.value);
  }
  CHECK(heirs == std::vector<std::string>{"standby", "dropped", "joining", "idle"});
}

TEST_CASE("A task keeps its attempt when the coordinator is replaced at any of its steps") {
  const auto* step = GENERATE("FlushStreams", "GetTaskSpec", "RunOrder", "StageSegments", "AwaitQueryable");
  CAPTURE(step);
  Failovers cluster;
  cluster.loseEvery(step);
  const auto task = cluster.load(1, 100, false);
  cluster.pass(1s);
  cluster.stopApart(Role::Coordinator);
  cluster.loseEvery("");
  cluster.startApart(Role::Coordinator);
  cluster.pass(40s);
  const auto entry = cluster.askOverlord(GetTask{task});
  CHECK(entry.state == TaskState::Succeeded);
  CHECK(entry.attempts == 1);
  CHECK(cluster.count() == EventCounts{{1, 100}});
}

TEST_CASE("A task's segments are loaded under the coordinator that publishes them") {
  Failovers cluster;
  cluster.justBefore("StageSegments", [&] { cluster.loseEvery("Commit"); });
  const auto task = cluster.load(1, 100, false);
  cluster.pass(5s);
  cluster.stopApart(Role::Coordinator);
  cluster.loseEvery("StageSegments");
  cluster.startApart(Role::Coordinator);
  cluster.pass(10s);
  CHECK(cluster.count().empty());
  cluster.loseEvery("");
  cluster.pass(40s);
  CHECK(cluster.stateOf(task) == TaskState::Succeeded);
  CHECK(cluster.count() == EventCounts{{1, 100}});
}

TEST_CASE("A new overlord does not say SUCCESS of a task whose rows a broker lacks") {
  Failovers cluster;
  cluster.loseEvery("SyncView");
  const auto task = cluster.load(1, 100, true);
  cluster.pass(1s);
  cluster.stopApart(Role::Overlord);
  cluster.startApart(Role::Overlord);
  CHECK_FAILS(cluster.stateOf(task), Unavailable, "that the brokers have");
  cluster.loseEvery("");
  cluster.pass(20s);
  CHECK(cluster.stateOf(task) == TaskState::Succeeded);
  CHECK(cluster.count() == EventCounts{{1, 100}});
}

TEST_CASE("Changes of overlord do not use up a task's three attempts, but ten end it") {
  const auto changes = GENERATE(5U, 10U);
  Failovers cluster;
  cluster.loseEvery("RunOrder");
  const auto task = cluster.load(1, 100, true);
  for (auto change = 0U; change < changes; ++change) {
    cluster.pass(1s);
    cluster.stopApart(Role::Overlord);
    cluster.startApart(Role::Overlord);
  }
  cluster.loseEvery("");
  cluster.pass(40s);
  CHECK(cluster.stateOf(task) == (changes < 10 ? TaskState::Succeeded : TaskState::Failed));
  CHECK(cluster.count() == (changes < 10 ? EventCounts{{1, 100}} : EventCounts()));
}

}  // namespace
}  // namespace henge::test
