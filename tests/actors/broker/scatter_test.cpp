#include "actors/broker/scatter.hpp"

#include <random>

#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

using Catch::Contains;

Interval hoursFrom(std::int64_t first, std::int64_t end) {
  return {Timestamp(std::chrono::hours(first)), Timestamp(std::chrono::hours(end))};
}

TEST_CASE("the index finds what a look at every segment finds, in the same order") {
  const auto count = GENERATE(0, 1, 2, 7, 64, 300);
  std::mt19937 random(count);
  const auto someIntervals = [&] {
    std::vector<Interval> intervals(random() % 3);
    for (auto& interval : intervals) {
      const std::int64_t start = random() % 400;
      interval = hoursFrom(start, start + 1 + (random() % 10 == 0 ? 300 : random() % 4));
    }
    return condense(intervals);
  };
  std::vector<ServedSegment> segments(count);
  auto latest = kEternity.start;
  for (auto& segment : segments) {
    segment.visible = someIntervals();
    latest = segment.visible.empty() ? latest : std::max(latest, segment.visible.back().end);
  }
  const SegmentIndex index(segments);
  CHECK(index.latest() == latest);
  for (int query = 0; query < 100; ++query) {
    const auto intervals = query == 0 ? Intervals{kEternity} : someIntervals();
    FoundSegments expected;
    for (const auto& segment : segments) {
      if (!intersect(segment.visible, intervals).empty()) {
        expected.push_back(&segment);
      }
    }
    REQUIRE(index.overlapping(intervals) == expected);
  }
}

/// Servers are letters: a to c are in the tier hot, and the others in cold. Segment n has hour n.
struct Replicas {
  const Address& server(char name) {
    return servers.try_emplace(name, std::make_shared<char>(name)).first->second;
  }
  static char nameOf(const Server& server) { return *static_cast<const char*>(server.address.get()); }

  /// Adds `count` segments with these holders.
  void add(std::string_view holders, std::size_t count = 1) {
    auto& segments = cluster.datasources["events"].segments;
    for (const auto end = segments.size() + count; segments.size() < end;) {
      const auto hour = std::ssize(segments);
      ServedSegment segment{{fmt::format("s{}", hour)}, {hoursFrom(hour, hour + 1)}, {}, "It is not loaded"};
      segment.checksum = static_cast<std::uint32_t>(hour);
      for (const auto name : holders) {
        segment.holders.push_back({{server(name)}, name <= 'c' ? "hot" : "cold"});
      }
      segments.push_back(std::move(segment));
    }
  }

  [[nodiscard]] ChoiceTerms terms() const {
    return {[this](const Server& server) { return down.find(nameOf(server)) == std::string::npos; }, loads,
            shunned, usesCache};
  }

  [[nodiscard]] Scatter plan() const { return scatter({scan}, IndexedView(cluster, tiers), terms()); }

  /// The server of each origin, or a dot where there is none.
  static std::string choiceIn(const Scatter& work) {
    std::string choice;
    for (const auto& target : work.targets) {
      for (const auto& read : target.fragment.segments) {
        choice.resize(std::max<std::size_t>(choice.size(), read.origin + 1), '.');
        choice[read.origin] = nameOf(target.server);
      }
    }
    return work.gap ? work.gap->error.what() : choice;
  }
  [[nodiscard]] std::string choice() const { return choiceIn(plan()); }

  [[nodiscard]] std::size_t missing() const {
    return IndexedView(cluster, tiers).missingSegments(terms().canReach).size();
  }

  std::map<char, Address> servers;
  ClusterView cluster;
  Scan scan{{"events"}, {kEternity}};
  BrokerTiers tiers;
  ServerLoads loads;
  std::string down;
  std::set<Address> shunned;
  bool usesCache = false;
};

