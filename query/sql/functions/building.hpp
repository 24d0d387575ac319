// Small steps in building expressions.
#pragma once

#include "query/expression/functions.hpp"
#include "query/sql/functions/functions.hpp"

namespace henge::sql::functions {

inline const Type kBoolean{TypeKind::Boolean};
inline const Type kInteger{TypeKind::Integer};
inline const Type kBigint{TypeKind::Bigint};
inline const Type kDouble{TypeKind::Double};
inline const Type kVarchar{TypeKind::Varchar};
inline const Type kDate{TypeKind::Date};
inline const Type kTimestamp{TypeKind::Timestamp};

/// The engine has no arrays of floats.
inline Type arrayOf(TypeKind element) {
  return {TypeKind::Array, element == TypeKind::Float ? TypeKind::Double : element};
}

inline Type complexOf(std::string_view name) {
  return {.kind = TypeKind::Complex, .complexName = std::string(name)};
}

constexpr bool isInterval(TypeKind kind) {
  return kind == TypeKind::DayInterval || kind == TypeKind::MonthInterval;
}

/// As nameOf, with the type of an array's elements.
std::string fullNameOf(const Type& type);

inline Expr asExpr(Expr expr) {
  return expr;
}

inline Expr asExpr(Value value) {
  return Expr::literal(std::move(value));
}

/// Of expressions and values. Unlike a list in braces, it moves them.
template <class... Arguments>
Expr callOf(std::string_view function, Arguments&&... arguments) {
  auto call = Expr::call(function, {});
  (call.arguments.push_back(asExpr(std::forward<Arguments>(arguments))), ...);
  return call;
}

/// For functions that give one of their arguments, since they widen a float.
Typed narrowedTo(Expr expr, const Type& type);

/// An array is its bytes. The result has its type in the engine too, even if it is null.
Typed constantOfType(Value value, const Type& type);

/// As constantOf, but null if it may be large, or if it fails: it may stand in a branch that no row takes.
std::optional<Value> knownValueOf(const Expr& expr);

/// A literal, if the value is known.
Typed folded(Typed value);

/// Lets `use` read a value more than once. Only a small expression is written out each time, so that nested
/// calls cannot grow exponentially.
Expr reusing(Expr value, const std::function<Expr(const Expr&)>& use);

}  // namespace henge::sql::functions
