// Functions of arrays. Each also takes a multi-value row as an array of text.
#include "query/sql/functions/registry.hpp"

namespace henge::sql::functions {
namespace {

Typed lowerArray(Call& call) {
  const auto type = arrayOf(call.commonType().kind);
  auto array = callOf("array");
  std::vector<Value> constants;
  for (std::size_t at = 0; at < call.size(); ++at) {
    if (auto known = knownValueOf(array.arguments.emplace_back(call.takeAs(at, {type.element})))) {
      constants.push_back(std::move(*known));
    }
  }
  const auto held = valueTypeOf(type);
  if (constants.size() == call.size()) {
    return {Expr::array(constants, elementTypeOf(held)), type};
  }
  // A segment may lack all of its columns, which then have no type.
  return {convertedTo(std::move(array), held), type};
}

Function elementAt(std::string_view name, std::string_view function) {
  return {name, "array, integer", [function](Call& call) -> Typed {
            return {Expr::call(function, call.takeAll()), {call.type(0).element}};
          }};
}

/// The array is at `arrayAt`, and what is added takes the type of its elements.
Function adding(std::string_view name, Signature signature, std::string_view function, std::size_t arrayAt) {
  return {name, std::move(signature), [=](Call& call) -> Typed {
            const auto type = call.type(arrayAt);
            const auto added = 1 - arrayAt;
            const bool addsArray = call.type(added).kind == TypeKind::Array;
            call.arguments[added].expr = call.takeAs(added, addsArray ? type : Type{type.element});
            return {Expr::call(function, call.takeAll()), type};
          }};
}

/// Gives the array and what is sought in it one type, without cutting off a fraction.
Function searching(std::string_view name, const Type& result, std::string_view function) {
  return giving(name, "array, scalar", result, [function](Call& call) {
    const bool widens = isNumber(call.type(0).element) && isFloating(valueTypeOf(call.type(1)));
    const auto element = widens ? TypeKind::Double : call.type(0).element;
    return callOf(function, call.takeAs(0, arrayOf(element)), call.takeAs(1, {element}));
  });
}

Typed lowerArraySlice(Call& call) {
  return {Expr::call("array_slice", call.takeAll()), call.type(0)};
}

}  // namespace

Functions arrayFunctions() {
  return withRole(Function::Role::Operator,
                  {{"ARRAY", "[scalar, ...]", lowerArray}, elementAt("ITEM", "array_ordinal")},
                  {
                      direct("ARRAY_LENGTH", "array", kInteger, "array_length"),
                      elementAt("ARRAY_OFFSET", "array_offset"),
                      elementAt("ARRAY_ORDINAL", "array_ordinal"),
                      searching("ARRAY_OFFSET_OF", kInteger, "array_offset_of"),
                      searching("ARRAY_ORDINAL_OF", kInteger, "array_ordinal_of"),
                      searching("ARRAY_CONTAINS", kBoolean, "array_contains"),
                      direct("ARRAY_CONTAINS", "array, array", kBoolean, "array_contains"),
                      direct("ARRAY_OVERLAP", "array, array", kBoolean, "array_overlap"),
                      direct("SCALAR_IN_ARRAY", "scalar, array", kBoolean, "scalar_in_array"),
                      adding("ARRAY_APPEND", "array, scalar", "array_append", 0),
                      adding("ARRAY_PREPEND", "scalar, array", "array_prepend", 1),
                      adding("ARRAY_CONCAT", "array, array", "array_concat", 0),
                      {"ARRAY_SLICE", "array, integer[, integer]", lowerArraySlice},
                      direct("ARRAY_QUANTILE", "array, number", kDouble, "array_quantile"),
                      direct("ARRAY_TO_STRING", "array, text", kVarchar, "array_to_string"),
                      direct("STRING_TO_ARRAY", "text, text", arrayOf(TypeKind::Varchar), "string_to_array"),
                  });
}

}  // namespace henge::sql::functions
