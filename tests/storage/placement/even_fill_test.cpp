#include "tests/storage/placement/model_cluster.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

constexpr std::uint64_t kTerabyte = 1'000'000'000'000;

/// Checks each move against what no plan may do.
struct CheckedCluster : ModelCluster {
  [[nodiscard]] std::size_t servedCopies(SegmentNumber segment) const {
    return std::ranges::count(state.segments[segment].copies, CopyStage::Served, &CopyState::stage);
  }

  PlacementPlan step() {
    auto plan = EvenFillPolicy().plan(state);
    bool isSafe = true;
    for (const auto& move : plan.moves) {
      const auto& copies = state.segments[move.segment].copies;
      const auto copy = std::ranges::find(copies, move.node, &CopyState::node);
      const auto& node = state.nodes[move.node];
      if (copy == copies.end()) {
        isSafe = isSafe && move.kind == Move::Kind::Load && node.presence == Presence::Present &&
                 node.hasRoomFor(state.segments[move.segment].bytes);
      } else {
        isSafe = isSafe && (move.kind != Move::Kind::Load || copy->isLeaving);
      }
      make(move);
      isSafe = isSafe && (move.kind != Move::Kind::Drop || servedCopies(move.segment) >= leastServed);
    }
    REQUIRE(isSafe);
    return plan;
  }

  static std::size_t count(const PlacementPlan& plan, Move::Kind kind) {
    return std::ranges::count(plan.moves, kind, &Move::kind);
  }

  /// Returns how many copies were loaded.
  std::size_t settle() {
    std::size_t loads = 0;
    for (int round = 0;; ++round) {
      REQUIRE(round < 1000);
      finishLoads();
      const auto plan = step();
      if (plan.moves.empty()) {
        return loads;
      }
      loads += count(plan, Move::Kind::Load);
    }
  }

  void addSized(std::initializer_list<std::uint64_t> sizes) {
    for (const auto bytes : sizes) {
      state.segments.push_back({bytes});
    }
  }

  void ask(std::map<std::string, std::uint64_t> byTier) { state.replications[0] = {std::move(byTier)}; }

  void failLoadsOn(NodeNumber node) {
    changeCopies([&](CopyState& copy) {
      copy.stage = copy.node == node && copy.stage == CopyStage::Loading ? CopyStage::Failing : copy.stage;
      return true;
    });
  }

  /// For each segment the numbers of its nodes, as in "01 12".
  [[nodiscard]] std::string layout() const {
    std::string text;
    for (const auto& segment : state.segments) {
      std::string nodes;
      for (const auto& copy : segment.copies) {
        nodes += std::to_string(copy.node);
      }
      std::ranges::sort(nodes);
      text += (text.empty() ? "" : " ") + (nodes.empty() ? "-" : nodes);
    }
    return text;
  }

  [[nodiscard]] bool allHave(std::size_t copies) const {
    return std::ranges::all_of(state.segments,
                               [&](const SegmentState& segment) { return segment.copies.size() == copies; });
  }

  /// How many copies a drop must leave served.
  std::size_t leastServed = 1;
  std::mt19937_64 random{1};
};

TEST_CASE_METHOD(CheckedCluster, "each copy goes to the emptiest node, the largest segment first") {
  ask({{"_default_tier", 1}});
  addNode(95);
  addNode(100);
  addSized({5, 10, 6});
  step();
  CHECK(layout() == "0 1 0");
}

TEST_CASE_METHOD(CheckedCluster, "a tier with fewer nodes than replicas has one copy on each") {
  addNode(100);
  addSized({10});
  CHECK(settle() == 1);
  addNode(100);
  CHECK(settle() == 1);
  CHECK(layout() == "01");
}

TEST_CASE_METHOD(CheckedCluster, "a segment that fits nowhere is stuck, and takes no room from the others") {
  addSized({11, 10});
  CHECK(step().stuck.empty());
  addNode(10);
  CHECK(step().stuck == std::vector<SegmentNumber>{0});
  CHECK(layout() == "- 0");
}

