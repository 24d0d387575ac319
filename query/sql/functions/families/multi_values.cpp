// Functions of multi-value text. Each also takes an array.
#include "base/array.hpp"
#include "query/expression/families/extraction.hpp"
#include "query/sql/functions/registry.hpp"

namespace henge::sql::functions {
namespace {

/// The engine's function of arrays, whose array or element is given as text.
Function givingValues(std::string_view name, Signature signature, std::string_view function) {
  return giving(name, std::move(signature), kVarchar, [function](Call& call) {
    return convertedTo(checked(Expr::call(function, call.takeAll())), ValueType::String);
  });
}

Function indexOfValue(std::string_view name, std::string_view function) {
  return giving(name, "array, text", kInteger, [function](Call& call) {
    return callOf(function, call.takeAs(0, arrayOf(TypeKind::Varchar)), call.take(1));
  });
}

Function filteringByList(std::string_view name, bool keepsListed) {
  return giving(name, "array, array", kVarchar, [keepsListed](Call& call) {
    const auto texts = arrayOf(TypeKind::Varchar);
    auto list = callOf("mv_to_array", call.takeAs(1, texts));
    if (const auto known = knownValueOf(list); known && !isNull(*known)) {
      return extraction::keepListed(
          call.take(0), decodeArray(std::get<std::string>(*known), ValueType::String), keepsListed);
    }
    const auto value = Expr::variable("value");
    auto keeps = callOf(keepsListed ? "istrue" : "nottrue", callOf("array_contains", std::move(list), value));
    return convertedTo(callOf("filter", Expr::lambda({value}, std::move(keeps)), call.takeAs(0, texts)),
                       ValueType::String);
  });
}

Expr lowerFilterRegex(Call& call) {
  return checked(
      extraction::keepValues({conditions::hasMatch(call.take(0), call.text(1), conditions::Span::Whole)}));
}

Expr lowerFilterPrefix(Call& call) {
  return extraction::keepPrefixed(call.take(0), call.text(1));
}

}  // namespace

Functions multiValueFunctions() {
  return {
      direct("MV_LENGTH", "array", kInteger, "array_length"),
      givingValues("MV_OFFSET", "array, integer", "array_offset"),
      givingValues("MV_ORDINAL", "array, integer", "array_ordinal"),
      indexOfValue("MV_OFFSET_OF", "array_offset_of"),
      indexOfValue("MV_ORDINAL_OF", "array_ordinal_of"),
      direct("MV_CONTAINS", "array, text", kBoolean, "mv_contains"),
      direct("MV_CONTAINS", "array, array", kBoolean, "mv_contains"),
      direct("MV_OVERLAP", "array, array", kBoolean, "mv_overlap"),
      givingValues("MV_APPEND", "array, text", "array_append"),
      givingValues("MV_PREPEND", "text, array", "array_prepend"),
      givingValues("MV_CONCAT", "array, array", "array_concat"),
      givingValues("MV_SLICE", "array, integer[, integer]", "array_slice"),
      filteringByList("MV_FILTER_ONLY", true),
      filteringByList("MV_FILTER_NONE", false),
      giving("MV_FILTER_REGEX", "array, constant text", kVarchar, lowerFilterRegex),
      giving("MV_FILTER_PREFIX", "array, constant text", kVarchar, lowerFilterPrefix),
      direct("MV_TO_STRING", "array, text", kVarchar, "array_to_string"),
      givingValues("STRING_TO_MV", "text, text", "string_to_array"),
      direct("MV_TO_ARRAY", "array", arrayOf(TypeKind::Varchar), "mv_to_array"),
      givingValues("ARRAY_TO_MV", "array", "array_to_mv"),
  };
}

}  // namespace henge::sql::functions
