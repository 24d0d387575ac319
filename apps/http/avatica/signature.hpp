// Describes a statement's columns and parameters in JDBC's terms.
#pragma once

#include "query/sql/planner/planner.hpp"

namespace henge::http::avatica {

/// As JSON.
std::string signatureOf(std::string_view text, const sql::PlannedQuery& query);

}  // namespace henge::http::avatica
