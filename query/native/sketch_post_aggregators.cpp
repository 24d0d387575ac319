// The post-aggregators that read and combine sketches.
#include <cmath>

#include "query/aggregators/families.hpp"
#include "query/aggregators/sketches/data_sketches.hpp"
#include "query/native/aggregator_parser.hpp"
#include "query/native/common_fields.hpp"
#include "query/native/post_aggregator_types.hpp"

namespace henge::native {
namespace {

using Inputs = PostAggregatorInputs;

/// Of fractions, split points or bins.
constexpr std::int64_t kMaxPoints = 10'000;

Expr readSketch(const JsonField& field, const Inputs& inputs, std::string_view type) {
  auto sketch = readOperand(field, inputs).sketch;
  if (!sketch || sketch->type != type) {
    field.reject(fmt::format("must give a [{}], as a fieldAccess of that aggregator does", type));
  }
  return std::move(sketch->state);
}

/// A call whose first argument is the sketch in `field`.
Expr callOnSketch(std::string_view function, const JsonField& field, const Inputs& inputs,
                  std::string_view type, const std::vector<Value>& literals = {}) {
  auto call = Expr::call(function, {readSketch(field["field"], inputs, type)});
  std::ranges::transform(literals, std::back_inserter(call.arguments), Expr::literal);
  return call;
}

PostAggregate asHll(const Expr& state) {
  return {Expr::call("hll_sketch_estimate", {state}), SketchOperand{state, kHllSketchType}};
}

PostAggregate asTheta(const Expr& state) {
  return {Expr::call("theta_sketch_estimate", {state}), SketchOperand{state, kThetaSketchType}};
}

/// Rounds if the aggregator that it names does.
PostAggregate readHyperUniqueCardinality(const JsonField& field, const Inputs& inputs) {
  const auto name = readOutputName(field["fieldName"], inputs.outputs);
  if (std::ranges::find(inputs.aggregators, name, &AggregatorSpec::name) != inputs.aggregators.end()) {
    return {Expr::column(name)};
  }
  const auto sketch = sketchNamed(name, inputs);
  if (!sketch || sketch->type != kHyperUniqueType) {
    field["fieldName"].reject("must name a hyperUnique or cardinality aggregator");
  }
  return {Expr::call("hyper_unique_estimate", {sketch->state})};
}

PostAggregate readHllEstimate(const JsonField& field, const Inputs& inputs) {
  const auto rounds = readOption(field, kRoundOption);
  auto estimate = callOnSketch("hll_sketch_estimate", field, inputs, kHllSketchType, {rounds});
  return {rounds != 0 ? Expr::call("cast", {std::move(estimate), Expr::literal("LONG")}) : estimate};
}

PostAggregate readHllBounds(const JsonField& field, const Inputs& inputs) {
  return {callOnSketch("hll_sketch_estimate_with_error_bounds", field, inputs, kHllSketchType,
                       {readOption(field, kDeviationsOption)})};
}

PostAggregate readHllUnion(const JsonField& field, const Inputs& inputs) {
  auto call = Expr::call("hll_sketch_union", {Expr::literal(readOption(field, kLgKOption))});
  for (const auto& operand : operandsOf(field, 1)) {
    call.arguments.push_back(readSketch(operand, inputs, kHllSketchType));
  }
  return asHll(call);
}

PostAggregate readHllToString(const JsonField& field, const Inputs& inputs) {
  return {callOnSketch("hll_sketch_to_string", field, inputs, kHllSketchType)};
}

PostAggregate readThetaEstimate(const JsonField& field, const Inputs& inputs) {
  PostAggregate estimate{callOnSketch("theta_sketch_estimate", field, inputs, kThetaSketchType)};
  if (const auto deviations = readOption(field, kThetaBoundsOption); deviations != 0) {
    estimate.shown = Expr::call("theta_sketch_estimate_with_error_bounds",
                                {estimate.value.arguments[0], Expr::literal(deviations)});
  }
  return estimate;
}

PostAggregate readThetaSetOperation(const JsonField& field, const Inputs& inputs) {
  static const Choices<std::string_view> kFunctions{
      {"UNION", "theta_sketch_union"}, {"INTERSECT", "theta_sketch_intersect"}, {"NOT", "theta_sketch_not"}};
  auto call = Expr::call(field["func"].choose(kFunctions), {});
  // Only a union can outgrow its parts.
  if (const auto size = readOption(field, kThetaSizeOption); call.isCallOf("theta_sketch_union")) {
    call.arguments.push_back(Expr::literal(size));
  }
  for (const auto& operand : operandsOf(field, 2)) {
    call.arguments.push_back(readSketch(operand, inputs, kThetaSketchType));
  }
  return asTheta(call);
}

PostAggregate readThetaConstant(const JsonField& field, const Inputs& /*inputs*/) {
  auto state = importThetaSketch(field["value"].text());
  if (!state) {
    field["value"].reject("must be a theta sketch in Base64, of serial version 3 and the default seed");
  }
  return asTheta(Expr::call("state_literal", {Expr::literal(std::move(*state))}));
}

PostAggregate readThetaToString(const JsonField& field, const Inputs& inputs) {
  return {callOnSketch("theta_sketch_to_string", field, inputs, kThetaSketchType)};
}

Value readPoint(const JsonField& field) {
  auto point = convert(field.number(), ValueType::Double);
  if (std::isnan(std::get<double>(point))) {
    field.reject("cannot be NaN");
  }
  return point;
}

Value readFraction(const JsonField& field) {
  auto fraction = readPoint(field);
  if (std::get<double>(fraction) < 0 || std::get<double>(fraction) > 1) {
    field.reject("must be from 0 to 1");
  }
  return fraction;
}

std::vector<Value> readPoints(const JsonField& list, Value (*read)(const JsonField&)) {
  const auto items = list.required().items();
  if (std::ssize(items) > kMaxPoints) {
    list.reject(fmt::format("can list at most {} numbers", kMaxPoints));
  }
  std::vector<Value> points;
  std::ranges::transform(items, std::back_inserter(points), read);
  return points;
}

std::vector<Value> readSplitPoints(const JsonField& list) {
  auto points = readPoints(list, readPoint);
  if (points.empty() || std::ranges::adjacent_find(points, std::greater_equal()) != points.end()) {
    list.reject("must list at least one number, and each must be greater than the one before");
  }
  return points;
}

PostAggregate ofQuantiles(std::string_view summary, const JsonField& field, const Inputs& inputs,
                          const std::vector<Value>& numbers) {
  return {callOnSketch(fmt::format("quantiles_sketch_{}", summary), field, inputs, kQuantilesSketchType,
                       numbers)};
}

PostAggregate readQuantile(const JsonField& field, const Inputs& inputs) {
  return ofQuantiles("quantile", field, inputs, {readFraction(field["fraction"])});
}

PostAggregate readQuantiles(const JsonField& field, const Inputs& inputs) {
  return ofQuantiles("quantiles", field, inputs, readPoints(field["fractions"], readFraction));
}

PostAggregate readRank(const JsonField& field, const Inputs& inputs) {
  return ofQuantiles("rank", field, inputs, {readPoint(field["value"])});
}

PostAggregate readCdf(const JsonField& field, const Inputs& inputs) {
  return ofQuantiles("cdf", field, inputs, readSplitPoints(field["splitPoints"]));
}

PostAggregate readHistogram(const JsonField& field, const Inputs& inputs) {
  constexpr AggregatorOption kBins{"numBins", AggregatorOption::Kind::Integer, 10, 2, kMaxPoints};
  if (!field["splitPoints"].present()) {
    return ofQuantiles("even_histogram", field, inputs, {static_cast<double>(readOption(field, kBins))});
  }
  if (field[kBins.name].present()) {
    field[kBins.name].reject("cannot be given together with [splitPoints]");
  }
  return ofQuantiles("histogram", field, inputs, readSplitPoints(field["splitPoints"]));
}

PostAggregate readQuantilesToString(const JsonField& field, const Inputs& inputs) {
  return ofQuantiles("to_string", field, inputs, {});
}

}  // namespace

std::optional<SketchOperand> sketchNamed(const std::string& name, const PostAggregatorInputs& inputs) {
  const auto state = stateColumnOf(name);
  if (const auto spec = std::ranges::find(inputs.aggregators, name, &AggregatorSpec::name);
      spec != inputs.aggregators.end()) {
    const auto type = functionOf(*spec).storedType;
    return isDataSketch(type) || type == kHyperUniqueType
               ? std::optional(SketchOperand{Expr::column(state), type})
               : std::nullopt;
  }
  const auto computed = std::ranges::find(inputs.computed, state, &NamedExpr::name);
  if (computed == inputs.computed.end()) {
    return std::nullopt;
  }
  const auto& made = computed->expr;
  if (made.kind == Expr::Kind::Column) {
    return sketchNamed(made.name.substr(kStatePrefix.size()), inputs);
  }
  return SketchOperand{Expr::column(state),
                       made.isCallOf("hll_sketch_union") ? kHllSketchType : kThetaSketchType};
}

PostAggregatorTypes sketchPostAggregators() {
  return {{"hyperUniqueCardinality", readHyperUniqueCardinality},
          {"HLLSketchEstimate", readHllEstimate},
          {"HLLSketchEstimateWithBounds", readHllBounds},
          {"HLLSketchUnion", readHllUnion},
          {"HLLSketchToString", readHllToString},
          {"thetaSketchEstimate", readThetaEstimate},
          {"thetaSketchSetOp", readThetaSetOperation},
          {"thetaSketchConstant", readThetaConstant},
          {"thetaSketchToString", readThetaToString},
          {"quantilesDoublesSketchToQuantile", readQuantile},
          {"quantilesDoublesSketchToQuantiles", readQuantiles},
          {"quantilesDoublesSketchToHistogram", readHistogram},
          {"quantilesDoublesSketchToRank", readRank},
          {"quantilesDoublesSketchToCDF", readCdf},
          {"quantilesDoublesSketchToString", readQuantilesToString}};
}

}  // namespace henge::native
