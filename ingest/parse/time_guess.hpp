// Finds the format of times from how they are written.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/spec/data_schema.hpp"

namespace henge {

/// The values of timestampSpec.format that fit every sample, the likeliest first. Several mean that the
/// samples cannot tell, as between dd/MM/yyyy and MM/dd/yyyy. A number counts only if it gives a time near
/// ours.
std::vector<std::string> guessTimeFormats(std::span<const std::string_view> samples);

/// Null unless the sample fits the format as guessTimeFormats() means it.
std::optional<Timestamp> readLikelyTime(std::string_view sample, const TimestampSpec& spec);

}  // namespace henge
