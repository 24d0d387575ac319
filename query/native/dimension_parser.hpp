// Druid's dimension specs.
#pragma once

#include "base/json_reader.hpp"
#include "query/aggregate/aggregate_spec.hpp"

namespace henge::native {

GroupKey readDimension(const JsonField& field);

/// The rows to which a filtered spec leaves a value: a topN ranks no others. Null if that is all rows.
std::optional<Expr> rowsWithValues(const Expr& dimension);

}  // namespace henge::native
