#include "tests/actors/simulated_cluster.hpp"

namespace henge::test {
namespace {

TEST_CASE("Replicas spread over new historicals, and no query fails, while messages are lost") {
  const auto seed = GENERATE(1, 2, 3);
  CAPTURE(seed);
  SimulatedCluster cluster(seed);
  std::vector historicals{cluster.start({Role::Historical})};
  cluster.load(1, (12 * 180) - 1, false);
  cluster.pass(5s);
  cluster.loseOneIn(15);
  for (int step = 0; step < 200; ++step) {
    if (step % 10 == 0 && historicals.size() < 4) {
      historicals.push_back(cluster.start({Role::Historical}));
    }
    REQUIRE(cluster.count() == EventCounts{{1, (12 * 180) - 1}});
    cluster.pass(2s);
  }
  cluster.loseOneIn(0);
  cluster.pass(10min);
  for (const auto& historical : historicals) {
    CHECK(cluster.segmentsServedBy(historical) == 6);
  }
}

TEST_CASE("A copy is not dropped while a broker may still read it") {
  SimulatedCluster cluster(1);
  const auto first = cluster.start({Role::Historical});
  const auto second = cluster.start({Role::Historical});
  cluster.load(1, (3 * 180) - 1, false);
  cluster.pass(5s);
  cluster.loseEvery("SyncView");
  const auto third = cluster.start({Role::Historical});
  cluster.pass(2min);
  CHECK(cluster.segmentsServedBy(third) == 2);
  CHECK(cluster.segmentsServedBy(first) + cluster.segmentsServedBy(second) == 6);
  cluster.loseEvery("");
  cluster.pass(1min);
  CHECK(cluster.segmentsServedBy(first) + cluster.segmentsServedBy(second) == 4);
}

TEST_CASE("Only the copies that a lost historical had loaded wait for it") {
  SimulatedCluster cluster(1);
  const auto first = cluster.start({Role::Historical});
  const auto second = cluster.start({Role::Historical});
  const bool hasLoaded = GENERATE(true, false);
  cluster.loseEvery(hasLoaded ? "" : "LoadSegment");
  cluster.load(1, 100, false);
  cluster.pass(5s);
  cluster.loseEvery("");
  stopActor(first.historical);
  stopActor(second.historical);
  const auto third = cluster.start({Role::Historical});
  cluster.pass(55s);
  CHECK(cluster.segmentsServedBy(third) == (hasLoaded ? 0 : 1));
  cluster.pass(10s);
  CHECK(cluster.count() == EventCounts{{1, 100}});
}

}  // namespace
}  // namespace henge::test
