// Measures each sketch against its stated bound. With -s, `query_tests [error]` prints the figures.

#include <cmath>
#include <numeric>
#include <random>

#include "query/aggregators/sketches/hyper_log_log.hpp"
#include "query/aggregators/sketches/quantile_sketch.hpp"
#include "query/aggregators/sketches/theta_sketch.hpp"
#include "query/aggregators/state.hpp"
#include "tests/query/aggregating.hpp"

namespace henge::test {
namespace {

/// What the aggregator makes of the values when they come in that many parts, as the sketch of that kind.
template <class Sketch>
Sketch sketchOfParts(const AggregatorSpec& spec, const ColumnPtr& values, std::size_t parts, StateKind kind,
                     Sketch sketch) {
  const auto aggregator = makeAggregator(spec);
  const auto accumulator = aggregator->makeAccumulator(true);
  accumulator->resize(parts);
  auto partOfValue = sequence(values->rows());
  for (auto& part : partOfValue) {
    part = part * parts / values->rows();
  }
  accumulator->add({aggregator->bindInput(values)->readAll()}, partOfValue);
  const auto states = accumulator->states(sequence(parts));
  forEachState(states->readAll(), states->dictionary(), kind,
               [&](std::uint32_t, ByteReader& in) { sketch.merge(in); });
  sketch.settle();
  return sketch;
}

constexpr int kSeeds = 30;

/// The relative errors of many estimates.
class Errors {
 public:
  template <class Sketch>
  void add(const Sketch& sketch, std::int64_t count) {
    errors_.push_back((sketch.estimate() / count) - 1);
    covered_ += sketch.bound(-2) <= count && count <= sketch.bound(2) ? 1 : 0;
  }

  /// The margins are three standard deviations of each figure over this many runs.
  void checkAgainst(double stated) const {
    const double runs = errors_.size();
    const auto bias = std::reduce(errors_.begin(), errors_.end()) / runs;
    const auto measured =
        std::sqrt(std::inner_product(errors_.begin(), errors_.end(), errors_.begin(), 0.0) / runs);
    const auto worst = std::abs(std::ranges::max(errors_, {}, [](double error) { return std::abs(error); }));
    CHECK(measured <= stated * (1 + (3 / std::sqrt(2 * runs))));
    CHECK(std::abs(bias) <= 3 * stated / std::sqrt(runs));
    CHECK(covered_ / runs >= 0.954 - (3 * std::sqrt(0.954 * 0.046 / runs)));
    CHECK(worst <= 4 * stated);
  }

 private:
  std::vector<double> errors_;
  int covered_ = 0;
};

/// Each seed counts other integers, and every second one merges them from parts.
template <class Sketch>
void measureCounts(const std::string& json, StateKind kind, const Sketch& empty, double stated,
                   const std::vector<std::int64_t>& counts) {
  Errors errors;
  for (const auto count : counts) {
    for (std::int64_t seed = 0; seed < kSeeds; ++seed) {
      const auto values = longsFrom((seed << 40U) + (count << 20U), count);
      errors.add(sketchOfParts(specOf(json), values, seed % 2 == 0 ? 1 : 3, kind, empty), count);
    }
  }
  CAPTURE(json);
  errors.checkAgainst(stated);
}

}  // namespace

TEST_CASE("HyperLogLog's standard error is 1.04 over the root of its registers", "[error]") {
  measureCounts(aggregatorOf("HLLSketchBuild", "x", R"(,"lgK":8)"), StateKind::Hll, HyperLogLog(8), 1.04 / 16,
                {100, 600, 3000, 20'000});
  measureCounts(aggregatorOf("hyperUnique", "x"), StateKind::HyperUnique, HyperLogLog(kHyperUniqueLgK),
                1.04 / std::sqrt(2048), {600, 5000, 30'000});
  measureCounts(aggregatorOf("HLLSketchBuild", "x"), StateKind::Hll, HyperLogLog(12), 1.04 / 64,
                {1200, 10'000, 50'000});
}

TEST_CASE("A theta sketch's standard error is one over the root of its size", "[error]") {
  measureCounts(aggregatorOf("thetaSketch", "x", R"(,"size":64)"), StateKind::Theta, ThetaSketch(64), 1.0 / 8,
                {100, 1000, 10'000});
  measureCounts(aggregatorOf("thetaSketch", "x", R"(,"size":1024)"), StateKind::Theta, ThetaSketch(1024),
                1.0 / 32, {2000, 15'000});
}

TEST_CASE("The error of an intersection or a difference grows by the root of the union's size over its own",
          "[error]") {
  constexpr std::int64_t kSize = 256;
  const auto spec = specOf(aggregatorOf("thetaSketch", "x", fmt::format(R"(,"size":{})", kSize)));
  Errors ofBoth;
  Errors ofFirstOnly;
  for (std::int64_t seed = 0; seed < kSeeds; ++seed) {
    const auto sketchFrom = [&](std::int64_t first) {
      return sketchOfParts(spec, longsFrom((seed << 40U) + first, 5000), 1, StateKind::Theta,
                           ThetaSketch(kSize));
    };
    auto both = sketchFrom(0);
    auto firstOnly = both;
    const auto second = sketchFrom(4000);
    both.intersect(second);
    firstOnly.subtract(second);
    ofBoth.add(both, 1000);
    ofFirstOnly.add(firstOnly, 4000);
  }
  ofBoth.checkAgainst(std::sqrt(9000.0 / 1000 / kSize));
  ofFirstOnly.checkAgainst(std::sqrt(9000.0 / 4000 / kSize));
}

TEST_CASE("A quantile's rank is within the stated share of the count, in any order of values", "[error]") {
  std::vector<double> fractions(101);
  std::ranges::generate(fractions, [percent = 0.0]() mutable { return percent++ / 100; });
  for (const auto& [k, stated] : {std::pair(32, 0.061), {128, 0.017}}) {
    const auto spec = specOf(aggregatorOf("quantilesDoublesSketch", "x", fmt::format(R"(,"k":{})", k)));
    double worst = 0;
    for (const std::int64_t count : {300, 2000, 10'000}) {
      for (std::int64_t seed = 0; seed < 12; ++seed) {
        auto values = longsFrom(seed % 4 == 0 ? count : 1, count, seed % 4 == 0 ? -1 : 1)->readAll();
        if (seed % 4 > 1) {
          std::ranges::shuffle(values.longs, std::mt19937_64(seed));
        }
        const auto sketch = sketchOfParts(spec, makeColumn(values), std::array{1, 7, 100}.at(seed % 3),
                                          StateKind::Quantiles, QuantileSketch(k));
        const auto quantiles = sketch.quantiles(fractions);
        REQUIRE(sketch.count() == static_cast<std::uint64_t>(count));
        REQUIRE(std::pair(quantiles.front(), quantiles.back()) == std::pair<double, double>(1, count));
        for (std::size_t at = 1; at < fractions.size(); ++at) {
          const auto point = fractions[at] * count;
          worst = std::max({worst, std::abs(quantiles[at] - point) / count,
                            at % 10 == 0 ? std::abs(sketch.countsUpTo({&point, 1})[0] - point) / count : 0});
        }
      }
    }
    CHECK(worst <= stated);
  }
}

}  // namespace henge::test
