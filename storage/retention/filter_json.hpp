// Druid's JSON for a choice of a datasource's segments. Errors are InvalidInput, and name the field.
#pragma once

#include "base/json_reader.hpp"
#include "storage/segment_filter.hpp"

namespace henge {

/// Takes `interval`, and perhaps `versions`.
SegmentFilter readIntervalFilter(const std::string& datasource, const JsonField& root);

/// Takes either those, or `segmentIds`.
SegmentFilter readSegmentFilter(const std::string& datasource, const JsonField& root);

}  // namespace henge
