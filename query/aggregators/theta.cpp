// thetaSketch.

#include "query/aggregators/families.hpp"
#include "query/aggregators/hashed_column.hpp"
#include "query/aggregators/sketch_accumulator.hpp"
#include "query/aggregators/sketches/theta_sketch.hpp"

namespace henge {
namespace {

AggregatorPtr makeTheta(const AggregatorSpec& spec) {
  const auto estimate = [](const ThetaSketch& sketch) { return sketch.estimate(); };
  return std::make_shared<SketchAggregator<ThetaSketch>>(
      SketchRule<ThetaSketch>{StateKind::Theta, ThetaSketch(optionOf(spec, kThetaSizeOption)),
                              ValueType::Double, estimate},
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
