#include "base/value.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "base/fields.hpp"

namespace henge {
namespace {

template <class Number>
std::optional<Number> parseWhole(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace

std::string_view typeName(ValueType type) {
  static constexpr std::array<std::string_view, 9> kNames{"LONG",          "FLOAT",         "DOUBLE",
                                                          "STRING",        "COMPLEX",       "ARRAY<LONG>",
                                                          "ARRAY<DOUBLE>", "ARRAY<STRING>", "COMPLEX<json>"};
  return kNames.at(static_cast<std::size_t>(type));
}

std::optional<std::int64_t> parseLong(std::string_view text) {
  return parseWhole<std::int64_t>(text);
}

std::optional<double> parseDouble(std::string_view text) {
  const auto value = parseWhole<double>(text);
  // from_chars also takes "nan" and "inf", which in users' data are words.
  if (value && !std::isfinite(*value) && text != "NaN" && !text.ends_with("Infinity")) {
    return std::nullopt;
  }
  return value;
}

Value parseNumber(std::string_view text) {
  if (const auto whole = parseLong(text)) {
    return *whole;
  }
  const auto number = parseDouble(text);
  return number ? Value(*number) : Value();
}

std::int64_t truncateToLong(double value) {
  if (std::isnan(value)) {
    return 0;
  }
  if (std::abs(value) >= 0x1p63) {
    return value > 0 ? INT64_MAX : INT64_MIN;
  }
  return static_cast<std::int64_t>(value);
}

std::string formatFloating(double value, ValueType type) {
  if (std::isnan(value)) {
    return "NaN";
  }
  if (std::isinf(value)) {
    return value > 0 ? "Infinity" : "-Infinity";
  }
  const bool plain = value == 0 || (std::abs(value) >= 1e-3 && std::abs(value) < 1e7);
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  std::array<char, 32> digits{};
  const auto written = type == ValueType::Float
                           ? std::to_chars(digits.begin(), digits.end(), static_cast<float>(value), format)
                           : std::to_chars(digits.begin(), digits.end(), value, format);
  const std::string_view all(digits.data(), written.ptr);
  const auto exponent = all.find('e');
  std::string text(all.substr(0, exponent));
  if (text.find('.') == std::string::npos) {
    text += ".0";
  }
  return plain ? text : text + 'E' + std::to_string(parseLong(all.substr(exponent + 1)).value_or(0));
}

Value convert(const Value& value, ValueType type) {
  const auto fromDouble = [type](double number) -> Value {
    if (type == ValueType::Long) {
      return truncateToLong(number);
    }
    if (isFloating(type)) {
      return type == ValueType::Float ? roundToFloat(number) : number;
    }
    return formatFloating(number);
  };
  const auto fromLong = [&](std::int64_t number) -> Value {
    if (isFloating(type)) {
      return fromDouble(static_cast<double>(number));
    }
    return type == ValueType::Long ? Value(number) : Value(std::to_string(number));
  };
  const auto fromText = [type](const std::string& text) -> Value {
    return isNumeric(type) ? convert(parseNumber(text), type) : text;
  };
  return std::visit(Overloaded{[](std::monostate) { return Value(); }, fromLong, fromDouble, fromText},
                    value);
}

}  // namespace henge
