// Reads an event's time.
#pragma once

#include "ingest/format/event_sink.hpp"
#include "ingest/spec/data_schema.hpp"

namespace henge {

/// The years 0 to 9999. Past those lie mistakes of unit, which would make a segment for every row.
inline constexpr Interval kEventYears{fromMillis(-62'167'219'200'000), fromMillis(253'402'300'800'000)};

/// From 1980 to 2100. A count that is read in the wrong unit lies outside.
inline constexpr Interval kLikelyYears{fromMillis(315'532'800'000), fromMillis(4'102'444'800'000)};

/// Without the spaces and quotes around it.
std::string_view bareTimeText(std::string_view text);

/// With a space for each no-break one, which spreadsheets and Java put before AM and PM.
std::string withPlainSpaces(std::string_view text);

/// Null unless the value is a time of the spec's format within kEventYears.
std::optional<Timestamp> readEventTime(const Scalar& value, const TimestampSpec& spec);

}  // namespace henge
