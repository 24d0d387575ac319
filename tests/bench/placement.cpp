// Times the placement policy on a simulated cluster. Usage: bench_placement [SEGMENTS [NODES]]
#include <chrono>

#include "storage/placement/coordinator_config.hpp"
#include "tests/storage/placement/model_cluster.hpp"

namespace henge::test {
namespace {

constexpr double kMostSecondsPerRound = 5;
constexpr double kMostUnevenness = 0.05;

/// Runs rounds until one has no moves, and prints a line. False if a target is missed.
bool settleAndReport(ModelCluster& cluster, std::string_view step) {
  std::size_t rounds = 0;
  std::size_t loads = 0;
  std::chrono::duration<double> slowest{};
  for (bool hasMoves = true; hasMoves; ++rounds) {
    const auto start = std::chrono::steady_clock::now();
    const auto plan = EvenFillPolicy().plan(cluster.state);
    slowest = std::max<std::chrono::duration<double>>(slowest, std::chrono::steady_clock::now() - start);
    for (const auto& move : plan.moves) {
      cluster.make(move);
      loads += move.kind == Move::Kind::Load ? 1 : 0;
    }
    cluster.finishLoads();
    hasMoves = !plan.moves.empty();
  }
  const auto amiss = std::ranges::count_if(
      cluster.state.segments, [](const SegmentState& segment) { return segment.copies.size() != 2; });
  fmt::print("| {} | {} | {} | {:.2f} | {:.2f}% | {} |\n", step, rounds, loads, slowest.count(),
             100 * cluster.unevenness(), amiss);
  std::fflush(stdout);
  return slowest.count() < kMostSecondsPerRound && cluster.unevenness() < kMostUnevenness && amiss == 0;
}

bool measurePlacement(std::size_t segments, NodeNumber nodes) {
  std::mt19937_64 random(1);
  ModelCluster cluster;
  cluster.addSegments(segments, random);
  cluster.state.limits = CoordinatorConfig().limitsFor(segments);
  // Capacities differ up to threefold, and end up about half used.
  const std::uint64_t smallest = segments * 300'000'000 / nodes;
  const auto addNodes = [&](NodeNumber count) {
    for (; count > 0; --count) {
      cluster.addNode(smallest * (1 + (random() % 3)));
    }
  };
  const auto few = std::max<NodeNumber>(nodes / 40, 1);

  fmt::print("Placement of {} segments of 1 MB to 1 GB, with 2 replicas, on {} nodes\n\n", segments, nodes);
  fmt::print(
      "| step | rounds | copies loaded | slowest round, s | furthest from even | without 2 copies |\n");
  fmt::print("|---|--:|--:|--:|--:|--:|\n");
  addNodes(nodes);
  bool isMet = settleAndReport(cluster, "from empty");
  addNodes(few);
  isMet = settleAndReport(cluster, fmt::format("{} nodes join", few)) && isMet;
  for (NodeNumber node = 0; node < few; ++node) {
    cluster.setPresence(node, Presence::Gone);
  }
  isMet = settleAndReport(cluster, fmt::format("{} nodes are lost", few)) && isMet;
  cluster.state.nodes.at(few).isDraining = true;
  return settleAndReport(cluster, "1 node is drained") && isMet;
}

}  // namespace
}  // namespace henge::test

int main(int count, char** arguments) {
  try {
    const auto argument = [&](int place, std::int64_t fallback) {
      return place < count ? henge::parseLong(arguments[place]).value_or(0) : fallback;
    };
    const auto segments = argument(1, 1'000'000);
    const auto nodes = argument(2, 200);
    if (segments < 1 || nodes < 3) {
      std::fputs("Usage: bench_placement [SEGMENTS [NODES]], with at least 3 nodes\n", stderr);
      return 2;
    }
    if (henge::test::measurePlacement(segments, nodes)) {
      return 0;
    }
    std::fputs("A target is missed: under 5 s a round, within 5% of even, and 2 copies of each\n", stderr);
  } catch (...) {
    std::fputs(henge::currentError().what(), stderr);
  }
  return 1;
}
