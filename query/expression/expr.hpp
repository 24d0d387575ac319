// Expressions as they travel in plans. Filters, aggregator inputs, keys and post-aggregators are all these.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/fields.hpp"
#include "base/value.hpp"

namespace henge {

struct Expr {
  enum class Kind : std::uint8_t { Literal, Column, Call };

  Kind kind = Kind::Literal;
  std::string name{};  ///< Of the column or the function.
  Value value{};
  std::vector<Expr> arguments{};

  static Expr literal(Value value) { return {.value = std::move(value)}; }
  static Expr column(std::string_view name) { return {.kind = Kind::Column, .name = std::string(name)}; }
  static Expr call(std::string_view function, std::vector<Expr> arguments) {
    return {.kind = Kind::Call, .name = std::string(function), .arguments = std::move(arguments)};
  }
};
HENGE_FIELDS(Expr, kind, name, value, arguments)

struct NamedExpr {
  std::string name;
  Expr expr;
};
HENGE_FIELDS(NamedExpr, name, expr)

}  // namespace henge
