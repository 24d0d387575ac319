// Functions of quantiles sketches. Each takes a sketch, then literal numbers that its front end has checked.
// An empty sketch gives NaN.
#include <cmath>
#include <numeric>

#include "base/array.hpp"
#include "query/aggregators/sketches/quantile_sketch.hpp"
#include "query/aggregators/state.hpp"
#include "query/expression/registry.hpp"

namespace henge::expression {
namespace {

using Doubles = std::vector<double>;

QuantileSketch quantileSketchIn(const Row& row) {
  return sketchIn<QuantileSketch>(row.text(0), StateKind::Quantiles);
}

Doubles quantilesAt(const QuantileSketch& sketch, const Doubles& fractions) {
  return sketch.quantiles(fractions);
}

/// How many values are at or below each point, then how many there are in all.
Doubles runningCounts(const QuantileSketch& sketch, const Doubles& points) {
  if (sketch.isEmpty()) {
    Doubles unknown(points.size() + 1, std::nan(""));
    return unknown;
  }
  auto counts = sketch.countsUpTo(points);
  counts.push_back(static_cast<double>(sketch.count()));
  return counts;
}

Doubles runningShares(const QuantileSketch& sketch, const Doubles& points) {
  auto shares = runningCounts(sketch, points);
  for (auto& share : shares) {
    share /= static_cast<double>(sketch.count());
  }
  return shares;
}

Doubles histogramAt(const QuantileSketch& sketch, const Doubles& points) {
  auto counts = runningCounts(sketch, points);
  std::adjacent_difference(counts.begin(), counts.end(), counts.begin());
  return counts;
}

/// Its one number is how many bins to make between the extremes.
Doubles evenHistogram(const QuantileSketch& sketch, const Doubles& bins) {
  const auto width = (sketch.most() - sketch.least()) / bins[0];
  Doubles points(static_cast<std::size_t>(bins[0]) - 1);
  for (std::size_t at = 0; at < points.size(); ++at) {
    points[at] = sketch.least() + (width * static_cast<double>(at + 1));
  }
  return histogramAt(sketch, points);
}

/// For a DOUBLE, the result is the first number that `summarize` gives.
Function summary(std::string_view name, ValueType result,
                 Doubles (*summarize)(const QuantileSketch&, const Doubles&)) {
  const auto bind = [=](const Call& call) {
    Doubles numbers;
    for (std::size_t at = 1; at < call.size(); ++at) {
      numbers.push_back(std::get<double>(call.constant(at)));
    }
    const auto compute = [=](const Row& row) -> Value {
      const auto all = summarize(quantileSketchIn(row), numbers);
      return isArray(result) ? encodeArray(std::vector<Value>(all.begin(), all.end()), ValueType::Double)
                             : Value(all[0]);
    };
    return call.rowWise(result, {call.as(0, ValueType::State)}, compute, Nulls::Pass);
  };
  return internal({name, {1}, bind});
}

Value describeQuantileSketch(const Row& row) {
  return quantileSketchIn(row).describe();
}

}  // namespace

Functions quantileFunctions() {
  using enum ValueType;
  return {
      summary("quantiles_sketch_quantile", Double, quantilesAt),
      summary("quantiles_sketch_quantiles", DoubleArray, quantilesAt),
      summary("quantiles_sketch_rank", Double, runningShares),
      summary("quantiles_sketch_cdf", DoubleArray, runningShares),
      summary("quantiles_sketch_histogram", DoubleArray, histogramAt),
      summary("quantiles_sketch_even_histogram", DoubleArray, evenHistogram),
      internal(simple("quantiles_sketch_to_string", String, {State}, describeQuantileSketch, 0, Nulls::Pass)),
  };
}

}  // namespace henge::expression
