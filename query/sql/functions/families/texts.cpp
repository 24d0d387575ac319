// Functions of text. SQL counts positions from 1, and the engine from 0.
#include "base/text.hpp"
#include "query/sql/functions/registry.hpp"

namespace henge::sql::functions {
namespace {

Expr lowerSubstring(Call& call) {
  return callOf("substring_from_one", call.take(0), call.take(1), call.takeOr(2, -1));
}

Expr lowerPosition(Call& call) {
  auto index = callOf("strpos", call.take(1), call.take(0));
  if (call.size() > 2) {
    index.arguments.push_back(callOf("minus", call.take(2), 1));
  }
  return callOf("plus", std::move(index), 1);
}

Expr lowerStrpos(Call& call) {
  return callOf("plus", Expr::call("strpos", call.takeAll()), 1);
}

Expr lowerTrim(Call& call) {
  static const std::map<std::string_view, std::string_view> kSides{
      {"both", "trim"}, {"leading", "ltrim"}, {"trailing", "rtrim"}};
  const auto side = kSides.find(lowerCase(call.text(0)));
  if (side == kSides.end()) {
    fail(ErrorKind::InvalidInput, "The side must be BOTH, LEADING or TRAILING, not [{}]",
         excerpt(call.text(0)));
  }
  return callOf(side->second, call.take(2), call.take(1));
}

Function padding(std::string_view name, std::string_view function) {
  return giving(name, "text, integer[, text]", kVarchar, [function](Call& call) {
    return callOf(function, call.take(0), call.take(1), call.takeOr(2, " "));
  });
}

Expr lowerLookup(Call& call) {
  auto lookup = callOf("lookup", call.take(0), Expr::lookup(call.text(1)));
  if (call.text(1).empty()) {
    fail(ErrorKind::InvalidInput, "The name of a lookup cannot be empty");
  }
  if (call.size() < 3) {
    return lookup;
  }
  auto missing = folded({call.take(2), kVarchar}).expr;
  if (missing.kind != Expr::Kind::Literal) {
    return callOf("coalesce", std::move(lookup), std::move(missing));
  }
  lookup.arguments.push_back(std::move(missing));
  return lookup;
}

}  // namespace

Functions textFunctions() {
  return withRole(Function::Role::Operator, {direct("||", "text, text", kVarchar, "concat")},
                  {
                      direct("CONCAT", "text, ...", kVarchar, "concat"),
                      direct("TEXTCAT", "text, text", kVarchar, "concat"),
                      direct("LENGTH", "text", kInteger, "strlen"),
                      direct("CHAR_LENGTH", "text", kInteger, "strlen"),
                      direct("CHARACTER_LENGTH", "text", kInteger, "strlen"),
                      direct("STRLEN", "text", kInteger, "strlen"),
                      direct("LOWER", "text", kVarchar, "lower"),
                      direct("UPPER", "text", kVarchar, "upper"),
                      direct("REVERSE", "text", kVarchar, "reverse"),
                      direct("REPEAT", "text, integer", kVarchar, "repeat"),
                      direct("REPLACE", "text, text, text", kVarchar, "replace"),
                      direct("LEFT", "text, integer", kVarchar, "left"),
                      direct("RIGHT", "text, integer", kVarchar, "right"),
                      giving("SUBSTRING", "text, integer[, integer]", kVarchar, lowerSubstring),
                      giving("SUBSTR", "text, integer[, integer]", kVarchar, lowerSubstring),
                      giving("POSITION", "text, text[, integer]", kInteger, lowerPosition),
                      giving("STRPOS", "text, text", kInteger, lowerStrpos),
                      giving("TRIM", "unit, text, text", kVarchar, lowerTrim),
                      direct("BTRIM", "text[, text]", kVarchar, "trim"),
                      direct("LTRIM", "text[, text]", kVarchar, "ltrim"),
                      direct("RTRIM", "text[, text]", kVarchar, "rtrim"),
                      padding("LPAD", "lpad"),
                      padding("RPAD", "rpad"),
                      direct("CONTAINS_STRING", "text, text", kBoolean, "contains_string"),
                      direct("ICONTAINS_STRING", "text, text", kBoolean, "icontains_string"),
                      direct("REGEXP_LIKE", "text, text", kBoolean, "regexp_like"),
                      direct("REGEXP_EXTRACT", "text, text[, integer]", kVarchar, "regexp_extract"),
                      direct("REGEXP_REPLACE", "text, text, text", kVarchar, "regexp_replace"),
                      direct("STRING_FORMAT", "text[, any, ...]", kVarchar, "format"),
                      direct("PARSE_LONG", "text[, integer]", kBigint, "parse_long"),
                      direct("DECODE_BASE64_UTF8", "text", kVarchar, "decode_base64_utf8"),
                      giving("LOOKUP", "text, constant text[, text]", kVarchar, lowerLookup),
                  });
}

}  // namespace henge::sql::functions
