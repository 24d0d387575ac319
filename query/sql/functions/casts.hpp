// The conversions that CAST and several families share.
#pragma once

#include "query/sql/functions/building.hpp"

namespace henge::sql::functions {

/// Constant text becomes the number that it spells, be that whole or not, and other text a double.
Typed asNumber(Typed value, const Settings& settings);

Expr floorOfTime(Expr time, std::string_view period, const Settings& settings);

}  // namespace henge::sql::functions