TEST_CASE_METHOD(CheckedCluster, "replicas take no room that a first copy needs") {
  addNode(10);
  addNode(10);
  addSized({10, 10});
  settle();
  CHECK(layout() == "0 1");
}

TEST_CASE_METHOD(CheckedCluster, "a rule whose tiers have no node applies to all nodes, until they have") {
  addNode(100, "hot");
  addNode(100, "cold");
  addSized({10});
  settle();
  CHECK(layout() == "01");
  addNode(100);
  step();
  CHECK(layout() == "012");
  settle();
  CHECK(layout() == "2");
}

TEST_CASE_METHOD(CheckedCluster, "a first copy goes to another tier when its own is full") {
  ask({{"hot", 1}});
  addNode(10, "hot");
  addNode(100, "cold");
  addSized({10, 9});
  settle();
  CHECK(layout() == "0 1");
}

TEST_CASE_METHOD(CheckedCluster, "a broadcast segment is on every node, and one without a rule on one") {
  state.replications = {{.isBroadcast = true}, {}};
  for (const auto* tier : {"hot", "hot", "cold"}) {
    addNode(100, tier);
  }
  state.segments = {{10, 0}, {10, 1}};
  settle();
  CHECK(state.segments[0].copies.size() == 3);
  CHECK(state.segments[1].copies.size() == 1);
}

TEST_CASE_METHOD(CheckedCluster, "a segment leaves a tier only when the next serves all of its copies") {
  for (const auto* tier : {"hot", "cold", "cold"}) {
    addNode(100, tier);
  }
  ask({{"hot", 1}, {"cold", 0}});
  addSized({10});
  settle();
  CHECK(layout() == "0");
  ask({{"cold", 2}});
  step();
  failLoadsOn(2);
  settle();
  CHECK(layout() == "012");
  state.nodes[2].failing = 0;
  state.segments[0].copies.back().stage = CopyStage::Served;
  settle();
  CHECK(layout() == "12");
}

TEST_CASE_METHOD(CheckedCluster, "first copies are never throttled, and all others are") {
  addNode(kTerabyte);
  addNode(kTerabyte);
  addSegments(100, random);
  state.limits = {.movesPerTier = 3, .replicasPerTier = 10};
  CHECK(step().moves.size() == 110);
  CHECK(step().moves.empty());
  finishLoads();
  state.limits.loadsPerNode = 2;
  CHECK(step().moves.size() == 4);
  state.limits.loadsPerNode = UINT64_MAX;
  settle();

  addNode(kTerabyte);
  CHECK(count(step(), Move::Kind::Load) == 3);
  CHECK(step().moves.empty());
}

TEST_CASE_METHOD(CheckedCluster, "only a whole snapshot is balanced") {
  ask({{"_default_tier", 1}});
  addNode(100);
  addSized({10, 10, 10});
  settle();
  addNode(100);
  state.isWhole = false;
  CHECK(settle() == 0);
  state.isWhole = true;
  CHECK(settle() == 1);
}

TEST_CASE_METHOD(CheckedCluster, "nothing is copied for a node until its lifetime is over") {
  for (int node = 0; node < 4; ++node) {
    addNode(kTerabyte);
  }
  addSegments(200, random);
  settle();
  setPresence(0, Presence::Absent);
  addNode(kTerabyte);
  CHECK(settle() == 0);
  setPresence(0, Presence::Gone);
  CHECK(settle() > 0);
  CHECK(allHave(2));
}

TEST_CASE_METHOD(CheckedCluster, "what a node brings back after its lifetime saves the moves to it") {
  ask({{"_default_tier", 1}});
  addNode(100);
  addSized({10, 10, 10, 10, 10, 10, 10, 10});
  settle();
  const CopyState copy{addNode(100), CopyStage::Stored};
  for (SegmentNumber segment = 0; segment < 4; ++segment) {
    state.segments[segment].copies.push_back(copy);
    state.nodes[1].add(copy, 10);
  }
  CHECK(step().moves.empty());
  setPresence(1, Presence::Present);
  CHECK(settle() == 0);
  CHECK(layout() == "1 1 1 1 0 0 0 0");
}

