#include "ingest/parse/row_builder.hpp"

#include "ingest/parse/metric_columns.hpp"
#include "ingest/parse/timestamp.hpp"

namespace henge {
namespace {

/// Bounds a table's memory when short events spread over many columns.
constexpr std::size_t kMaxCells = 4 * kMiB;
/// Bounds what is remembered of events whose keys are data.
constexpr std::size_t kMaxFields = 4 * DataSchema::kMaxColumns;

std::string describeBadValue(const RowBuilder::Field& field, ValueType type) {
  const auto wanted = type == ValueType::State ? "sketch that can be read" : typeName(type);
  if (field.isNested || field.values.size() > 1) {
    return fmt::format("Field [{}] holds {}, which is no {}", excerpt(field.name),
                       field.isNested ? "nested JSON" : "a list", wanted);
  }
  return fmt::format("Field [{}] holds [{}], which is no {}", excerpt(field.name),
                     excerpt(field.values[0].text), wanted);
}

}  // namespace

RowBuilder::RowBuilder(const DataSchema& schema, std::function<void(Table)> emit)
    : schema_(schema),
      emit_(std::move(emit)),
      rowBuckets_(schema.rollup.granularity),
      segmentBuckets_(schema.segmentGranularity),
      timeField_(&fieldNamed(schema.timestamp.field)) {
  timeField_->isWanted = true;
  for (const auto& dimension : schema.dimensions) {
    dimensions_.emplace_back(dimension.name,
                             addColumn(fieldNamed(dimension.name), {dimension.type, dimension.lists}));
  }
  for (const auto& metric : schema.rollup.metrics) {
    addMetricInputs(metric);
  }
}

RowBuilder::Field& RowBuilder::fieldNamed(std::string_view name) {
  if (const auto known = fieldsByName_.find(name); known != fieldsByName_.end()) {
    return *known->second;
  }
  auto& field = fields_.emplace_back(Field{{}, std::string(name)});
  field.mayBecomeDimension = schema_.discoversDimensions && !schema_.notDimensions.contains(name);
  field.isWanted = field.mayBecomeDimension;
  fieldsByName_.emplace(field.name, &field);
  return field;
}

std::size_t RowBuilder::addColumn(Field& field, const ColumnRule& rule) {
  field.isWanted = true;
  field.columns.push_back(columns_.size());
  columns_.emplace_back(rule);
  return columns_.size() - 1;
}

void RowBuilder::addMetricInputs(const AggregatorSpec& metric) {
  auto& inputs = metricInputs_.emplace_back();
  if (metric.input && metric.input->kind == Expr::Kind::Column && metric.input->name != kTimeColumn) {
    for (const auto& rule : inputColumnsOf(metric)) {
      inputs.values.push_back(addColumn(fieldNamed(metric.input->name), rule));
    }
  } else if (metric.input) {
    addExpressionInputs(*metric.input);
  }
  if (metric.time) {
    inputs.times = addColumn(fieldNamed(metric.time->name), {ValueType::Long});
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
        expressionInputs_[name].push_back(addColumn(fieldNamed(name), rule));
      }
    }
  }
}

RowBuilder::Field* RowBuilder::field(std::string_view name) {
  if (fieldsSeen_ == lastOrder_.size() || lastOrder_[fieldsSeen_]->name != name) {
    if (!schema_.discoversDimensions && fields_.size() > kMaxFields && !fieldsByName_.contains(name)) {
      return nullptr;
    }
    lastOrder_.resize(std::max(lastOrder_.size(), fieldsSeen_ + 1));
    lastOrder_[fieldsSeen_] = &fieldNamed(name);
  }
  auto* field = lastOrder_[fieldsSeen_++];
  field->values.clear();
  field->isNested = false;
  return field->isWanted ? field : nullptr;
}

