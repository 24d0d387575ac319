// quantilesDoublesSketch.

#include "query/aggregators/families.hpp"
#include "query/aggregators/sketch_accumulator.hpp"
#include "query/aggregators/sketches/quantile_sketch.hpp"
#include "query/expression/cast.hpp"

namespace henge {
namespace {

constexpr AggregatorOption kQuantilesKOption{"k", AggregatorOption::Kind::PowerOfTwo, 128, 2,
                                             QuantileSketch::kMaxK};

AggregatorPtr makeQuantiles(const AggregatorSpec& spec) {
  const auto count = [](const QuantileSketch& sketch) { return static_cast<std::int64_t>(sketch.count()); };
  return std::make_shared<SketchAggregator<QuantileSketch>>(
      SketchRule<QuantileSketch>{StateKind::Quantiles, QuantileSketch(optionOf(spec, kQuantilesKOption)),
                                 ValueType::Long, count},
      [](std::span<const ColumnPtr> fields) { return castColumn(fields[0], ValueType::Double); });
}

}  // namespace

Choices<AggregatorFunction> quantileAggregators() {
  return {{"quantilesDoublesSketch",
           {.inputType = ValueType::Double,
            .make = makeQuantiles,
            .takesStates = true,
            .storedType = kQuantilesSketchType,
            .options = {kQuantilesKOption}}}};
}

}  // namespace henge
