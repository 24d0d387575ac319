// Shows that a broker's planning time follows the segments that a query touches, and not their total.
// Each view has hourly segments, two replicas of each on 200 historicals, and one segment that spans all
// time.
#include <chrono>

#include "actors/broker/scatter.hpp"

namespace henge {
namespace {

constexpr std::size_t kHistoricals = 200;
constexpr std::size_t kRuns = 21;

Interval hours(std::size_t first, std::size_t count) {
  const auto start = Timestamp(std::chrono::hours(first));
  return {start, start + std::chrono::hours(count)};
}

ClusterView viewOf(std::size_t segments) {
  std::vector<SegmentHolder> servers;
  while (servers.size() < kHistoricals) {
    servers.push_back({{std::make_shared<int>()}, "_default_tier"});
  }
  ClusterView view;
  auto& served = view.datasources["events"].segments;
  served.reserve(segments);
  for (std::size_t number = 0; number < segments; ++number) {
    const auto first = number % kHistoricals;
    const auto second = (first + 1 + (number / kHistoricals % (kHistoricals - 1))) % kHistoricals;
    served.push_back({{fmt::format("events_{:064}", number)},
                      {number == 0 ? hours(0, segments) : hours(number, 1)},
                      {servers[first], servers[second]}});
  }
  return view;
}

template <class Work>
double microsecondsOf(const Work& work) {
  const auto began = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - began).count();
}

template <class Work>
double medianMicrosecondsOf(const Work& work) {
  std::vector<double> times(kRuns);
  std::ranges::generate(times, [&] { return microsecondsOf(work); });
  std::ranges::sort(times);
  return times[kRuns / 2];
}

bool reachesAll(const Server& /*server*/) {
  return true;
}

/// Counts the rows of the latest hours, and so of the long segment too.
double microsecondsToPlan(const IndexedView& view, std::size_t touched) {
  Plan plan{Scan{{"events"}, {hours(view.segmentCount() - touched + 1, touched - 1)}}};
  plan.then(Aggregate{.aggregators = {{"rows", "count"}}});
  const ServerLoads loads;
  return medianMicrosecondsOf([&] {
    if (const auto read = scatter(plan, view, {reachesAll, loads}).origins.size(); read != touched) {
      fail(ErrorKind::Internal, "The plan reads {} segments instead of {}", read, touched);
    }
  });
}

void measure(std::size_t segments) {
  auto cluster = viewOf(segments);
  std::optional<IndexedView> view;
  const auto indexing = microsecondsOf([&] { view.emplace(std::move(cluster), BrokerTiers()); });
  const auto readiness = medianMicrosecondsOf([&] { std::ignore = view->missingSegments(reachesAll); });
  fmt::print("| {} | {:.1f} | {:.0f} |", segments, indexing / 1000, readiness);
  for (const std::size_t touched : {24, 240, 2400, 24'000}) {
    fmt::print(" {} |", touched > segments ? "" : fmt::format("{:.0f}", microsecondsToPlan(*view, touched)));
  }
  fmt::print("\n");
}

}  // namespace
}  // namespace henge

int main() {
  try {
    fmt::print("| segments | indexing, ms | readiness, us | planning 24, us | 240 | 2,400 | 24,000 |\n");
    fmt::print("|---|---|---|---|---|---|---|\n");
    for (const std::size_t segments : {1000, 10'000, 100'000, 1'000'000}) {
      henge::measure(segments);
    }
    return 0;
  } catch (...) {
    std::ignore = std::fputs(henge::currentError().what(), stderr);
    return 1;
  }
}
