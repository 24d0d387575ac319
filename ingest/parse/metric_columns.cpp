#include "ingest/parse/metric_columns.hpp"

#include "query/aggregators/families.hpp"
#include "query/aggregators/sketches/data_sketches.hpp"

namespace henge {
namespace {

/// A theta sketch hashes 5, 5.0 and "5" differently, and whatever is in a list as text.
ValueType typeAsSpelled(std::span<const Scalar> values) {
  if (values.size() > 1 || values[0].kind != Scalar::Kind::Number) {
    return ValueType::String;
  }
  if (values[0].text.find_first_of(".eE") != std::string_view::npos) {
    return ValueType::Double;
  }
  return parseLong(values[0].text) ? ValueType::Long : ValueType::String;
}

/// In Base64 every quantiles sketch starts with this letter, and no number does.
ValueType numberOrSketch(std::span<const Scalar> values) {
  return values[0].text.starts_with('A') ? ValueType::State : ValueType::Double;
}

}  // namespace

std::vector<ColumnRule> inputColumnsOf(const AggregatorSpec& metric) {
  using enum ValueType;
  if (metric.function == "thetaSketch" && optionOf(metric, kInputIsThetaOption) != 0) {
    return {{.type = State, .importState = importThetaSketch}};
  }
  if (metric.function == "thetaSketch") {
    return {{.type = String, .typeFor = typeAsSpelled},
            {.type = Long, .typeFor = typeAsSpelled},
            {.type = Double, .typeFor = typeAsSpelled}};
  }
  if (metric.function == "quantilesDoublesSketch") {
    return {{.type = Double, .typeFor = numberOrSketch},
            {.type = State, .typeFor = numberOrSketch, .importState = importQuantileSketch}};
  }
  return {{*functionOf(metric).inputType, DimensionSpec::Lists::AsGiven}};
}

}  // namespace henge
