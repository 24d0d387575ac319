// How a metric's field is parsed.
#pragma once

#include "ingest/parse/column_builder.hpp"

namespace henge {

/// Mostly one column. Where the spelling of a value decides what it means, one for each meaning.
std::vector<ColumnRule> inputColumnsOf(const AggregatorSpec& metric);

}  // namespace henge