TEST_CASE_METHOD(Replicas, "idle replicas take turns, and a busy one is passed over") {
  add("abc", 3);
  std::string turns;
  for (int query = 0; query < 6; ++query) {
    const auto chosen = choice();
    turns += chosen + ' ';
    loads.addWork(server(chosen[0]), 3);
    loads.removeWork(server(chosen[0]), 3);
  }
  CHECK(turns == "aaa bbb ccc aaa bbb ccc ");
  loads.addWork(server('c'), 1);
  loads.addWork(server('b'), 2);
  loads.addWork(server('a'), 3);
  CHECK(choice() == "ccc");
}

TEST_CASE_METHOD(Replicas, "a historical aggregates the live rows too, if all is in the broker's process") {
  add("a", 2);
  cluster.datasources["events"].streams = {{{}, {server('p')}, 3}, {{}, {server('q')}, 5}};
  Plan grouping{scan};
  grouping.then(Aggregate{});
  const auto planWith = [&](const Plan& query, std::string_view local) {
    auto choice = terms();
    choice.isLocal = [&](const Address& other) { return local.find(nameOf({other})) != std::string::npos; };
    return scatter(query, IndexedView(cluster, tiers), choice).targets;
  };

  const auto joined = planWith(grouping, "apq");
  REQUIRE(joined.size() == 1);
  const auto& fragment = joined[0].fragment;
  CHECK(fragment.plan.as<Aggregate>()->phase == Aggregate::Phase::Whole);
  REQUIRE(fragment.borrowed.size() == 2);
  CHECK(fragment.borrowed[1].peon.address == server('q'));
  CHECK(fragment.borrowed[1].rows.firstGeneration == 5);
  CHECK(fragment.borrowed[1].rows.origin == 3);

  CHECK(planWith(grouping, "ap").size() == 3);
  CHECK(planWith({scan}, "apq").size() == 3);
  usesCache = true;
  CHECK(planWith(grouping, "apq").size() == 3);
  usesCache = false;
  shunned.insert(server('a'));
  CHECK(planWith(grouping, "apq").size() == 3);
}

TEST_CASE_METHOD(Replicas, "a small query joins the server that it needs anyway") {
  add("ab", 2);
  add("b");
  CHECK(choice() == "bbb");
}

TEST_CASE_METHOD(Replicas, "a large query is shared out evenly") {
  add("abc", 30);
  const auto chosen = choice();
  for (const auto name : {'a', 'b', 'c'}) {
    CHECK(std::ranges::count(chosen, name) == 10);
  }
}

TEST_CASE_METHOD(Replicas,
                 "a server that is silent or has failed is the last resort, and one out of reach none") {
  add("abc");
  add("a");
  loads.addWork(server('c'), 1000);
  shunned.insert(server('a'));
  loads.addOverdue(server('b'));
  CHECK(choice() == "ca");
  down = "c";
  CHECK(choice() == "ba");
  CHECK(missing() == 0);
  down = "ac";
  CHECK(choice() == "Each historical with segment [s1] is down, or out of contact");
  CHECK(missing() == 1);
}

TEST_CASE_METHOD(Replicas, "with the segment cache a segment keeps its server, unless that is much busier") {
  add("ab", 4);
  usesCache = true;
  CHECK(choice() == "abab");
  loads.addWork(server('a'), 4);
  CHECK(choice() == "abab");
  loads.addWork(server('a'), 5);
  CHECK(choice() == "bbbb");
}

TEST_CASE_METHOD(Replicas, "the earlier tier is preferred, and a segment in none is an error") {
  add("ax");
  add("x");
  loads.addWork(server('a'), 1000);
  CHECK(choice() == "xx");
  tiers = {{"hot", "cold"}};
  CHECK(choice() == "ax");
  down = "a";
  CHECK(choice() == "xx");
  CHECK(missing() == 0);
  down.clear();
  tiers = {{"hot"}};
  CHECK(choice() == "This broker's --broker-tiers leave out segment [s1], which is in tier [cold]");
  CHECK(missing() == 1);
  scan.intervals = {hoursFrom(0, 1)};
  CHECK(choice() == "a");
}

