// Turns the values that a client sent for question marks into constants.
#pragma once

#include "query/sql/request/request.hpp"
#include "query/sql/settings.hpp"
#include "query/sql/syntax/ast.hpp"

namespace henge::sql {

/// One for each of `marks`; as in Druid, further parameters are ignored. Throws SqlError for one that is
/// missing, or whose value is not of its type.
std::vector<Typed> bindParameters(std::span<const Parameter> parameters, std::span<const ast::Position> marks,
                                  const Settings& settings);

}  // namespace henge::sql
