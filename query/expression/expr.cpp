#include "query/expression/expr.hpp"

#include <algorithm>
#include <bit>

#include "base/array.hpp"

namespace henge {
namespace {

/// By its bits, since NaN is the same literal as NaN, and 1 / -0.0 is not 1 / 0.0.
bool isSameLiteral(const Value& left, const Value& right) {
  const auto* one = std::get_if<double>(&left);
  const auto* other = std::get_if<double>(&right);
  return one != nullptr && other != nullptr
             ? std::bit_cast<std::uint64_t>(*one) == std::bit_cast<std::uint64_t>(*other)
             : left == right;
}

}  // namespace

Expr Expr::array(std::span<const Value> elements, ValueType elementType) {
  return encodedArray(encodeArray(elements, elementType), arrayTypeOf(elementType));
}

Expr Expr::encodedArray(Value bytes, ValueType arrayType) {
  return call("array_literal", {literal(std::move(bytes)), literal(static_cast<std::int64_t>(arrayType))});
}

bool isSameExpr(const Expr& left, const Expr& right) {
  return left.kind == right.kind && left.name == right.name && isSameLiteral(left.value, right.value) &&
         left.data.bytes() == right.data.bytes() &&
         std::ranges::equal(left.arguments, right.arguments, isSameExpr);
}

void addColumnsOf(const Expr& expr, ColumnNames& names) {
  if (expr.kind == Expr::Kind::Column) {
    names.insert(expr.name);
  }
  for (const auto& argument : expr.arguments) {
    addColumnsOf(argument, names);
  }
}

ColumnNames columnsOf(const Expr& expr) {
  ColumnNames names;
  addColumnsOf(expr, names);
  return names;
}

void forEachNode(Expr& expr, const std::function<void(Expr&)>& visit) {
  for (auto& argument : expr.arguments) {
    forEachNode(argument, visit);
  }
  visit(expr);
}

}  // namespace henge
