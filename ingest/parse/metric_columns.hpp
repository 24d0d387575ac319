// How a metric's fields are parsed, and its value for each event.
#pragma once

#include "ingest/parse/column_builder.hpp"
#include "ingest/parse/spelled_fields.hpp"

namespace henge {

/// Mostly one column. Where the spelling of a value decides what it means, one for each meaning, with
/// that of states last.
std::vector<ColumnRule> inputColumnsOf(const AggregatorSpec& metric, bool readsStoredRows);

struct MetricSources {
  /// As inputColumnsOf() gave them. Empty unless the metric reads one of the events' fields as it is.
  std::vector<ColumnPtr> values;
  ColumnPtr times;
  const SpelledFields& fields;
};

/// A row for which the metric's expression or filter fails adds nothing to it.
ColumnPtr metricOfEachRow(const AggregatorSpec& spec, const MetricSources& sources,
                          const SpelledFields::OnFailure& onFailure);

}  // namespace henge
