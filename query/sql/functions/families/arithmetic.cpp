// The arithmetic operators on numbers and intervals.
#include "query/sql/functions/registry.hpp"

namespace henge::sql::functions {
namespace {

/// Floats are computed as doubles.
Type arithmeticTypeOf(const Call& call) {
  const auto type = call.commonType();
  return type.kind == TypeKind::Float ? kDouble : type;
}

Function ofNumbers(std::string_view name, Signature signature, std::string_view function) {
  return {name, std::move(signature), [function](Call& call) -> Typed {
            return {Expr::call(function, call.takeAll()), arithmeticTypeOf(call)};
          }};
}

/// An interval holds whole milliseconds or months, so a fraction of one is dropped.
Function scalingInterval(std::string_view name, Signature signature, std::string_view function) {
  return {name, std::move(signature), [function](Call& call) -> Typed {
            const std::size_t interval = isInterval(call.type(0).kind) ? 0 : 1;
            Typed scaled{Expr::call(function, call.takeAll()), call.type(1 - interval)};
            return {castTo(std::move(scaled), kBigint, call.settings).expr, call.type(interval)};
          }};
}

}  // namespace

Functions arithmeticOperators() {
  return withRole(Function::Role::Operator,
                  {
                      ofNumbers("+", "number, number", "plus"),
                      ofNumbers("-", "number, number", "minus"),
                      ofNumbers("-", "number", "negate"),
                      ofNumbers("-", "interval", "negate"),
                      ofNumbers("*", "number, number", "times"),
                      scalingInterval("*", "interval, number", "times"),
                      scalingInterval("*", "number, interval", "times"),
                      ofNumbers("/", "number, number", "quotient"),
                      scalingInterval("/", "interval, number", "quotient"),
                      ofNumbers("%", "number, number", "modulo"),
                  },
                  {
                      ofNumbers("MOD", "number, number", "modulo"),
                      ofNumbers("SAFE_DIVIDE", "number, number", "safe_divide"),
                      ofNumbers("ABS", "number", "abs"),
                  });
}

}  // namespace henge::sql::functions