TEST_CASE_METHOD(Replicas, "the error counts the missing segments, names the first and gives each cause") {
  add("b");
  add("", 4);
  add("a", 3);
  down = "a";
  scan.datasources.emplace_back("events");
  CHECK(choice() ==
        "No replica is left of 7 segments ([s1], [s2], [s3], [s4], [s5] and 2 more). It is not loaded. "
        "Each historical with segment [s5] is down, or out of contact");
}

TEST_CASE_METHOD(Replicas, "only the recent segments are read, and the cache's key ignores who serves them") {
  add("ab", 10);
  scan.recent = std::chrono::hours(2);
  const auto first = plan();
  CHECK(first.origins == std::vector<std::string>{"s8", "s9"});
  down = "a";
  REQUIRE(first.inputs);
  CHECK(plan().inputs == first.inputs);
}

TEST_CASE_METHOD(Replicas, "a lost peon is a gap, which says whether a follower will close it") {
  add("a");
  auto& stream = cluster.datasources["events"].streams.emplace_back();
  stream.peon = {server('p')};
  CHECK(plan().targets.size() == 2);
  down = "p";
  CHECK(plan().gap.value().kind == GapKind::LiveRows);
  stream.hasStandby = true;
  CHECK(plan().gap.value().kind == GapKind::LiveRowsWithStandby);
  down = "ap";
  CHECK(plan().gap.value().kind == GapKind::Segments);
}

TEST_CASE_METHOD(Replicas, "other holders take over just the rows of a lost server, as they were") {
  add("x");
  add("ab");
  add("ac");
  const auto lost = plan().targets.at(1);
  const auto again = [&] { return scatterAgain(lost, IndexedView(cluster, tiers), terms()); };
  down = "a";
  add("b");
  auto& segments = cluster.datasources["events"].segments;
  segments[1].visible[0].end -= 30min;
  CHECK(choiceIn(again()) == ".bc");
  CHECK(again().targets.at(0).fragment.segments.at(0).visible == Intervals{hoursFrom(1, 2)});
  segments[2].id = {"compacted"};
  CHECK_THAT(choiceIn(again()), Contains("[s2] has been replaced"));
}

/// For how many whole seconds a query that begins at `began` waits for such a gap.
std::int64_t secondsWaited(GapKind gap, const LeaderContact& contact, SteadyTime began,
                           Millis timeout = 5min) {
  GapPatience patience(began + timeout);
  auto now = began;
  while (const auto pause = patience.pauseAfter(gap, contact, now)) {
    now += *pause;
  }
  return (now - began) / 1s;
}

TEST_CASE("a query waits longer for a gap that a failover will close") {
  const SteadyTime lost(1h);
  CHECK(secondsWaited(GapKind::Segments, {true}, lost) == 5);
  CHECK(secondsWaited(GapKind::LiveRows, {true}, lost) == 5);
  CHECK(secondsWaited(GapKind::LiveRowsWithStandby, {true}, lost) == 30);
  CHECK(secondsWaited(GapKind::LiveRowsWithStandby, {true}, lost, 8s) == 7);
  CHECK(secondsWaited(GapKind::Segments, {false, lost}, lost + 10s) == 20);
  CHECK(secondsWaited(GapKind::Segments, {false, lost}, lost + 1min) == 5);
  CHECK(secondsWaited(GapKind::Segments, {true, lost}, lost + 10s) == 5);
  CHECK(secondsWaited(GapKind::LiveRows, {true, lost}, lost + 10s) == 20);
}

TEST_CASE("the wait for a follower outlasts its promotion, and leaves segments their own time") {
  const SteadyTime began;
  GapPatience patience(began + 5min);
  CHECK(patience.pauseAfter(GapKind::Segments, {true}, began));
  CHECK(patience.pauseAfter(GapKind::LiveRowsWithStandby, {true}, began + 1s));
  CHECK(patience.pauseAfter(GapKind::LiveRows, {true}, began + 20s));
  CHECK(patience.pauseAfter(GapKind::Segments, {true}, began + 21s));
  CHECK_FALSE(patience.pauseAfter(GapKind::Segments, {true}, began + 26s));
}

}  // namespace
}  // namespace henge::test
