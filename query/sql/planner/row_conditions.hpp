// Makes a condition that stands as a value say of a multi-value row what WHERE would. An expression otherwise
// gives a verdict for each of the row's values, so that SUM(CASE WHEN tags = 'a' ...) would count it many
// times.
#pragma once

#include "query/sql/type.hpp"

namespace henge::sql::planner {

/// Leaves anything but a boolean as it is.
Typed testingWholeRows(Typed value);

}  // namespace henge::sql::planner
