// The aggregators, by Druid's names.
#pragma once

#include "base/json_reader.hpp"
#include "query/aggregate/aggregator.hpp"

namespace henge {

struct AggregatorFunction {
  /// What ingestion parses its field as. Null if it reads none.
  std::optional<ValueType> inputType;
  AggregatorPtr (*make)(const AggregatorSpec& spec);
};

const Choices<AggregatorFunction>& aggregatorFunctions();

const AggregatorFunction& functionOf(const AggregatorSpec& spec);

}  // namespace henge
