// Druid's JSON for times, intervals and granularities, which specs and queries share.
#pragma once

#include "base/granularity.hpp"
#include "base/json_reader.hpp"
#include "base/json_writer.hpp"

namespace henge {

/// ISO 8601 text, or a number of milliseconds.
Timestamp readTime(const JsonField& field);

/// One interval, a list, or {"type": "intervals", "intervals": [...]}.
Intervals readIntervals(const JsonField& field);

/// An ISO 8601 period above zero, at its mean length.
Millis readDurationOr(const JsonField& field, Millis fallback);

Granularity readGranularityOr(const JsonField& field, Granularity fallback);
void writeGranularity(JsonWriter& out, const Granularity& granularity);

}  // namespace henge
