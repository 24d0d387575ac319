// Reads a timestampSpec.
#pragma once

#include "ingest/spec/data_schema.hpp"

namespace henge {

/// A format's name or a Joda pattern. Throws InvalidInput.
TimestampSpec timestampSpecOf(std::string_view format);

/// Refuses a pattern that would misread every time, such as yyyy-mm-dd.
TimestampSpec readTimestampSpec(const JsonField& field, const TransformSpec& transform);

/// Makes each timestamp_parse as careful as a timestampSpec. Throws InvalidInput for such a pattern.
void parseTimesCarefully(Expr& expr);

/// Other languages' patterns have the same letters in another case, and Joda takes those without complaint.
std::optional<std::string> findSlipIn(const TimePattern& pattern, bool needsYear);

}  // namespace henge
