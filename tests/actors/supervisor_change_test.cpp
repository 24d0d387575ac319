// Changes to a Kafka supervisor that come while its unpublished rows are with no peon.
#include "tests/actors/simulated_cluster.hpp"

namespace henge::test {
namespace {

enum class SupervisorEdit : std::uint8_t { Update, Suspension, Termination };

void edit(SimulatedCluster& cluster, SupervisorEdit how) {
  if (how == SupervisorEdit::Update) {
    // It would make no row of these events.
    auto spec = cluster.askOverlord(ListSupervisors{}).at(0).spec;
    spec.insert(spec.find(R"("t")") + 1, "renamed");
    cluster.askOverlord(PostSupervisor{readStreamSpec(spec).supervisor});
  } else if (how == SupervisorEdit::Suspension) {
    cluster.askOverlord(SuspendSupervisor{{{"events"}, true}});
  } else {
    cluster.askOverlord(TerminateSupervisor{{"events"}});
  }
}

void startTwoGroups(SimulatedCluster& cluster) {
  cluster.start({Role::Historical});
  cluster.kafka().addPartition();
  cluster.kafka().addPartition();
  cluster.supervise(StreamKind::Kafka, 2);
  cluster.pass(1s);
}

void showRowsAndLoseThem(SimulatedCluster& cluster) {
  for (int event = 0; event < 20; ++event) {
    cluster.produce();
  }
  cluster.pass(1s);
  REQUIRE(cluster.count() == cluster.produced());
  cluster.switchOff(cluster.machine(0));
  cluster.pass(1s);
  REQUIRE(cluster.count().empty());
}

TEST_CASE("A change of a supervisor waits until the rows that were shown have been read again") {
  using enum SupervisorEdit;
  const auto how = GENERATE(Update, Suspension, Termination);
  const bool isWorkerBack = GENERATE(false, true);
  CAPTURE(how, isWorkerBack);
  SimulatedCluster cluster(1);
  startTwoGroups(cluster);
  showRowsAndLoseThem(cluster);
  const auto shown = cluster.produced();

  cluster.kafka().holdSurveys();
  if (isWorkerBack) {
    cluster.switchOn(cluster.machine(0));
    cluster.pass(1s);
  }
  edit(cluster, how);
  if (!isWorkerBack) {
    cluster.pass(10min);
    cluster.switchOn(cluster.machine(0));
  }
  cluster.pass(5s);
  cluster.kafka().releaseSurveys();
  cluster.pass(5s);
  cluster.produce();
  cluster.pass(5s);
  cluster.switchOff(cluster.machine(0));
  CHECK(cluster.count() == shown);
}

TEST_CASE("A change waits for a leader that was lost while it drained") {
  SimulatedCluster cluster(1);
  startTwoGroups(cluster);
  for (int event = 0; event < 20; ++event) {
    cluster.produce();
  }
  cluster.pass(1s);
  cluster.loseEvery("ReportStream");
  edit(cluster, SupervisorEdit::Termination);
  cluster.switchOff(cluster.machine(0));
  cluster.loseEvery("");
  cluster.switchOn(cluster.machine(0));
  cluster.pass(5s);
  CHECK(cluster.count() == cluster.produced());
}

bool isRunBy(SimulatedCluster& cluster, Position revision) {
  const auto groups = cluster.groups();
  return !groups.empty() && groups.at(0).revision == revision;
}

TEST_CASE("While Kafka is silent, a change waits only for a while, and only for rows that may be missing") {
  enum class Case : std::uint8_t { RowsLost, RowsLostAndReset, Drained };
  const auto which = GENERATE(Case::RowsLost, Case::RowsLostAndReset, Case::Drained);
  CAPTURE(which);
  SimulatedCluster cluster(1);
  startTwoGroups(cluster);
  if (which == Case::Drained) {
    cluster.kafka().holdSurveys();
    cluster.supervise(StreamKind::Kafka, 2, 2);
  } else {
    showRowsAndLoseThem(cluster);
    cluster.kafka().holdSurveys();
    cluster.switchOn(cluster.machine(0));
  }
  cluster.pass(2s);
  which == Case::RowsLostAndReset ? cluster.reset() : edit(cluster, SupervisorEdit::Suspension);
  const auto revision = cluster.askOverlord(ListSupervisors{}).at(0).revision;
  cluster.pass(2s);
  CHECK(isRunBy(cluster, revision) == (which != Case::RowsLost));
  cluster.pass(15s);
  CHECK(isRunBy(cluster, revision));
}

TEST_CASE("A leader that gives up handing off has no heir of its spec") {
  SimulatedCluster cluster(1);
  cluster.kafka().addPartition();
  cluster.supervise();
  cluster.produce();
  cluster.pass(1s);
  edit(cluster, SupervisorEdit::Suspension);
  cluster.pass(70s);
  CHECK(isRunBy(cluster, cluster.askOverlord(ListSupervisors{}).at(0).revision));
}

TEST_CASE("A spec whose peons cannot start makes way for the next") {
  SimulatedCluster cluster(1);
  startTwoGroups(cluster);
  showRowsAndLoseThem(cluster);
  cluster.loseEvery("StartStream");
  cluster.switchOn(cluster.machine(0));
  edit(cluster, SupervisorEdit::Suspension);
  cluster.pass(10min);
  CHECK(isRunBy(cluster, cluster.askOverlord(ListSupervisors{}).at(0).revision));
}

}  // namespace
}  // namespace henge::test
