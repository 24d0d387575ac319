#include "ingest/live_schema.hpp"

#include "query/aggregators/row_metric.hpp"

namespace henge {

Schema liveSchemaOf(const DataSchema& spec, std::span<const Table* const> tables) {
  SchemaMerger merger;
  for (const auto& dimension : spec.dimensions) {
    merger.add(SchemaColumn{dimension.name, dimension.type});
  }
  for (const auto* table : tables) {
    for (const auto& [name, column] : table->columns) {
      if (spec.rollup.findMetric(name) == nullptr) {
        merger.add(SchemaColumn{name, column->type()});
      }
    }
  }
  for (const auto& metric : spec.rollup.metrics) {
    merger.add(describeColumn(metric.name, storedTypeOf(metric), spec.rollup));
  }
  return merger.schema();
}

}  // namespace henge
