// Druid's post-aggregators.
#pragma once

#include "base/json_reader.hpp"
#include "query/aggregate/aggregate_spec.hpp"

namespace henge::native {

/// What a post-aggregator may read.
struct PostAggregatorInputs {
  const std::vector<std::string>& outputs;
  const std::vector<AggregatorSpec>& aggregators;
  /// What earlier post-aggregators gave.
  const std::vector<NamedExpr>& computed;
};

/// The columns to compute: the post-aggregator's own, after its stateColumnOf() if it gives a sketch.
std::vector<NamedExpr> readPostAggregator(const JsonField& field, const PostAggregatorInputs& inputs);

}  // namespace henge::native
