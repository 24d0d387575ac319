#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "base/array.hpp"
#include "base/text.hpp"
#include "query/sql/explain/explain.hpp"

namespace henge::sql {
namespace {

std::string inQuotes(std::string_view text, const std::string& quote) {
  // A sketch's bytes are not text.
  return quote + boost::replace_all_copy(excerpt(text, text.size()), quote, "\\" + quote) + quote;
}

std::string literalText(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    return inQuotes(*text, "'");
  }
  return isNull(value) ? "null" : std::get<std::string>(convert(value, ValueType::String));
}

template <class Items, class Show>
std::string joinedTexts(const Items& items, std::string_view separator, Show show) {
  std::vector<std::string> texts;
  std::ranges::transform(items, std::back_inserter(texts), show);
  return fmt::to_string(fmt::join(texts, separator));
}

/// Empty unless the call is written between its arguments.
std::string_view signOf(const Expr& call) {
  static const std::map<std::string_view, std::string_view> kSigns{
      {"and", " && "},     {"or", " || "},   {"eq", " == "},   {"ne", " != "},  {"le", " <= "},
      {"ge", " >= "},      {"lt", " < "},    {"gt", " > "},    {"plus", " + "}, {"minus", " - "},
      {"quotient", " / "}, {"times", " * "}, {"modulo", " % "}};
  const auto found = kSigns.find(call.name);
  return call.kind == Expr::Kind::Call && call.arguments.size() > 1 && found != kSigns.end() ? found->second
                                                                                             : "";
}

std::string operandText(const Expr& operand) {
  return signOf(operand).empty() ? textOf(operand) : "(" + textOf(operand) + ")";
}

/// As in 1 <= "x" < 2, from what conditions::within makes.
std::string rangeText(const std::vector<Expr>& arguments) {
  const auto sign = [](const Expr& isOpen) {
    return isOpen.value == Value(std::int64_t{0}) ? " <= " : " < ";
  };
  return fmt::format(
      "within({}{}{})", isNull(arguments[1].value) ? "" : textOf(arguments[1]) + sign(arguments[2]),
      operandText(arguments[0]), isNull(arguments[3].value) ? "" : sign(arguments[4]) + textOf(arguments[3]));
}

std::string callText(const Expr& call) {
  const std::vector<Expr>& arguments = call.arguments;
  if (const auto sign = signOf(call); !sign.empty()) {
    return joinedTexts(arguments, sign, operandText);
  }
  if (call.name == "within") {
    return rangeText(arguments);
  }
  if (call.name == "array_literal") {
    const auto* bytes = std::get_if<std::string>(&arguments[0].value);
    const auto type = elementTypeOf(static_cast<ValueType>(std::get<std::int64_t>(arguments[1].value)));
    return bytes == nullptr ? "null" : "[" + joinedTexts(decodeArray(*bytes, type), ", ", literalText) + "]";
  }
  return fmt::format("{}({})", call.name, joinedTexts(arguments, ", ", textOf));
}

}  // namespace

std::string textOf(const Expr& expr) {
  switch (expr.kind) {
    case Expr::Kind::Literal:
      return literalText(expr.value);
    case Expr::Kind::Column:
      return inQuotes(expr.name, "\"");
    case Expr::Kind::Variable:
      return expr.name;
    case Expr::Kind::Lookup:
      return inQuotes(expr.name, "'");
    case Expr::Kind::Lambda:
      return fmt::format(
          "({}) -> {}", joinedTexts(std::span(expr.arguments).first(expr.arguments.size() - 1), ", ", textOf),
          textOf(expr.arguments.back()));
    default:
      return callText(expr);
  }
}

}  // namespace henge::sql
