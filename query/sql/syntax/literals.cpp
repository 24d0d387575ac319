#include "query/sql/syntax/literals.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "base/text.hpp"

namespace henge::sql::syntax {
namespace {

struct IntervalUnit {
  std::string_view name;
  TypeKind kind;
  /// In months or in milliseconds.
  std::int64_t size;
  /// What stands before its field when it follows the unit above it, or 0 if it cannot follow.
  char separator = 0;
};

constexpr std::array<IntervalUnit, 9> kIntervalUnits{{{"YEAR", TypeKind::MonthInterval, 12},
                                                      {"MONTH", TypeKind::MonthInterval, 1, '-'},
                                                      {"QUARTER", TypeKind::MonthInterval, 3},
                                                      {"WEEK", TypeKind::DayInterval, 604'800'000},
                                                      {"DAY", TypeKind::DayInterval, 86'400'000},
                                                      {"HOUR", TypeKind::DayInterval, 3'600'000, ' '},
                                                      {"MINUTE", TypeKind::DayInterval, 60'000, ':'},
                                                      {"SECOND", TypeKind::DayInterval, 1000, ':'},
                                                      {"MILLISECOND", TypeKind::DayInterval, 1}}};

const IntervalUnit* intervalUnitOf(const Token& token) {
  std::string_view word = token.text;
  word.remove_suffix(word.ends_with('S') ? 1 : 0);
  const auto* unit = std::ranges::find(kIntervalUnits, word, &IntervalUnit::name);
  return token.kind == Token::Kind::Word && unit != kIntervalUnits.end() ? unit : nullptr;
}

/// As in VARCHAR(10) and DECIMAL(10, 2). Druid ignores it too.
void skipPrecision(Tokens& in) {
  if (in.accept("(")) {
    do {
      readNumber(in);
    } while (in.accept(","));
    in.expect(")");
  }
}

const IntervalUnit* readIntervalUnit(Tokens& in) {
  const IntervalUnit* unit = intervalUnitOf(in.peek());
  if (unit == nullptr) {
    in.unexpected("the unit of the interval, as in INTERVAL '1' DAY");
  }
  in.take();
  skipPrecision(in);
  return unit;
}

bool skipLetter(std::string_view& text, char letter) {
  const bool found = text.starts_with(letter);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

std::string_view takeDigits(std::string_view& text) {
  const auto digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

/// Null unless the text has one field for each unit.
std::optional<std::int64_t> lengthOfInterval(std::string_view text, std::span<const IntervalUnit> units) {
  // In weeks this many milliseconds still fit a long.
  constexpr std::int64_t kLargestField = 9'999'999'999;
  const bool isNegative = !skipLetter(text, '+') && skipLetter(text, '-');
  std::int64_t length = 0;
  const IntervalUnit* above = nullptr;
  for (const IntervalUnit& unit : units) {
    if (above != nullptr && !skipLetter(text, unit.separator)) {
      return std::nullopt;
    }
    const auto field = parseLong(takeDigits(text));
    if (!field || *field > (above != nullptr ? above->size / unit.size - 1 : kLargestField)) {
      return std::nullopt;
    }
    length += *field * unit.size;
    above = &unit;
  }
  if (units.back().name == "SECOND" && skipLetter(text, '.')) {
    length += *parseLong(fmt::format("{:0<3.3}", takeDigits(text)));
  }
  return text.empty() ? std::optional(isNegative ? -length : length) : std::nullopt;
}

TypeKind readTypeName(Tokens& in) {
  using enum TypeKind;
  static const std::map<std::string_view, TypeKind> kTypes{
      {"BIGINT", Bigint},   {"BOOLEAN", Boolean},     {"CHAR", Varchar},    {"CHARACTER", Varchar},
      {"COMPLEX", Complex}, {"DATE", Date},           {"DEC", Decimal},     {"DECIMAL", Decimal},
      {"DOUBLE", Double},   {"FLOAT", Float},         {"INT", Integer},     {"INTEGER", Integer},
      {"LONG", Bigint},     {"NUMERIC", Decimal},     {"REAL", Double},     {"SMALLINT", Integer},
      {"STRING", Varchar},  {"TIMESTAMP", Timestamp}, {"TINYINT", Integer}, {"VARCHAR", Varchar}};
  const auto found = kTypes.find(in.peek().text);
  if (found == kTypes.end() || !in.accept(found->first)) {
    in.unexpected("a type: BIGINT, BOOLEAN, DATE, DECIMAL, DOUBLE, FLOAT, INTEGER, TIMESTAMP or VARCHAR");
  }
  return found->second;
}

}  // namespace

ast::Node readNumber(Tokens& in) {
  const auto position = in.position();
  std::string text = in.accept("-") ? "-" : "";
  if (in.peek().kind != Token::Kind::Number) {
    in.unexpected("a number");
  }
  text += in.take().text;
  if (const auto whole = parseLong(text)) {
    return literalAt(position, *whole,
                     std::in_range<std::int32_t>(*whole) ? TypeKind::Integer : TypeKind::Bigint);
  }
  const auto number = parseDouble(text);
  if (!number || !std::isfinite(*number)) {
    ast::failAt(position, "The number [{}] is out of range", excerpt(text));
  }
  const bool hasExponent = text.find_first_of("eE") != std::string::npos;
  return literalAt(position, *number, hasExponent ? TypeKind::Double : TypeKind::Decimal);
}

bool isIntervalUnit(const Token& token) {
  return intervalUnitOf(token) != nullptr;
}

ast::Node readIntervalUnits(Tokens& in, std::string_view text, ast::Position position) {
  const IntervalUnit* first = readIntervalUnit(in);
  const IntervalUnit* last = first;
  std::string units(first->name);
  if (in.accept("TO")) {
    last = readIntervalUnit(in);
    units += fmt::format(" TO {}", last->name);
    if (last <= first ||
        std::any_of(first + 1, last + 1, [](const IntervalUnit& unit) { return unit.separator == 0; })) {
      ast::failAt(position, "An interval cannot be of {}", units);
    }
  }
  const auto length = lengthOfInterval(trim(text), {first, last + 1});
  if (!length) {
    ast::failAt(position, "[{}] is not an interval of {}", excerpt(text), units);
  }
  return literalAt(position, *length, first->kind);
}

Type readType(Tokens& in) {
  const TypeKind kind = readTypeName(in);
  if (kind == TypeKind::Double || kind == TypeKind::Varchar) {
    in.accept(kind == TypeKind::Double ? "PRECISION" : "VARYING");
  }
  skipPrecision(in);
  if (kind == TypeKind::Varchar && in.accept({"CHARACTER", "SET"})) {
    in.anyName();
  }
  if (kind == TypeKind::Timestamp && !in.accept({"WITHOUT", "TIME", "ZONE"}) && in.at("WITH")) {
    in.unsupported("TIMESTAMP WITH TIME ZONE");
  }
  if (!in.accept("ARRAY")) {
    return {kind};
  }
  if (kind == TypeKind::Complex || in.at("ARRAY")) {
    in.unsupported("An array of arrays or of complex values");
  }
  return {TypeKind::Array, kind};
}

}  // namespace henge::sql::syntax
