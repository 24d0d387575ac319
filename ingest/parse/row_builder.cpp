#include "ingest/parse/row_builder.hpp"

#include "ingest/format/cell_writer.hpp"
#include "ingest/parse/bad_rows.hpp"
#include "ingest/parse/metric_columns.hpp"
#include "ingest/parse/time_problems.hpp"
#include "ingest/parse/timestamp.hpp"
#include "ingest/parse/transformer.hpp"

namespace henge {
namespace {

/// Bounds a table's memory when short events spread over many columns.
constexpr std::size_t kMaxCells = 4 * kMiB;
/// The same, when transforms make long values of short events.
constexpr std::size_t kMaxTransformedBytesOfTable = 32 * kMiB;
/// Such as 0, -1 and 9999-12-31.
constexpr std::size_t kMaxPlaceholderTimes = 4;

[[gnu::noinline]] std::string describeBadValue(const KnownField& field, ValueType type) {
  const auto wanted = type == ValueType::State ? "sketch that can be read" : typeName(type);
  if (field.isNested || field.values.size() > 1) {
    return fmt::format("Field [{}] holds {}, which is no {}", excerpt(field.name),
                       field.isNested ? "nested JSON" : "a list", wanted);
  }
  const auto& value = field.values[0];
  if (value.kind == Scalar::Kind::CommaCell && isNumeric(type)) {
    return fmt::format(R"(Field [{}] holds [{}], which is no {} where decimalSeparator is ",")",
                       excerpt(field.name), excerpt(value.text), wanted);
  }
  const bool hasComma = value.kind == Scalar::Kind::Cell && isNumeric(type) && hasDecimalComma(value.text);
  return fmt::format(
      "Field [{}] holds [{}], which is no {}{}", excerpt(field.name), excerpt(value.text), wanted,
      hasComma ? R"(; for a decimal comma, set the inputFormat's decimalSeparator to ",")" : "");
}

}  // namespace

RowBuilder::RowBuilder(const DataSchema& schema, std::function<void(Table)> emit)
    : schema_(schema),
      emit_(std::move(emit)),
      rowBuckets_(schema.rollup.granularity),
      segmentBuckets_(schema.segmentGranularity),
      fields_(schema),
      timeField_(fields_.named(schema.timestamp.field)),
      doubtsMillis_(schema.timestamp.format == TimestampSpec::Format::Auto && !schema.readsStoredRows &&
                    !schema.transform.setsTime()) {
  timeField_.isRead = true;
  for (const auto& dimension : schema.dimensions) {
    addDimension(dimension);
  }
  for (const auto& metric : schema.rollup.metrics) {
    addMetricInputs(metric);
  }
  if (!schema.transform.empty()) {
    transformer_ = std::make_unique<Transformer>(schema.transform, fields_);
  }
}

RowBuilder::~RowBuilder() = default;

std::size_t RowBuilder::addColumn(std::string_view field, const ColumnRule& rule) {
  auto& known = fields_.named(field);
  known.isRead = true;
  known.columns.push_back(columns_.size());
  columns_.emplace_back(rule);
  return columns_.size() - 1;
}

void RowBuilder::addDimension(const DimensionSpec& dimension) {
  if (dimension.coordinates) {
    points_.emplace_back(PointFields(dimension, fields_), columns_.size());
    dimensions_.emplace_back(dimension.name, columns_.size());
    columns_.emplace_back(ColumnRule());
    return;
  }
  const ColumnRule rule{.type = dimension.findsType ? ValueType::String : dimension.type,
                        .lists = dimension.lists,
                        .findsType = dimension.findsType,
                        .maxLength = dimension.maxLength};
  dimensions_.emplace_back(dimension.name, addColumn(dimension.name, rule));
}

void RowBuilder::addMetricInputs(const AggregatorSpec& metric) {
  auto& inputs = metricInputs_.emplace_back();
  if (metric.input && metric.input->kind == Expr::Kind::Column && metric.input->name != kTimeColumn) {
    for (const auto& rule : inputColumnsOf(metric, schema_.readsStoredRows)) {
      inputs.values.push_back(addColumn(metric.input->name, rule));
    }
  } else if (metric.input) {
    addExpressionInputs(*metric.input);
  }
  if (metric.time) {
    inputs.times = addColumn(metric.time->name, {ValueType::Long});
  }
  if (metric.filter) {
    addExpressionInputs(*metric.filter);
  }
}

void RowBuilder::addExpressionInputs(const Expr& expr) {
  computesMetrics_ = true;
  ColumnNames names;
  addColumnsOf(expr, names);
  for (const auto& name : names) {
    if (name != kTimeColumn && !expressionInputs_.contains(name)) {
      for (const auto& rule : spelledColumns()) {
        expressionInputs_[name].push_back(addColumn(name, rule));
      }
    }
  }
}

[[gnu::flatten]] EventField* RowBuilder::field(std::string_view name) {
  return fields_.next(name);
}

EventField* RowBuilder::namedField(std::string_view name) {
  auto* field = fields_.next(name);
  if (field == nullptr) {
    return nullptr;
  }
  field->mayBecomeDimension = false;
  return field->isRead ? field : nullptr;
}

void RowBuilder::doubtEvent(std::string_view problem) {
  if (doubt_.empty()) {
    doubt_ = problem;
  }
}

void RowBuilder::endEvent(const EventPlace& place, std::string_view input) {
  const auto& spec = schema_.timestamp;
  const auto& given = timeField_.values;
  const bool missing = !timeField_.isNested && (given.empty() || given[0].kind == Scalar::Kind::Null);
  auto time = missing ? spec.whenMissing : std::nullopt;
  if (!missing && given.size() == 1) {
    time = readEventTime(given[0], spec);
  }
  if (!time) {
    // Finding the remedy is slow, and only the first are shown.
    const bool isShown = ++badTimes_ <= RowReport::kMaxSamples;
    rejectEvent(place, input,
                isShown ? describeTimeProblem(spec, timeField_, fields_.ofEvent())
                        : "The event has no time that the timestampSpec can read");
    return;
  }
  if (doubtsMillis_ && !missing && !kLikelyYears.contains(*time)) {
    const auto doubt = describeUnlikelyMillis(timeField_);
    if (doubt.empty()) {
      oddTimes_.insert(*time);
      doubtsMillis_ = oddTimes_.size() <= kMaxPlaceholderTimes;
    }
    doubtEvent(doubt);
  }
  passOn({place, input, ParsedEvent::Fate::Kept, doubt_, *time, fields_.ofEvent()});
}

void RowBuilder::rejectEvent(const EventPlace& place, std::string_view input, std::string problem) {
  passOn({place, input, ParsedEvent::Fate::Unparseable, problem});
}

void RowBuilder::forgetEvent() {
  fields_.forgetEvent();
  doubt_.clear();
  timeField_.values.clear();
  timeField_.isNested = false;
}

void RowBuilder::passOn(const ParsedEvent& event) {
  if (!transformer_) {
    add(event);
  } else if (transformer_->hold(event); transformer_->isFull()) {
    releaseTransformed();
  }
  forgetEvent();
}

void RowBuilder::releaseTransformed() {
  transformedBytes_ += transformer_->release([&](const ParsedEvent& event) { add(event); });
  forgetEvent();
  if (transformedBytes_ > kMaxTransformedBytesOfTable) {
    flush();
  }
}

void RowBuilder::add(const ParsedEvent& event) {
  const auto holdsTime = [&](const Interval& interval) { return interval.contains(event.time); };
  if (event.fate == ParsedEvent::Fate::Unparseable) {
    leaveOut(event, event.problem);
  } else if (!holdsTime(timesTaken_) ||
             (schema_.intervals && std::ranges::none_of(*schema_.intervals, holdsTime))) {
    ++report_.thrownAway;
    const auto reason = event.time < timesTaken_.start ? RejectReason::Late : RejectReason::Early;
    tell(event, event.fate == ParsedEvent::Fate::Kept ? std::optional(reason) : std::nullopt);
  } else if (event.fate == ParsedEvent::Fate::ThrownAway) {
    ++report_.thrownAway;
    hasFilteredEvent_ = true;
    tell(event);
  } else if (schema_.discoversDimensions && !discoverDimensions(event)) {
    leaveOut(event, fmt::format("The events have more than {} different fields", DataSchema::kMaxColumns));
  } else {
    appendRow(event);
    tell(event);
  }
  if (times_.size() * columns_.size() > kMaxCells) {
    flush();
  }
}

bool RowBuilder::discoverDimensions(const ParsedEvent& event) {
  const auto isNew = [](const KnownField* field) {
    return field->mayBecomeDimension && std::ranges::any_of(field->values, [](const Scalar& value) {
             return value.kind != Scalar::Kind::Null;
           });
  };
  const auto count = static_cast<std::size_t>(std::ranges::count_if(event.fields, isNew));
  if (count == 0 || dimensions_.size() + count > DataSchema::kMaxColumns) {
    return count == 0;
  }
  using enum DimensionSpec::Lists;
  for (auto* field : event.fields) {
    if (isNew(field)) {
      field->mayBecomeDimension = false;
      addDimension(schema_.discoversTypes ? DimensionSpec::ofFoundType(field->name)
                                          : DimensionSpec{field->name, ValueType::String,
                                                          schema_.readsStoredRows ? AsGiven : Sorted});
    }
  }
  return true;
}

/// Inlines the common value's whole way into its column. What is rare is marked noinline.
[[gnu::flatten]] void RowBuilder::appendRow(const ParsedEvent& event) {
  bool clean = event.problem.empty();
  if (!clean) {
    quoteBadRow(report_, event.place, event.input, event.problem);
  }
  const auto row = times_.size();
  for (const auto* field : event.fields) {
    for (const auto number : field->columns) {
      auto& column = columns_[number];
      column.padTo(row);
      if (column.rows() == row && (!column.append(field->values) || field->isNested) &&
          std::exchange(clean, false)) {
        quoteBadRow(report_, event.place, event.input, describeBadValue(*field, column.type()));
      }
    }
    // Druid would store it, so leaving it out must not pass unseen.
    if (field->isNested && field->mayBecomeDimension && schema_.discoversTypes &&
        std::exchange(clean, false)) {
      quoteBadRow(report_, event.place, event.input,
                  fmt::format("Field [{}] holds nested JSON, which is not stored; take values out of it with "
                              "inputFormat.flattenSpec, and list it in dimensionExclusions",
                              excerpt(field->name)));
    }
  }
  if (const auto* unfit = appendPoints(event); unfit != nullptr && std::exchange(clean, false)) {
    quoteBadRow(report_, event.place, event.input,
                fmt::format("Field [{}] does not hold the numbers that a spatial dimension needs",
                            excerpt(unfit->name)));
  }
  times_.push_back(toMillis(event.time));
  if (computesMetrics_) {
    cleanPlaces_.push_back(clean ? std::optional(event.place) : std::nullopt);
  }
  ++(clean ? report_.processed : report_.processedWithError);
}

[[gnu::noinline]] const KnownField* RowBuilder::appendPoints(const ParsedEvent& event) {
  const KnownField* unfit = nullptr;
  for (const auto& [fields, number] : points_) {
    const auto point = fields.read(event);
    unfit = unfit != nullptr ? unfit : point.badField;
    if (!point.text.empty()) {
      const Scalar value{Scalar::Kind::Text, point.text};
      columns_[number].padTo(times_.size());
      columns_[number].append({&value, 1});
    }
  }
  return unfit;
}

void RowBuilder::leaveOut(ParsedEvent event, std::string_view problem) {
  ++report_.unparseable;
  quoteBadRow(report_, event.place, event.input, problem, false);
  event.problem = problem;
  tell(event, RejectReason::Unparseable);
}

void RowBuilder::tell(const ParsedEvent& event, std::optional<RejectReason> reason) const {
  if (observer_) {
    observer_(event, reason);
  }
}

ColumnPtr RowBuilder::truncatedTimes() {
  Buffer<std::int64_t> truncated(times_.size());
  std::ranges::transform(times_, truncated.begin(), [&](std::int64_t millis) {
    const auto time = fromMillis(millis);
    const auto start = rowBucket_.bucketOf(time).start;
    // A week that begins before a monthly segment does must not carry its rows into the month before.
    return start == time ? millis : toMillis(std::max(start, segmentBucket_.bucketOf(time).start));
  });
  return makeColumn({.longs = std::move(truncated)});
}

void RowBuilder::addMetrics(Table& table, std::span<const ColumnPtr> built, const ColumnPtr& eventTimes) {
  const auto columnsAt = [&](const std::vector<std::size_t>& places) {
    std::vector<ColumnPtr> columns(places.size());
    std::ranges::transform(places, columns.begin(), [&](auto place) { return built[place]; });
    return columns;
  };
  SpelledFields fields;
  if (computesMetrics_) {
    fields.add(std::string(kTimeColumn), {eventTimes});
  }
  for (const auto& [name, places] : expressionInputs_) {
    fields.add(name, columnsAt(places));
  }
  for (std::size_t at = 0; at < metricInputs_.size(); ++at) {
    const auto& spec = schema_.rollup.metrics[at];
    const auto countAsBad = [&](std::uint32_t row, const Error& error) {
      if (const auto place = std::exchange(cleanPlaces_[row], std::nullopt)) {
        --report_.processed;
        ++report_.processedWithError;
        quoteBadRow(report_, *place, "", fmt::format("Metric [{}]: {}", excerpt(spec.name), error.what()));
      }
    };
    const auto& [values, times] = metricInputs_[at];
    const MetricSources sources{columnsAt(values), times ? built[*times] : eventTimes, fields};
    table.columns.push_back({spec.name, metricOfEachRow(spec, sources, countAsBad)});
  }
  cleanPlaces_.clear();
}

void RowBuilder::flush() {
  transformedBytes_ = 0;
  if (times_.empty()) {
    return;
  }
  Table table{times_.size()};
  table.set(kTimeColumn, truncatedTimes());
  // Metrics and their filters see each event's own time.
  const auto eventTimes = makeColumn({.longs = std::exchange(times_, {})});
  std::vector<ColumnPtr> built;
  for (auto& column : columns_) {
    column.padTo(table.rows);
    built.push_back(column.take());
  }
  for (const auto& [name, number] : dimensions_) {
    table.columns.push_back({name, built[number]});
  }
  addMetrics(table, built, eventTimes);
  emit_(std::move(table));
}

RowReport RowBuilder::finish() {
  if (transformer_) {
    releaseTransformed();
  }
  flush();
  badTimes_ = 0;
  return std::exchange(report_, {});
}

}  // namespace henge
