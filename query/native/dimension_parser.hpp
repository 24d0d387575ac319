// Druid's dimension specs.
#pragma once

#include "base/json_reader.hpp"
#include "query/aggregate/aggregate_spec.hpp"

namespace henge::native {

GroupKey readDimension(const JsonField& field);

}  // namespace henge::native
