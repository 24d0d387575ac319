// `format`, which is Java's String.format in the English locale.
#include <cmath>

#include <re2/re2.h>

#include "base/text.hpp"
#include "query/expression/coercion.hpp"
#include "query/expression/decimal.hpp"
#include "query/expression/limits.hpp"
#include "query/expression/registry.hpp"
#include "query/expression/utf16.hpp"

namespace henge::expression {
namespace {

/// What follows a percent sign.
struct Specifier {
  std::string index;
  std::string flags;
  std::size_t width = 0;
  std::optional<std::int64_t> precision;
  char conversion = 0;
  bool inCapitals = false;

  static std::optional<Specifier> takeFrom(re2::StringPiece& rest) {
    static const RE2 kSyntax(R"((?:(\d{1,9})\$)?([-#+ 0,(<]*)(\d{0,9})(?:\.(\d{1,9}))?([a-zA-Z%]))");
    Specifier read;
    std::string width;
    std::string precision;
    std::string letter;
    if (!RE2::Consume(&rest, kSyntax, &read.index, &read.flags, &width, &precision, &letter)) {
      return std::nullopt;
    }
    read.width = parseLong(width).value_or(0);
    read.precision = parseLong(precision);
    read.conversion = lowerCase(letter)[0];
    read.inCapitals = read.conversion != letter[0];
    checkValueBytes(read.width + read.precision.value_or(0));
    return read;
  }

  [[nodiscard]] bool has(char flag) const { return flags.find(flag) != std::string::npos; }

  [[nodiscard]] std::string withZeros(const std::string& before, const std::string& digits,
                                      const std::string& after = "") const {
    const auto length = before.size() + digits.size() + after.size();
    return before + std::string(has('0') && width > length ? width - length : 0, '0') + digits + after;
  }

  [[nodiscard]] std::string withSign(bool negative, std::string digits) const {
    const auto whole = std::min(digits.find_first_not_of("0123456789"), digits.size());
    for (auto at = whole; has(',') && at > 3;) {
      digits.insert(at -= 3, ",");
    }
    if (negative) {
      return has('(') ? withZeros("(", digits, ")") : withZeros("-", digits);
    }
    return withZeros(has('+') ? "+" : std::string(has(' ') ? 1 : 0, ' '), digits);
  }

  [[nodiscard]] std::optional<std::string> ofLong(std::int64_t number) const {
    const auto bits = static_cast<std::uint64_t>(number);
    switch (precision ? 0 : conversion) {
      case 'd':
        return withSign(number < 0, std::to_string(number < 0 ? -bits : bits));
      case 'x':
        return withZeros(has('#') ? "0x" : "", fmt::format("{:x}", bits));
      case 'o':
        return withZeros(has('#') ? "0" : "", fmt::format("{:o}", bits));
      default:
        return std::nullopt;
    }
  }

  [[nodiscard]] std::optional<std::string> ofDouble(double number) const {
    if (conversion < 'e' || conversion > 'g') {
      return std::nullopt;
    }
    if (!std::isfinite(number)) {
      return (has('+') && number > 0 ? "+" : "") + formatFloating(number);
    }
    const Decimal decimal(number);
    auto places = precision.value_or(6);
    bool plain = conversion == 'f';
    if (conversion == 'g') {
      places = std::max<std::int64_t>(places - 1, 0);
      const auto exponent = decimal.rounded(places - decimal.exponent()).exponent();
      plain = exponent >= -4 && exponent <= places;
      places -= plain ? exponent : 0;
    }
    return withSign(std::signbit(number), plain ? decimal.fixed(places) : decimal.scientific(places));
  }

  /// Null if the conversion does not suit the value.
  [[nodiscard]] std::optional<std::string> of(const Value& value, ValueType type) const {
    if (conversion == 'b' || conversion == 's' || isNull(value)) {
      const auto text = conversion == 'b' ? fmt::format("{}", !isNull(value)) : describe(value, type);
      return precision ? toUtf8(toUtf16(text).substr(0, *precision)) : text;
    }
    if (type == ValueType::Long) {
      return ofLong(std::get<std::int64_t>(value));
    }
    return type == ValueType::Double ? ofDouble(std::get<double>(value)) : std::nullopt;
  }

  [[nodiscard]] std::string laidOut(const std::string& text) const {
    const std::string padding(width - std::min(width, utf16Length(text)), ' ');
    const auto padded = has('-') ? text + padding : padding + text;
    return inCapitals ? inUpperCase(padded) : padded;
  }
};

/// Null if the pattern is malformed, or does not suit the arguments.
std::optional<std::string> applyFormat(const Row& row) {
  re2::StringPiece rest(row.text(0).data(), row.text(0).size());
  std::string result;
  std::size_t lastInOrder = 0;
  std::size_t at = 0;
  for (auto percent = rest.find('%'); percent != re2::StringPiece::npos; percent = rest.find('%')) {
    result.append(rest.data(), percent);
    rest.remove_prefix(percent + 1);
    const auto specifier = Specifier::takeFrom(rest);
    if (!specifier) {
      return std::nullopt;
    }
    const auto conversion = specifier->conversion;
    if (conversion == 'a' || conversion == 'h' || conversion == 't') {
      fail(ErrorKind::InvalidInput, "the conversion [%{}] is not supported", conversion);
    }
    std::optional<std::string> text = conversion == 'n' ? "\n" : "%";
    if (conversion != 'n' && conversion != '%') {
      if (!specifier->has('<')) {
        at = specifier->index.empty() ? ++lastInOrder : *parseLong(specifier->index);
      }
      text = at > 0 && at < row.size() ? specifier->of(row.value(at), row.type(at)) : std::nullopt;
    }
    if (!text) {
      return std::nullopt;
    }
    checkValueBytes(result.append(specifier->laidOut(*text)).size());
  }
  return result.append(rest.data(), rest.size());
}

Value formatRow(const Row& row) {
  if (row.isNull(0) || row.size() == 1) {
    return row.value(0);
  }
  if (auto text = applyFormat(row)) {
    return std::move(*text);
  }
  // Druid does not fail here, but lists the arguments after the pattern.
  std::string listed(row.text(0));
  for (std::size_t at = 1; at < row.size(); ++at) {
    checkValueBytes(listed.append("; ").append(describe(row.value(at), row.type(at))).size());
  }
  return listed;
}

NodePtr bindFormat(const Call& call) {
  std::vector arguments{call.as(0, ValueType::String)};
  for (auto& argument : call.scalars(1)) {
    if (argument->type() == ValueType::State) {
      call.reject("does not take an aggregator's state");
    }
    arguments.push_back(std::move(argument));
  }
  return call.rowWise(ValueType::String, std::move(arguments), formatRow, Nulls::Pass);
}

}  // namespace

Functions formatFunctions() {
  return {{"format", {1}, bindFormat}};
}

}  // namespace henge::expression
