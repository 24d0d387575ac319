// What the scalar and the aggregate functions of sketches share.
#pragma once

#include "query/sql/functions/call.hpp"

namespace henge::sql::functions {

/// Druid's tgtHllType only tunes its memory, so it is checked and then ignored.
void checkHllType(const Call& call, std::size_t at);

/// A constant from 0 to 1.
double fractionAt(const Call& call, std::size_t at);

/// The estimate of the distinct values, or of the stored sketches, as a long.
Expr estimateOfDistinct(const Call& call, Typed values);

}  // namespace henge::sql::functions
