// Column types, single values, and the conversions between numbers and text that Druid's users expect.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace henge {

/// Stored by number: add types at the end.
enum class ValueType : std::uint8_t {
  Long,
  Float,  ///< Held as a double that a float can represent.
  Double,
  String,
  State,  ///< An aggregator's serialised state: bytes that only the aggregator can read.
  // Held as the bytes that array.hpp gives them.
  LongArray,
  DoubleArray,
  StringArray,
  Json,  ///< Text that is written into an answer as it is.
};

constexpr bool isNumeric(ValueType type) {
  return type <= ValueType::Double;
}

constexpr bool isFloating(ValueType type) {
  return type == ValueType::Float || type == ValueType::Double;
}

constexpr bool isArray(ValueType type) {
  return type >= ValueType::LongArray && type <= ValueType::StringArray;
}

constexpr ValueType elementTypeOf(ValueType array) {
  if (array == ValueType::StringArray) {
    return ValueType::String;
  }
  return array == ValueType::LongArray ? ValueType::Long : ValueType::Double;
}

constexpr ValueType arrayTypeOf(ValueType element) {
  if (element == ValueType::String) {
    return ValueType::StringArray;
  }
  return element == ValueType::Long ? ValueType::LongArray : ValueType::DoubleArray;
}

/// Druid's name for it: LONG, STRING and so on.
std::string_view typeName(ValueType type);

/// The monostate is null.
using Value = std::variant<std::monostate, std::int64_t, double, std::string>;

inline bool isNull(const Value& value) {
  return value.index() == 0;
}

/// The whole text must be the number, but for a leading plus.
std::optional<std::int64_t> parseLong(std::string_view text);
std::optional<double> parseDouble(std::string_view text);

/// A long if the text is one, else a double, else null.
Value parseNumber(std::string_view text);

/// Truncates and saturates; NaN gives 0. This is Java's cast.
std::int64_t truncateToLong(double value);

inline double roundToFloat(double value) {
  return static_cast<float>(value);
}

/// The shortest text that reads back the same, laid out as Java does: 1.0, 0.001, 1.0E7.
std::string formatFloating(double value, ValueType type = ValueType::Double);

/// Null where the value is null or is text that holds no number.
Value convert(const Value& value, ValueType type);

}  // namespace henge
