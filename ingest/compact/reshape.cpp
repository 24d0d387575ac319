#include "ingest/compact/reshape.hpp"

#include "ingest/parse/field_names.hpp"
#include "query/aggregators/row_metric.hpp"
#include "query/expression/cast.hpp"
#include "query/expression/functions.hpp"
#include "segment/dictionary_order.hpp"

namespace henge {
namespace {

bool isStoredAlready(const AggregatorSpec& metric, const SegmentEntry& segment) {
  const auto* stored = segment.rollup.findMetric(metric.name);
  return stored != nullptr && areCombinable(*stored, metric);
}

/// A metric may take the place of the column that it is made from, but of no other.
void checkNameIsFree(const AggregatorSpec& metric, const SegmentEntry& segment) {
  ColumnNames read;
  addColumnsOf(metric.input.value_or(Expr()), read);
  const auto isNamesake = [&](const auto& column) { return column.first == metric.name; };
  if (!read.contains(metric.name) && std::ranges::any_of(segment.columns, isNamesake)) {
    const auto* stored = segment.rollup.findMetric(metric.name);
    fail(ErrorKind::InvalidInput,
         "Metric [{}] of metricsSpec cannot be combined with the {} of that name in segment [{}]; give it "
         "another name, or that name as its fieldName",
         metric.name, stored == nullptr ? "dimension" : stored->function + " metric", segment.file.id.value);
  }
}

ColumnPtr withOrderedLists(const Column& column, DimensionSpec::Lists lists) {
  auto values = column.readAll();
  auto dictionary = sortDictionary(column.dictionary(), values.ids);
  Vector ordered{.type = values.type};
  for (std::size_t row = 0; row < values.rows(); ++row) {
    const auto ids = std::span(values.ids).first(values.rowStart(row + 1)).subspan(values.rowStart(row));
    std::ranges::sort(ids);
    const auto end =
        lists == DimensionSpec::Lists::SortedDistinct ? std::ranges::unique(ids).begin() : ids.end();
    ordered.ids.insert(ordered.ids.end(), ids.begin(), end);
    ordered.rowEnds.push_back(static_cast<std::uint32_t>(ordered.ids.size()));
  }
  return makeColumn(std::move(ordered), std::move(dictionary));
}

/// The stored rows are all that there is of the events, so a value is never given up for null.
ColumnPtr textAsNumbers(const std::string& name, const ColumnPtr& column, ValueType type) {
  auto texts = column->readAll();
  if (texts.valueCount() != texts.rows()) {
    fail(ErrorKind::InvalidInput, "Dimension [{}] cannot become a number: it holds lists", name);
  }
  texts.rowEnds.clear();
  const auto dictionary = column->dictionary();
  auto numbers = castColumn(makeColumn(texts, dictionary), type)->readAll();
  for (std::size_t row = 0; row < texts.rows(); ++row) {
    if (numbers.isNullAt(row) && !texts.isNullAt(row) && !(*dictionary)[texts.ids[row]].empty()) {
      fail(ErrorKind::InvalidInput, "Dimension [{}] cannot become a number: it holds [{}]", name,
           excerpt((*dictionary)[texts.ids[row]]));
    }
  }
  return makeColumn(std::move(numbers));
}

ColumnPtr evaluatedAt(const Expr& expr, const Table& table, std::span<const std::uint32_t> rows) {
  const auto column = bindExpr(expr, table);
  return makeColumn(column->take(rows), column->dictionary());
}

/// Each stored row counts as one event.
ColumnPtr computeMetric(const AggregatorSpec& spec, const Table& stored) {
  RowMetric metric(
      spec, spec.time ? castColumn(bindExpr(*spec.time, stored), ValueType::Long) : stored.find(kTimeColumn));
  const auto rows = Condition(spec.filter).bind(stored)->passingRows(stored.rows);
  std::vector<ColumnPtr> fields;
  for (const auto& field : fieldsOf(spec)) {
    fields.push_back(evaluatedAt(field, stored, rows));
  }
  metric.add(fields, rows);
  return metric.stored();
}

}  // namespace

RowLayout layoutAfter(const CompactSettings& settings, const SegmentEntry& segment) {
  const auto stored = RowLayout::of(segment);
  RowLayout layout{.rollup = {settings.rollup.value_or(stored.rollup.enabled),
                              settings.queryGranularity.value_or(stored.rollup.granularity),
                              settings.metrics.value_or(stored.rollup.metrics)}};
  for (auto& metric : layout.rollup.metrics) {
    if (isStoredAlready(metric, segment)) {
      metric = *segment.rollup.findMetric(metric.name);
    } else {
      checkNameIsFree(metric, segment);
    }
  }
  ColumnNames settled(settings.excludedDimensions.begin(), settings.excludedDimensions.end());
  for (const auto& dimension : settings.dimensions) {
    if (layout.rollup.findMetric(dimension.name) != nullptr) {
      fail(
          ErrorKind::InvalidInput,
          "Dimension [{}] is a metric in segment [{}]; to make it a dimension, give a metricsSpec without it",
          dimension.name, segment.file.id.value);
    }
    const auto column =
        std::ranges::find(segment.columns, dimension.name, [](const auto& named) { return named.first; });
    if (!dimension.findsType) {
      layout.dimensions.emplace_back(dimension.name, dimension.type);
    } else if (column != segment.columns.end()) {
      layout.dimensions.emplace_back(dimension.name, column->second.type);
    }
    settled.insert(dimension.name);
  }
  for (const auto& [name, type] : stored.dimensions) {
    if (settings.keepsOtherDimensions && !settled.contains(name) &&
        layout.rollup.findMetric(name) == nullptr) {
      layout.dimensions.emplace_back(name, type);
    }
  }
  return layout;
}

void checkNamedColumns(const CompactSpec& spec, std::span<const SegmentEntry> segments) {
  DataSchema reader{
      .datasource = {}, .dimensions = spec.settings.dimensions, .transform = spec.settings.transform};
  ColumnNames named;
  for (const auto& metric : spec.settings.metrics.value_or(std::vector<AggregatorSpec>())) {
    named.insert(metric.name);
    if (std::ranges::none_of(segments,
                             [&](const auto& segment) { return isStoredAlready(metric, segment); })) {
      reader.rollup.metrics.push_back(metric);
    }
  }
  const auto read = fieldsReadBy(reader);
  const auto stored = columnsOfAny(segments);
  named.insert(read.begin(), read.end());
  refuseRespelled(named, stored);
  if (!spec.allowsMissingColumns) {
    refuseMissing(read, stored);
  }
}

Reshaper::Reshaper(const CompactSettings& settings, const RowLayout& layout,
                   const Granularity& segmentGranularity)
    : settings_(settings),
      layout_(layout),
      filter_(settings.transform.filter),
      segments_(segmentGranularity) {}

Table Reshaper::reshape(Table stored, const SegmentEntry& segment) const {
  if (settings_.transform.filter) {
    stored = stored.take(filter_.bind(stored)->passingRows(stored.rows));
  }
  Table rows{stored.rows};
  if (rows.rows == 0) {
    return rows;
  }
  rows.set(kTimeColumn, truncatedTimes(stored));
  for (const auto& [name, type] : layout_.dimensions) {
    rows.columns.push_back({name, dimension(name, type, stored, segment)});
  }
  for (const auto& spec : layout_.rollup.metrics) {
    rows.columns.push_back({spec.name, metric(spec, stored, segment)});
  }
  return rows;
}

/// As at ingestion, a row's time never leaves its segment.
ColumnPtr Reshaper::truncatedTimes(const Table& stored) const {
  if (!settings_.queryGranularity) {
    return stored.find(kTimeColumn);
  }
  const TimeBuckets buckets(*settings_.queryGranularity);
  BucketCursor rolledUp(buckets);
  BucketCursor segment(segments_);
  auto times = stored.find(kTimeColumn)->readAll();
  for (auto& millis : times.longs) {
    const auto time = fromMillis(millis);
    millis = toMillis(std::max(rolledUp.bucketOf(time).start, segment.bucketOf(time).start));
  }
  return makeColumn(std::move(times));
}

ColumnPtr Reshaper::dimension(const std::string& name, ValueType type, const Table& stored,
                              const SegmentEntry& segment) const {
  auto column = stored.find(name);
  const auto listed = std::ranges::find(settings_.dimensions, name, &DimensionSpec::name);
  const bool isListed = listed != settings_.dimensions.end();
  // This segment's column of that name may be a metric that is dropped.
  if (!column || (!isListed && segment.rollup.findMetric(name) != nullptr)) {
    return constantColumn({}, type, stored.rows);
  }
  if (!isListed) {
    return column;
  }
  if (column->type() == ValueType::State) {
    fail(ErrorKind::InvalidInput, "Metric [{}] cannot become a dimension: it holds aggregator states", name);
  }
  if (!isNumeric(column->type()) && isNumeric(type)) {
    return textAsNumbers(name, castColumn(std::move(column), ValueType::String), type);
  }
  column = castColumn(std::move(column), type);
  if (column->shape().multiValue && listed->lists != DimensionSpec::Lists::AsGiven) {
    return withOrderedLists(*column, listed->lists);
  }
  return column;
}

ColumnPtr Reshaper::metric(const AggregatorSpec& spec, const Table& stored,
                           const SegmentEntry& segment) const {
  if (settings_.metrics) {
    const auto& given = *std::ranges::find(*settings_.metrics, spec.name, &AggregatorSpec::name);
    if (!isStoredAlready(given, segment)) {
      return computeMetric(given, stored);
    }
  }
  if (auto column = stored.find(spec.name); column && segment.rollup.findMetric(spec.name) != nullptr) {
    return column;
  }
  return constantColumn({}, storedTypeOf(spec), stored.rows);
}

}  // namespace henge
