// thetaSketch.

#include "query/aggregators/families.hpp"
#include "query/aggregators/hashed_column.hpp"
#include "query/aggregators/sketch_accumulator.hpp"
#include "query/aggregators/sketches/theta_sketch.hpp"

namespace henge {
namespace {

AggregatorPtr makeTheta(const AggregatorSpec& spec) {
  const auto deviations = optionOf(spec, kThetaBoundsOption);
  const auto estimate = [deviations](const ThetaSketch& sketch) {
    return deviations == 0 ? Value(sketch.estimate()) : Value(sketch.boundsAsJson(deviations));
  };
  return std::make_shared<SketchAggregator<ThetaSketch>>(
      SketchRule<ThetaSketch>{StateKind::Theta, ThetaSketch(optionOf(spec, kThetaSizeOption)),
                              deviations == 0 ? ValueType::Double : ValueType::Json, estimate},
      [](std::span<const ColumnPtr> fields) {
        return hashColumn(fields[0], dataSketchesHasher<ThetaSketch::hashOf>());
      });
}

}  // namespace

Choices<AggregatorFunction> thetaAggregators() {
  return {{"thetaSketch",
           {.inputType = ValueType::String,
            .make = makeTheta,
            .takesStates = true,
            .storedType = kThetaSketchType,
            .options = {kThetaSizeOption, kInputIsThetaOption, kThetaBoundsOption}}}};
}

}  // namespace henge
