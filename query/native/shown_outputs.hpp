// While a query ranks and filters its groups, a sketch stands for its estimate. Some are shown otherwise.
#pragma once

#include "query/native/post_aggregator_parser.hpp"

namespace henge::native {

/// What replaces outputs as the query's last step: sketches that are not finalised, and estimates with their
/// bounds. `inputs` has all of the query's outputs.
std::vector<NamedExpr> readShownOutputs(const JsonField& query, const PostAggregatorInputs& inputs,
                                        bool isSubquery);

}  // namespace henge::native
