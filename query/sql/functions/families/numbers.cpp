// Functions of numbers.
#include "query/sql/functions/registry.hpp"

namespace henge::sql::functions {
namespace {

/// It keeps the type of its argument, but for a float.
Function rounding(std::string_view name, Signature signature, std::string_view function) {
  return {name, std::move(signature), [function](Call& call) -> Typed {
            const auto& type = call.type(0);
            if (call.size() == 1 && valueTypeOf(type) == ValueType::Long) {
              return {call.take(0), type};
            }
            return {Expr::call(function, call.takeAll()), type.kind == TypeKind::Float ? kDouble : type};
          }};
}

Function ofDouble(std::string_view name, std::string_view function) {
  return direct(name, "number", kDouble, function);
}

Function ofBits(std::string_view name, std::string_view function) {
  return direct(name, "integer, integer", kBigint, function);
}

Function readable(std::string_view name, std::string_view function) {
  return direct(name, "number[, integer]", kVarchar, function);
}

}  // namespace

Functions numberFunctions() {
  return {
      rounding("CEIL", "number", "ceil"),
      rounding("CEILING", "number", "ceil"),
      rounding("FLOOR", "number", "floor"),
      rounding("ROUND", "number[, integer]", "round"),
      rounding("TRUNCATE", "number[, integer]", "truncate"),
      rounding("TRUNC", "number[, integer]", "truncate"),
      direct("DIV", "number, number", kBigint, "div"),
      direct("PI", "", kDouble, "pi"),
      direct("POWER", "number, number", kDouble, "pow"),
      direct("ATAN2", "number, number", kDouble, "atan2"),
      ofDouble("EXP", "exp"),
      ofDouble("LN", "log"),
      ofDouble("LOG10", "log10"),
      ofDouble("SQRT", "sqrt"),
      ofDouble("SIN", "sin"),
      ofDouble("COS", "cos"),
      ofDouble("TAN", "tan"),
      ofDouble("COT", "cot"),
      ofDouble("ASIN", "asin"),
      ofDouble("ACOS", "acos"),
      ofDouble("ATAN", "atan"),
      ofDouble("DEGREES", "todegrees"),
      ofDouble("RADIANS", "toradians"),
      ofBits("BITWISE_AND", "bitwiseand"),
      ofBits("BITWISE_OR", "bitwiseor"),
      ofBits("BITWISE_XOR", "bitwisexor"),
      ofBits("BITWISE_SHIFT_LEFT", "bitwiseshiftleft"),
      ofBits("BITWISE_SHIFT_RIGHT", "bitwiseshiftright"),
      direct("BITWISE_COMPLEMENT", "integer", kBigint, "bitwisecomplement"),
      direct("BITWISE_CONVERT_DOUBLE_TO_LONG_BITS", "number", kBigint, "bitwiseconvertdoubletolongbits"),
      direct("BITWISE_CONVERT_LONG_BITS_TO_DOUBLE", "integer", kDouble, "bitwiseconvertlongbitstodouble"),
      readable("HUMAN_READABLE_BINARY_BYTE_FORMAT", "human_readable_binary_byte_format"),
      readable("HUMAN_READABLE_DECIMAL_BYTE_FORMAT", "human_readable_decimal_byte_format"),
      readable("HUMAN_READABLE_DECIMAL_FORMAT", "human_readable_decimal_format"),
  };
}

}  // namespace henge::sql::functions
