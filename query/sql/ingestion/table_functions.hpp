// EXTERN, and the shorthands http, inline, localfiles and s3, which stand for its JSON.
#pragma once

#include "query/sql/planner/planning.hpp"

namespace henge::sql {

/// Leaves the plan's columns unnamed. No error quotes an argument, but for the signature.
ExternalTable readTableCall(const ast::TableCall& call, planner::Planning& planning);

}  // namespace henge::sql
