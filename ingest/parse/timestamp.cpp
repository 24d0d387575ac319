#include "ingest/parse/timestamp.hpp"

#include <cmath>

#include "base/iso_time.hpp"

namespace henge {
namespace {

constexpr Interval kEventYears{fromMillis(-62'167'219'200'000), fromMillis(253'402'300'800'000)};

std::optional<Timestamp> readEpochCount(std::string_view text, std::int64_t unitsPerMilli) {
  if (const auto whole = parseLong(text)) {
    return fromMillis(floorDivide(*whole, unitsPerMilli));
  }
  const auto count = parseDouble(text);
  if (!count || !std::isfinite(*count)) {
    return std::nullopt;
  }
  return fromMillis(truncateToLong(std::floor(*count / static_cast<double>(unitsPerMilli))));
}

std::optional<Timestamp> readEpochSeconds(std::string_view text) {
  const auto seconds = parseDouble(text);
  if (!seconds || !std::isfinite(*seconds)) {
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

std::optional<Timestamp> readInFormat(std::string_view text, const TimestampSpec& spec) {
  switch (spec.format) {
    case TimestampSpec::Format::Iso:
      return readIsoTime(text, spec.zone);
    case TimestampSpec::Format::Seconds:
      return readEpochSeconds(text);
    case TimestampSpec::Format::Milliseconds:
      return readEpochCount(text, 1);
    case TimestampSpec::Format::Microseconds:
      return readEpochCount(text, 1'000);
    case TimestampSpec::Format::Nanoseconds:
      return readEpochCount(text, 1'000'000);
    default:
      // As in Druid, a number is always milliseconds: 1700000000 is in January 1970.
      const auto counted = readEpochCount(text, 1);
      return counted ? counted : readIsoTime(text, spec.zone);
  }
}

}  // namespace

std::optional<Timestamp> readEventTime(std::string_view text, const TimestampSpec& spec) {
  const auto time = readInFormat(trim(text), spec);
  return time && kEventYears.contains(*time) ? time : std::nullopt;
}

}  // namespace henge
