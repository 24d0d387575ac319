// The aggregates that build sketches from values, or merge stored ones.
#include "query/aggregators/families.hpp"
#include "query/sql/functions/families/sketch_arguments.hpp"
#include "query/sql/functions/registry.hpp"

namespace henge::sql::functions {
namespace {

AggregatorSpec rounded(AggregatorSpec spec) {
  spec.options.emplace(kRoundOption.name, 1);
  return spec;
}

/// Values of any type, or stored sketches of that one.
Expr takeSketchInput(Call& call, std::string_view sketch) {
  const auto& stored = call.type(0).complexName;
  if (!stored.empty() && stored != sketch && stored != kExactDistinctType) {
    fail(ErrorKind::InvalidInput, "It takes values or a {}, not a {}", sketch, stored);
  }
  return call.take(0);
}

AggregatorSpec hllAggregator(Call& call) {
  const bool merges = call.type(0).complexName == kHllSketchType;
  auto spec = rounded(
      aggregatorOf(merges ? "HLLSketchMerge" : "HLLSketchBuild", takeSketchInput(call, kHllSketchType)));
  call.setOption(spec, kLgKOption.name, 1);
  checkHllType(call, 2);
  if (call.name.ends_with("_UTF8")) {
    spec.options.emplace("stringEncoding", 1);
  }
  return spec;
}

AggregatorSpec thetaAggregator(Call& call) {
  auto spec = aggregatorOf("thetaSketch", takeSketchInput(call, kThetaSketchType));
  call.setOption(spec, kThetaSizeOption.name, 1);
  return spec;
}

AggregatorSpec quantilesAggregator(Call& call, std::size_t kAt) {
  auto spec = aggregatorOf("quantilesDoublesSketch", call.take(0));
  call.setOption(spec, "k", kAt);
  return spec;
}

Expr wholeEstimateOfTheta(const Call& call, AggregatorSpec spec) {
  return callOf("cast", callOf("round", call.resultOf(std::move(spec))), "LONG");
}

Expr lowerApproxCountDistinct(Call& call) {
  return estimateOfDistinct(call, std::move(call.arguments[0]));
}

Expr lowerHllCount(Call& call) {
  return call.resultOf(hllAggregator(call));
}

Expr lowerThetaCount(Call& call) {
  return wholeEstimateOfTheta(call, thetaAggregator(call));
}

Expr lowerApproxQuantile(Call& call) {
  return callOf("quantiles_sketch_quantile", call.stateOf(quantilesAggregator(call, 2)), fractionAt(call, 1));
}

Expr lowerQuantilesSketch(Call& call) {
  return call.stateOf(quantilesAggregator(call, 1));
}

}  // namespace

Expr estimateOfDistinct(const Call& call, Typed values) {
  const auto& stored = values.type.complexName;
  if (stored == kThetaSketchType) {
    return wholeEstimateOfTheta(call, aggregatorOf("thetaSketch", std::move(values.expr)));
  }
  if (!stored.empty() && stored != kHllSketchType && stored != kHyperUniqueType &&
      stored != kExactDistinctType) {
    fail(ErrorKind::InvalidInput, "The distinct values of a {} cannot be counted", stored);
  }
  return call.resultOf(rounded(
      aggregatorOf(stored == kHllSketchType ? "HLLSketchMerge" : "hyperUnique", std::move(values.expr))));
}

Functions sketchAggregates() {
  const auto* hll = "any[, constant integer[, constant text]]";
  const auto* theta = "any[, constant integer]";
  const auto quantiles = complexOf(kQuantilesSketchType);
  // DISTINCT changes nothing for these.
  auto counts =
      withRole(Function::Role::DistinctAggregate,
               {
                   giving("APPROX_COUNT_DISTINCT", "any", kBigint, lowerApproxCountDistinct),
                   giving("APPROX_COUNT_DISTINCT_BUILTIN", "any", kBigint, lowerApproxCountDistinct),
                   giving("APPROX_COUNT_DISTINCT_DS_HLL", hll, kBigint, lowerHllCount),
                   giving("APPROX_COUNT_DISTINCT_DS_HLL_UTF8", hll, kBigint, lowerHllCount),
                   giving("APPROX_COUNT_DISTINCT_DS_THETA", theta, kBigint, lowerThetaCount),
               });
  return withRole(
      Function::Role::Aggregate,
      {
          giving("DS_HLL", hll, complexOf(kHllSketchType),
                 [](Call& call) { return call.stateOf(hllAggregator(call)); }),
          giving("DS_THETA", theta, complexOf(kThetaSketchType),
                 [](Call& call) { return call.stateOf(thetaAggregator(call)); }),
          // The last argument is Druid's maxStreamLength, which only tunes its memory.
          giving("APPROX_QUANTILE_DS", "number, constant number[, constant integer[, constant integer]]",
                 kDouble, lowerApproxQuantile),
          giving("APPROX_QUANTILE_DS",
                 "quantilesDoublesSketch, constant number[, constant integer[, constant integer]]", kDouble,
                 lowerApproxQuantile),
          giving("DS_QUANTILES_SKETCH", "number[, constant integer[, constant integer]]", quantiles,
                 lowerQuantilesSketch),
          giving("DS_QUANTILES_SKETCH", "quantilesDoublesSketch[, constant integer[, constant integer]]",
                 quantiles, lowerQuantilesSketch),
      },
      std::move(counts));
}

}  // namespace henge::sql::functions