void RowBuilder::endEvent(const EventPlace& place, std::string_view input) {
  const auto& given = timeField_->values;
  const bool missing = !timeField_->isNested && (given.empty() || given[0].kind == Scalar::Kind::Null);
  auto time = missing ? schema_.timestamp.whenMissing : std::nullopt;
  if (!missing && given.size() == 1) {
    time = readEventTime(given[0].text, schema_.timestamp);
  }
  if (!time) {
    const auto name = excerpt(timeField_->name);
    rejectEvent(
        place, input,
        missing
            ? fmt::format("The timestamp field [{}] is missing", name)
            : fmt::format("The timestamp field [{}] holds [{}], which is not a time of the timestampSpec's "
                          "format in the years 0 to 9999",
                          name, given.size() == 1 ? excerpt(given[0].text) : "a list or object"));
    return;
  }
  if (schema_.intervals && std::ranges::none_of(*schema_.intervals, [&](const auto& interval) {
        return interval.contains(*time);
      })) {
    ++report_.thrownAway;
  } else if (schema_.discoversDimensions && !discoverDimensions()) {
    rejectEvent(place, input,
                fmt::format("The events have more than {} different fields", DataSchema::kMaxColumns));
    return;
  } else {
    appendRow(*time, place, input);
  }
  forgetEvent();
  if (times_.size() * columns_.size() > kMaxCells) {
    flush();
  }
}

bool RowBuilder::discoverDimensions() {
  const auto isNew = [](const Field* field) {
    return field->mayBecomeDimension && std::ranges::any_of(field->values, [](const Scalar& value) {
             return value.kind != Scalar::Kind::Null;
           });
  };
  const auto seen = std::span(lastOrder_).first(fieldsSeen_);
  if (dimensions_.size() + static_cast<std::size_t>(std::ranges::count_if(seen, isNew)) >
      DataSchema::kMaxColumns) {
    return false;
  }
  for (auto* field : seen) {
    if (isNew(field)) {
      field->mayBecomeDimension = false;
      dimensions_.emplace_back(field->name, addColumn(*field, {ValueType::String}));
    }
  }
  return true;
}

void RowBuilder::appendRow(Timestamp time, const EventPlace& place, std::string_view input) {
  bool clean = true;
  for (auto* field : std::span(lastOrder_).first(fieldsSeen_)) {
    for (const auto number : field->columns) {
      auto& column = columns_[number];
      column.padTo(times_.size());
      // A key that an event repeats is seen twice, with its last value.
      if (column.rows() == times_.size() && (!column.append(field->values) || field->isNested) &&
          std::exchange(clean, false)) {
        sample(place, input, describeBadValue(*field, column.type()));
      }
    }
  }
  times_.push_back(toMillis(time));
  if (computesMetrics_) {
    cleanPlaces_.push_back(clean ? std::optional(place) : std::nullopt);
  }
  ++(clean ? report_.processed : report_.processedWithError);
}

void RowBuilder::rejectEvent(const EventPlace& place, std::string_view input, std::string problem) {
  ++report_.unparseable;
  sample(place, input, std::move(problem));
  forgetEvent();
}

void RowBuilder::sample(const EventPlace& place, std::string_view input, std::string problem) {
  if (report_.samples.size() < RowReport::kMaxSamples) {
    report_.samples.push_back(
        {fmt::format("{} {}", place.source, place.number), std::move(problem), excerpt(input, 1000)});
  }
}

void RowBuilder::forgetEvent() {
  fieldsSeen_ = 0;
  timeField_->values.clear();
  timeField_->isNested = false;
}

ColumnPtr RowBuilder::truncatedTimes() {
  Buffer<std::int64_t> truncated(times_.size());
  std::ranges::transform(times_, truncated.begin(), [&](std::int64_t millis) {
    const auto time = fromMillis(millis);
    // A week that begins before a monthly segment does must not carry its rows into the month before.
    return toMillis(std::max(rowBucket_.bucketOf(time).start, segmentBucket_.bucketOf(time).start));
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
        sample(*place, "", fmt::format("Metric [{}]: {}", excerpt(spec.name), error.what()));
      }
    };
    const auto& [values, times] = metricInputs_[at];
    const MetricSources sources{columnsAt(values), times ? built[*times] : eventTimes, fields};
    table.columns.push_back({spec.name, metricOfEachRow(spec, sources, countAsBad)});
  }
  cleanPlaces_.clear();
}

void RowBuilder::flush() {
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
  flush();
  return std::exchange(report_, {});
}

}  // namespace henge
