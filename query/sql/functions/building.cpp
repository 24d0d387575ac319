#include "query/sql/functions/building.hpp"

#include "query/expression/batch.hpp"
#include "query/expression/functions.hpp"

namespace henge::sql {
namespace {

/// Leaves room for what the optimizer looks for, such as a column's time floor.
constexpr std::size_t kMaxRepeatedTerms = 16;

bool readsData(const Expr& expr) {
  return expr.kind == Expr::Kind::Column || expr.kind == Expr::Kind::Lookup ||
         std::ranges::any_of(expr.arguments, readsData);
}

/// Planning has no deadline and no memory budget, so it leaves these to the engine where it can.
bool mayGrowLarge(const Expr& expr) {
  static const std::set<std::string_view> kGrowing{
      "repeat",          "lpad", "rpad",  "replace", "regexp_replace", "format", "array_slice",
      "array_to_string", "map",  "filter"};
  return kGrowing.contains(expr.name) || std::ranges::any_of(expr.arguments, mayGrowLarge);
}

bool fitsIn(const Expr& expr, std::size_t& terms) {
  if (terms == 0) {
    return false;
  }
  --terms;
  return std::ranges::all_of(expr.arguments, [&](const Expr& argument) { return fitsIn(argument, terms); });
}

}  // namespace

std::optional<Value> constantOf(const Expr& expr) {
  if (expr.kind == Expr::Kind::Literal) {
    return expr.value;
  }
  if (readsData(expr)) {
    return std::nullopt;
  }
  const auto row = expression::Batch::of(*bindExpr(expr, {.rows = 1}));
  return row.values.valueCount() == 1 ? std::optional(row.valueAt(0)) : std::nullopt;
}

namespace functions {

std::string fullNameOf(const Type& type) {
  return type.kind == TypeKind::Array ? nameOf({type.element}) + " ARRAY" : nameOf(type);
}

Typed narrowedTo(Expr expr, const Type& type) {
  return {type.kind == TypeKind::Float ? convertedTo(std::move(expr), ValueType::Float) : std::move(expr),
          type};
}

Typed constantOfType(Value value, const Type& type) {
  const auto held = valueTypeOf(type);
  if (isNull(value)) {
    return {type.kind == TypeKind::Null ? Expr() : convertedTo({}, held), type};
  }
  if (isArray(held)) {
    return {Expr::encodedArray(std::move(value), held), type};
  }
  return narrowedTo(Expr::literal(std::move(value)), type);
}

std::optional<Value> knownValueOf(const Expr& expr) {
  if (readsData(expr) || mayGrowLarge(expr)) {
    return std::nullopt;
  }
  auto value = attempt([&] { return constantOf(expr); });
  return value.ok() ? std::move(value.value()) : std::nullopt;
}

Typed folded(Typed value) {
  auto known = value.type.kind == TypeKind::Complex ? std::nullopt : knownValueOf(value.expr);
  return known ? constantOfType(std::move(*known), value.type) : std::move(value);
}

Expr reusing(Expr value, const std::function<Expr(const Expr&)>& use) {
  if (auto terms = kMaxRepeatedTerms; fitsIn(value, terms)) {
    return use(value);
  }
  const auto variable = Expr::variable("reused");
  return callOf("with_value", std::move(value), Expr::lambda({variable}, use(variable)));
}

}  // namespace functions
}  // namespace henge::sql
