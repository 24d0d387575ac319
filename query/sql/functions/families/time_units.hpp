// The units of FLOOR, DATE_TRUNC, TIMESTAMPADD and the like.
#pragma once

#include <string_view>

namespace henge::sql::functions {

/// In any letter case, and with or without a plural's S or ODBC's SQL_TSI_. Throws InvalidInput.
std::string_view periodOfUnit(std::string_view unit);

}  // namespace henge::sql::functions
