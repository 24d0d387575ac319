// Druid's aggregators.
#pragma once

#include "base/json_writer.hpp"
#include "query/aggregators/registry.hpp"
#include "query/native/post_aggregator_parser.hpp"

namespace henge::native {

AggregatorSpec readAggregator(const JsonField& field);

/// The aggregator that any number of `filtered` ones wrap.
JsonField withinFilters(const JsonField& field);

/// An aggregator in a metricsSpec, where a few that queries take are refused.
AggregatorSpec readMetric(const JsonField& field);

/// `owner` is the object that may hold the option.
std::int64_t readOption(const JsonField& owner, const AggregatorOption& option);

/// Druid's JSON of the aggregator that combines the rows of a stored metric.
void writeCombiningAggregator(JsonWriter& out, const AggregatorSpec& metric);

}  // namespace henge::native
