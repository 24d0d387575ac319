// The parts of the grammar that hold no expression: numbers, intervals and the names of types.
#pragma once

#include "query/sql/syntax/tokens.hpp"

namespace henge::sql::syntax {

inline ast::Node literalAt(ast::Position position, Value value, TypeKind kind) {
  return {.position = position, .value = std::move(value), .type = {kind}};
}

/// With the minus before it, if there is one.
ast::Node readNumber(Tokens& in);

bool isIntervalUnit(const Token& token);

/// Reads the units that follow the text of an interval, such as DAY TO MINUTE.
ast::Node readIntervalUnits(Tokens& in, std::string_view text, ast::Position position);

Type readType(Tokens& in);

}  // namespace henge::sql::syntax
