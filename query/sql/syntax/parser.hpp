// Reads Druid's dialect of SQL.
#pragma once

#include "query/sql/syntax/ast.hpp"

namespace henge::sql {

/// Throws SqlError, also for what is past a limit and for constructs that Henge knows and does not run.
ast::Statement parseStatement(std::string_view text);

}  // namespace henge::sql