TEST_CASE_METHOD(CheckedCluster, "a node that is unheard may have one copy of each older segment") {
  addNode(100);
  addNode(100);
  setPresence(addNode(0), Presence::Unheard);
  state.replications.push_back({.byTier = {{"_default_tier", 1}}});
  state.segments = {{30, 0, true}, {20, 1, true}, {10, 0, false}};
  CHECK(step().stuck.empty());
  CHECK(layout() == "0 - 01");
}

TEST_CASE_METHOD(CheckedCluster, "a copy that fails is tried on other nodes, but not on all") {
  ask({{"_default_tier", 1}});
  for (int node = 0; node < 5; ++node) {
    addNode(100);
  }
  addSized({10});
  for (NodeNumber node = 0; node < 2; ++node) {
    CHECK(step().stuck.empty());
    failLoadsOn(node);
  }
  step();
  SECTION("one loads it") {
    settle();
    CHECK(layout() == "2");
  }
  SECTION("none does") {
    failLoadsOn(2);
    CHECK(step().stuck.size() == 1);
    CHECK(layout() == "012");
  }
}

TEST_CASE_METHOD(CheckedCluster, "a move whose target is lost is called off") {
  ask({{"_default_tier", 1}});
  addNode(100);
  addSized({10, 10});
  settle();
  addNode(100);
  REQUIRE(count(step(), Move::Kind::Leave) == 1);
  setPresence(1, Presence::Gone);
  settle();
  CHECK(layout() == "0 0");
  CHECK(state.nodes[0].leaving == 0);
}

TEST_CASE_METHOD(CheckedCluster, "a draining node is emptied at the rate of moves, unless it is the last") {
  addNode(kTerabyte);
  state.nodes[0].isDraining = true;
  addSegments(20, random);
  CHECK(settle() == 20);
  ask({{"_default_tier", 1}});
  addNode(kTerabyte);
  state.limits.movesPerTier = 5;
  CHECK(count(step(), Move::Kind::Load) == 5);
  CHECK(step().moves.empty());
  settle();
  CHECK(state.nodes[0].usedBytes == 0);
}

TEST_CASE_METHOD(CheckedCluster, "through any changes, tiers end even, with every replica, and then rest") {
  const auto seed = GENERATE(range(1, 13));
  CAPTURE(seed);
  random.seed(seed);
  ask({{"hot", 2}, {"cold", 1}});
  const auto join = [&](const char* tier) { addNode((1 + (random() % 3)) * kTerabyte, tier); };
  for (int node = 0; node < 6; ++node) {
    join("hot");
    join("cold");
  }
  addSegments(600, random);
  state.limits = {20 + (random() % 50), 100, 10 + (random() % 50)};
  settle();
  for (NodeNumber victim = 0; victim < 6; ++victim) {
    join(random() % 2 == 0 ? "hot" : "cold");
    addSegments(random() % 50, random);
    step();
    changeCopies([&](CopyState& copy) {
      copy.stage = random() % 2 == 0 ? CopyStage::Served : copy.stage;
      return true;
    });
    step();
    random() % 2 == 0 ? setPresence(victim, Presence::Gone) : void(state.nodes[victim].isDraining = true);
  }
  settle();
  CHECK(allHave(3));
  CHECK(unevenness("hot") < 0.05);
  CHECK(unevenness("cold") < 0.05);
  for (NodeNumber victim = 0; victim < 6; ++victim) {
    CHECK(state.nodes[victim].usedBytes == 0);
  }

  // A new node costs its own share of copying, and no segment is ever a copy short meanwhile.
  leastServed = 3;
  join("hot");
  const auto loads = settle();
  const auto onNewNode = std::ranges::count_if(state.segments, [&](const SegmentState& segment) {
    return std::ranges::count(segment.copies, state.nodes.size() - 1, &CopyState::node) > 0;
  });
  CHECK(loads <= 2 * static_cast<std::size_t>(onNewNode));
  CHECK(unevenness("hot") < 0.05);
}

}  // namespace
}  // namespace henge::test
