#include "ingest/parse/stored_checks.hpp"

#include "ingest/parse/field_names.hpp"
#include "query/aggregators/registry.hpp"
#include "segment/table.hpp"

namespace henge {
namespace {

bool readsFieldAsItIs(const AggregatorSpec& metric) {
  return metric.input && metric.input->kind == Expr::Kind::Column;
}

bool isTransformed(const DataSchema& schema, std::string_view name) {
  return std::ranges::count(schema.transform.transforms, name, &NamedExpr::name) > 0;
}

void checkStates(const std::string& name, const SegmentEntry& segment, const DataSchema& schema,
                 const ColumnNames& valuesRead) {
  const auto* stored = segment.rollup.findMetric(name);
  const auto remedy = fmt::format(
      "Column [{}] of segment [{}] holds aggregator states, which only a metric{} with that fieldName can "
      "read",
      excerpt(name), segment.file.id.value,
      stored == nullptr ? "" : fmt::format(" of the type [{}]", combinerOf(*stored).function));
  if (valuesRead.contains(name)) {
    fail(ErrorKind::InvalidInput, "{}, and no dimension, filter or expression", remedy);
  }
  for (const auto& metric : schema.rollup.metrics) {
    if (!readsFieldAsItIs(metric) || metric.input->name != name || isTransformed(schema, name)) {
      continue;
    }
    if (!functionOf(metric).takesStates ||
        (stored != nullptr && storedTypeName(*stored) != storedTypeName(metric))) {
      fail(ErrorKind::InvalidInput, "{}; metric [{}] is a [{}]", remedy, excerpt(metric.name),
           metric.function);
    }
  }
}

/// A metricsSpec copied from the first load names the events' fields, which the stored rows no longer have.
void checkMetricHasInput(const AggregatorSpec& metric, const DataSchema& schema, const ColumnNames& columns) {
  ColumnNames read;
  addColumnsOf(metric.input.value_or(Expr()), read);
  addColumnsOf(metric.filter.value_or(Expr()), read);
  for (const auto& name : read) {
    if (columns.contains(metric.name) && !columns.contains(name) && !isTransformed(schema, name)) {
      fail(ErrorKind::InvalidInput,
           "Metric [{0}] reads [{1}], which the stored rows do not have; to keep their [{0}], use a [{2}] "
           "with the fieldName [{0}]",
           excerpt(metric.name), excerpt(name), combinerOf(metric).function);
    }
  }
}

/// What would change the only copy of a column without a word.
void checkKeptInPlace(const std::string& name, ValueType type, const SegmentEntry& segment,
                      const DataSchema& schema) {
  const auto* metric = schema.rollup.findMetric(name);
  if (metric != nullptr && metric->function == "count" && segment.rollup.enabled &&
      segment.rollup.findMetric(name) != nullptr) {
    fail(
        ErrorKind::InvalidInput,
        "Metric [{0}] would count the stored rows, which are rolled up; to keep their [{0}], use a [longSum] "
        "with the fieldName [{0}]",
        excerpt(name));
  }
  const auto listed = std::ranges::find(schema.dimensions, name, &DimensionSpec::name);
  const bool isDiscovered = schema.discoversDimensions && !schema.notDimensions.contains(name);
  if (isArray(type) && (listed == schema.dimensions.end() ? isDiscovered : listed->findsType)) {
    fail(ErrorKind::InvalidInput,
         "Column [{}] holds arrays, which a reindex stores as multi-value strings; list it as a string "
         "dimension if that is meant, or keep it with SQL's REPLACE or a compact task",
         excerpt(name));
  }
}

void checkColumnsExist(const StoredInput& input, const DataSchema& schema,
                       std::span<const SegmentEntry> segments) {
  const auto columns = columnsOfAny(segments);
  auto wanted = fieldsReadBy(schema);
  addColumnsOf(input.filter.value_or(Expr()), wanted);
  refuseRespelled(wanted, columns);
  if (input.isInPlace && !input.allowsMissingColumns) {
    refuseMissing(wanted, columns);
  }
}

}  // namespace

void checkStoredInput(const StoredInput& input, const DataSchema& schema,
                      std::span<const SegmentEntry> segments) {
  auto missing = input.choice.ids;
  const auto valuesRead = valuesReadBy(schema);
  ColumnNames columns{std::string(kTimeColumn)};
  for (const auto& segment : segments) {
    missing.erase(segment.file.id);
    for (const auto& [name, shape] : segment.columns) {
      if (input.reads(name, segment)) {
        columns.insert(name);
        if (shape.type == ValueType::State) {
          checkStates(name, segment, schema, valuesRead);
        }
        if (input.isInPlace) {
          checkKeptInPlace(name, shape.type, segment, schema);
        }
      }
    }
  }
  if (!missing.empty()) {
    fail(ErrorKind::InvalidInput, "Datasource [{}] has no used segment [{}] in the intervals given for it",
         input.choice.datasource, excerpt(missing.begin()->value));
  }
  if (segments.empty()) {
    fail(ErrorKind::InvalidInput, "Datasource [{}] has no rows in the interval to read",
         input.choice.datasource);
  }
  if (!columns.contains(schema.timestamp.field) && !schema.transform.setsTime()) {
    fail(ErrorKind::InvalidInput,
         "The stored rows have no column [{}]; to keep their times, set timestampSpec.column to [{}] and its "
         "format to [millis]",
         excerpt(schema.timestamp.field), kTimeColumn);
  }
  for (const auto& metric : schema.rollup.metrics) {
    checkMetricHasInput(metric, schema, columns);
  }
  checkColumnsExist(input, schema, segments);
}

}  // namespace henge
