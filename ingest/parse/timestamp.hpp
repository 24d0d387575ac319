// Reads an event's time.
#pragma once

#include "ingest/spec/data_schema.hpp"

namespace henge {

/// Null unless the text is a time of the spec's format in the years 0 to 9999. Past those lie mistakes of
/// unit, which would make a segment for every row.
std::optional<Timestamp> readEventTime(std::string_view text, const TimestampSpec& spec);

}  // namespace henge
