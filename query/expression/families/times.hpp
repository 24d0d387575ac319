// What the functions of times share with the optimizer.
#pragma once

#include "base/granularity.hpp"
#include "base/value.hpp"

namespace henge::expression {

/// The buckets that those arguments give timestamp_floor and timestamp_ceil. Throws InvalidInput.
Granularity roundingGranularity(const std::string& period, const Value& origin, const Value& zone);

}  // namespace henge::expression
