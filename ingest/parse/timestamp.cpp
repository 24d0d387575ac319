#include "ingest/parse/timestamp.hpp"

#include <cmath>

#include <boost/algorithm/string/replace.hpp>

#include "base/iso_time.hpp"
#include "ingest/format/cell_writer.hpp"

namespace henge {
namespace {

/// Text such as 1.70671E+12 is what a spreadsheet leaves of a time, with its last digits gone.
std::optional<double> readFractionalCount(const Scalar& value) {
  const bool isRounded =
      value.kind != Scalar::Kind::Number && value.text.find_first_of("eE") != value.text.npos;
  const auto pointed = value.kind == Scalar::Kind::CommaCell ? withDecimalPoint(value.text) : std::nullopt;
  const auto count = isRounded ? std::nullopt : parseDouble(pointed ? *pointed : value.text);
  return count && std::isfinite(*count) ? count : std::nullopt;
}

std::optional<Timestamp> readEpochCount(const Scalar& value, std::int64_t unitsPerMilli) {
  if (const auto whole = parseLong(value.text)) {
    return fromMillis(floorDivide(*whole, unitsPerMilli));
  }
  const auto count = readFractionalCount(value);
  if (!count) {
    return std::nullopt;
  }
  return fromMillis(truncateToLong(std::floor(*count / static_cast<double>(unitsPerMilli))));
}

std::optional<Timestamp> readEpochSeconds(const Scalar& value) {
  const auto seconds = readFractionalCount(value);
  if (!seconds) {
    return std::nullopt;
  }
  // Rounded to a microsecond first, since the double nearest to .123 may lie just below it.
  return fromMillis(truncateToLong(std::floor(std::round(*seconds * 1e6) / 1e3)));
}

/// A year has four digits, or 31-01-24 would be in the year 31.
std::optional<Timestamp> readIsoTime(std::string_view text, const TimeZone& zone) {
  const auto isDigit = [](char letter) { return letter >= '0' && letter <= '9'; };
  const bool wholeYear = text.size() >= 4 && std::ranges::all_of(text.substr(1, 3), isDigit);
  return wholeYear ? tryParseTime(text, zone) : std::nullopt;
}

/// As in Druid, a number is always milliseconds: 1700000000 is in January 1970.
std::optional<Timestamp> readIsoOrMillis(const Scalar& value, const TimeZone& zone) {
  if (value.kind == Scalar::Kind::Number) {
    return readEpochCount(value, 1);
  }
  const auto whole = parseLong(value.text);
  return whole ? fromMillis(*whole) : readIsoTime(value.text, zone);
}

std::optional<Timestamp> readInPattern(std::string_view text, const TimestampSpec& spec) {
  const auto time = spec.pattern->parse(text, spec.zone, TimePattern::Reading::Careful);
  return time ? time : spec.pattern->parse(withPlainSpaces(text), spec.zone, TimePattern::Reading::Careful);
}

/// Gives a time outside kEventYears if it reads none. Copying optionals here stalls the processor.
Timestamp readInFormat(const Scalar& value, const TimestampSpec& spec) {
  constexpr auto kNone = kEventYears.end;
  switch (spec.format) {
    case TimestampSpec::Format::Iso:
      return readIsoTime(value.text, spec.zone).value_or(kNone);
    case TimestampSpec::Format::Seconds:
      return readEpochSeconds(value).value_or(kNone);
    case TimestampSpec::Format::Milliseconds:
      return readEpochCount(value, 1).value_or(kNone);
    case TimestampSpec::Format::Microseconds:
      return readEpochCount(value, 1'000).value_or(kNone);
    case TimestampSpec::Format::Nanoseconds:
      return readEpochCount(value, 1'000'000).value_or(kNone);
    case TimestampSpec::Format::Pattern:
      return readInPattern(value.text, spec).value_or(kNone);
    default:
      return readIsoOrMillis(value, spec.zone).value_or(kNone);
  }
}

}  // namespace

std::string_view bareTimeText(std::string_view text) {
  text = trim(text);
  const bool isQuoted = text.size() > 1 && text.front() == '"' && text.back() == '"';
  return isQuoted ? trim(text.substr(1, text.size() - 2)) : text;
}

std::string withPlainSpaces(std::string_view text) {
  std::string plain(text);
  for (const std::string_view space : {"\u00A0", "\u202F"}) {
    boost::replace_all(plain, space, " ");
  }
  return plain;
}

std::optional<Timestamp> readEventTime(const Scalar& value, const TimestampSpec& spec) {
  const auto time = readInFormat(
      {value.kind, value.kind == Scalar::Kind::Number ? value.text : bareTimeText(value.text)}, spec);
  return kEventYears.contains(time) ? std::optional(time) : std::nullopt;
}

}  // namespace henge
