#include "query/plan/optimizer/expr_tools.hpp"

#include <ranges>

#include "base/array.hpp"
#include "query/expression/limits.hpp"

namespace henge::optimizer {
namespace {

std::size_t bytesOf(const Expr& expr) {
  const auto* text = std::get_if<std::string>(&expr.value);
  std::size_t bytes = sizeof(Expr) + expr.name.size() + (text != nullptr ? text->size() : 0);
  for (const Expr& argument : expr.arguments) {
    bytes += bytesOf(argument);
  }
  return bytes;
}

std::size_t depthOf(const Expr& expr) {
  std::size_t deepest = 0;
  for (const Expr& argument : expr.arguments) {
    deepest = std::max(deepest, depthOf(argument));
  }
  return deepest + 1;
}

}  // namespace

bool readsOnly(const Expr& expr, std::span<const std::string> columns) {
  return std::ranges::all_of(
      columnsOf(expr), [&](const auto& name) { return std::ranges::find(columns, name) != columns.end(); });
}

std::optional<std::vector<Value>> elementsIn(const Expr& expr) {
  const auto* bytes = expr.isCallOf("array_literal") ? literalIn<std::string>(expr.arguments[0]) : nullptr;
  if (bytes == nullptr) {
    return std::nullopt;
  }
  const auto type = static_cast<ValueType>(std::get<std::int64_t>(expr.arguments[1].value));
  return decodeArray(*bytes, elementTypeOf(type));
}

std::optional<Comparison> comparisonIn(const Expr& expr) {
  static const std::map<std::string_view, Comparison> kOperators{
      {"eq", {.equal = true}}, {"ne", {.below = true, .above = true}},
      {"lt", {.below = true}}, {"le", {.below = true, .equal = true}},
      {"gt", {.above = true}}, {"ge", {.equal = true, .above = true}}};
  const auto found = kOperators.find(expr.name);
  if (expr.kind != Expr::Kind::Call || found == kOperators.end()) {
    return std::nullopt;
  }
  const bool isTurned = expr.arguments[0].kind == Expr::Kind::Literal;
  const Expr& literal = expr.arguments[isTurned ? 0 : 1];
  if (literal.kind != Expr::Kind::Literal || isNull(literal.value)) {
    return std::nullopt;
  }
  Comparison comparison = found->second;
  comparison.subject = &expr.arguments[isTurned ? 1 : 0];
  comparison.value = literal.value;
  if (isTurned) {
    std::swap(comparison.below, comparison.above);
  }
  return comparison;
}

std::optional<Expr> Inliner::through(const Compute& compute, const Expr& expr) {
  Expr inlined = expr;
  ColumnNames read = columnsOf(expr);
  for (const NamedExpr& column : std::views::reverse(compute.columns)) {
    if (read.erase(column.name) == 0) {
      continue;
    }
    addColumnsOf(column.expr, read);
    bool fits = true;
    forEachNode(inlined, [&](Expr& node) {
      if (fits && node.kind == Expr::Kind::Column && node.name == column.name) {
        fits = affords(column.expr);
        node = column.expr;
      }
    });
    if (!fits || depthOf(inlined) > expression::kMaxDepth) {
      return std::nullopt;
    }
  }
  return inlined;
}

bool Inliner::affords(const Expr& expr, std::size_t copies) {
  const std::size_t bytes = bytesOf(expr) * copies;
  if (bytes > bytesLeft_) {
    return false;
  }
  bytesLeft_ -= bytes;
  return true;
}

}  // namespace henge::optimizer
