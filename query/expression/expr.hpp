// Expressions as they travel in plans. Filters, aggregator inputs, keys and post-aggregators are all these.
#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "base/fields.hpp"
#include "base/value.hpp"

namespace henge {

struct Expr {
  enum class Kind : std::uint8_t {
    Literal,
    Column,
    Call,
    Lambda,    ///< Its arguments are its variables, then its body.
    Variable,  ///< Of a lambda around it.
    Lookup,    ///< A table of keys and values. If it has a name, the broker fills in its data.
  };

  Kind kind = Kind::Literal;
  std::string name{};
  Value value{};
  std::vector<Expr> arguments{};
  /// What LookupTable reads.
  Blob data{};

  static Expr literal(Value value) { return {.value = std::move(value)}; }
  static Expr column(std::string_view name) { return {.kind = Kind::Column, .name = std::string(name)}; }
  static Expr call(std::string_view function, std::vector<Expr> arguments) {
    return {.kind = Kind::Call, .name = std::string(function), .arguments = std::move(arguments)};
  }
  static Expr lookup(std::string_view name) { return {.kind = Kind::Lookup, .name = std::string(name)}; }
  static Expr variable(std::string_view name) { return {.kind = Kind::Variable, .name = std::string(name)}; }
  static Expr lambda(std::vector<Expr> variables, Expr body) {
    variables.push_back(std::move(body));
    return {.kind = Kind::Lambda, .arguments = std::move(variables)};
  }
  /// Each element is null or of that type.
  static Expr array(std::span<const Value> elements, ValueType elementType);
  /// Of what encodeArray gave.
  static Expr encodedArray(Value bytes, ValueType arrayType);

  [[nodiscard]] bool isCallOf(std::string_view function) const {
    return kind == Kind::Call && name == function;
  }
};
HENGE_FIELDS(Expr, kind, name, value, arguments, data)

struct NamedExpr {
  std::string name;
  Expr expr;
};
HENGE_FIELDS(NamedExpr, name, expr)

using ColumnNames = std::set<std::string, std::less<>>;

bool isSameExpr(const Expr& left, const Expr& right);

ColumnNames columnsOf(const Expr& expr);
void addColumnsOf(const Expr& expr, ColumnNames& names);

/// Arguments come before their call, so what `visit` puts in a node's place is not visited.
void forEachNode(Expr& expr, const std::function<void(Expr&)>& visit);

}  // namespace henge
