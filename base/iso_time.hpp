// ISO 8601 text for instants, periods and intervals.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/calendar.hpp"

namespace henge {

/// Any prefix of 2024-01-02T03:04:05.678, with T or a space, then perhaps an offset; without one it is in
/// `zone`. Does not throw, since it runs once per event.
std::optional<Timestamp> tryParseTime(std::string_view text, const TimeZone& zone = {});

/// Z, +05, +0530, +05:30 or +05:30:15.
std::optional<Millis> parseUtcOffset(std::string_view text);

// These throw InvalidInput.
Timestamp parseTime(std::string_view text, const TimeZone& zone = {});
Period parsePeriod(std::string_view text);
/// start/end, start/period or period/end.
Interval parseInterval(std::string_view text);

/// As Druid writes it: three digits of fraction, then Z or the zone's offset.
std::string formatTime(Timestamp time, const TimeZone& zone = {});
std::string formatPeriod(const Period& period);
std::string formatInterval(const Interval& interval);

}  // namespace henge
