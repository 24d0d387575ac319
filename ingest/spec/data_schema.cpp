#include "ingest/spec/data_schema.hpp"

#include "base/json_time.hpp"
#include "query/native/aggregator_parser.hpp"
#include "query/native/filter_parser.hpp"
#include "segment/table.hpp"

namespace henge {
namespace {

constexpr std::size_t kMaxNameBytes = 255;

TimestampSpec readTimestampSpec(const JsonField& field) {
  using enum TimestampSpec::Format;
  static const Choices<TimestampSpec::Format> kFormats{{"auto", Auto},           {"iso", Iso},
                                                       {"posix", Seconds},       {"ruby", Seconds},
                                                       {"millis", Milliseconds}, {"micro", Microseconds},
                                                       {"nano", Nanoseconds}};
  TimestampSpec spec{field["column"].textOr("timestamp"), field["format"].chooseOr(kFormats, Auto)};
  if (field["timeZone"].present()) {
    spec.zone = field["timeZone"].parsed(TimeZone::named);
  }
  if (field["missingValue"].present()) {
    spec.whenMissing = readTime(field["missingValue"]);
  }
  return spec;
}

DimensionSpec readDimensionSpec(const JsonField& field) {
  using enum DimensionSpec::Lists;
  static const Choices<DimensionSpec::Lists> kLists{
      {"sorted_array", Sorted}, {"sorted_set", SortedDistinct}, {"array", AsGiven}};
  if (!field.isObject()) {
    return {field.text()};
  }
  field["maxStringLength"].refuseIfSet();
  const auto type = field["type"].present() ? native::readValueType(field["type"]) : ValueType::String;
  if (isArray(type)) {
    field["type"].reject("arrays cannot be stored; use string, long, float or double");
  }
  return {field["name"].text(), type, field["multiValueHandling"].chooseOr(kLists, Sorted)};
}

void readColumns(const JsonField& field, DataSchema& schema) {
  std::set<std::string> names;
  const auto claim = [&](const JsonField& column, const std::string& name) {
    if (name.empty() || name == kTimeColumn) {
      column.reject(fmt::format("a column cannot be named [{}]", name));
    }
    if (!names.insert(name).second) {
      column.reject(fmt::format("the column name [{}] is used twice", excerpt(name)));
    }
    if (names.size() > DataSchema::kMaxColumns) {
      column.reject(fmt::format("a datasource has at most {} columns", DataSchema::kMaxColumns));
    }
    schema.notDimensions.insert(name);
  };

  const auto dimensions = field["dimensionsSpec"];
  dimensions["useSchemaDiscovery"].refuseIfSet();
  dimensions["spatialDimensions"].refuseIfSet();
  if (!dimensions["forceSegmentSortByTime"].flagOr(true)) {
    dimensions["forceSegmentSortByTime"].reject("cannot be false: segments are always sorted by time");
  }
  for (const auto& item : dimensions["dimensions"].items()) {
    // Druid lets the time column stand first, where it is anyway.
    if (auto dimension = readDimensionSpec(item); dimension.name != kTimeColumn || !names.empty()) {
      claim(item, schema.dimensions.emplace_back(std::move(dimension)).name);
    }
  }
  for (const auto& item : field["metricsSpec"].items()) {
    const auto& metric = schema.rollup.metrics.emplace_back(native::readMetric(item));
    claim(item, metric.name);
    for (const auto* read : {&metric.input, &metric.time}) {
      addColumnsOf(read->value_or(Expr()), schema.notDimensions);
    }
  }
  schema.discoversDimensions =
      dimensions["dimensions"].items().empty() || dimensions["includeAllDimensions"].flagOr(false);
  for (const auto& name : dimensions["dimensionExclusions"].texts()) {
    if (std::ranges::find(schema.dimensions, name, &DimensionSpec::name) != schema.dimensions.end()) {
      dimensions["dimensionExclusions"].reject(
          fmt::format("[{}] is also listed as a dimension", excerpt(name)));
    }
    schema.notDimensions.insert(name);
  }
  schema.notDimensions.insert({schema.timestamp.field, std::string(kTimeColumn), ""});
}

void readGranularitySpec(const JsonField& field, DataSchema& schema) {
  static const Choices<bool> kTypes{{"uniform", true}};
  std::ignore = field["type"].chooseOr(kTypes, true);
  schema.segmentGranularity = readGranularityOr(field["segmentGranularity"], {.period = Period{.days = 1}});
  schema.rollup.granularity = readGranularityOr(field["queryGranularity"], Granularity::every(1ms));
  schema.rollup.enabled = field["rollup"].flagOr(true);
  if (schema.rollup.granularity.meanLength() > schema.segmentGranularity.meanLength()) {
    field["queryGranularity"].reject("is coarser than segmentGranularity");
  }
  if (schema.rollup.granularity.isAll()) {
    field["queryGranularity"].reject("[all] is not supported, because rows would have no time");
  }
  const auto given = field["intervals"];
  if (!given.present() || (given.isArray() && given.items().empty())) {
    return;
  }
  auto intervals = readIntervals(given);
  if (intervals.empty()) {
    given.reject("cover no time; an interval does not include its end");
  }
  const TimeBuckets buckets(schema.segmentGranularity);
  for (auto& interval : intervals) {
    interval = {buckets.bucketOf(interval.start).start, buckets.bucketOf(interval.end - 1ms).end};
  }
  schema.intervals = condense(std::move(intervals));
}

}  // namespace

std::string readName(const JsonField& field) {
  auto name = field.text();
  const auto isForbidden = [](char letter) {
    return letter == '/' || letter == '\x7F' || (letter >= 0 && letter < ' ');
  };
  if (name.empty() || name.size() > kMaxNameBytes || name[0] == '.' ||
      std::ranges::any_of(name, isForbidden)) {
    field.reject(fmt::format("must have 1 to {} bytes, no slash or control character, and no dot first",
                             kMaxNameBytes));
  }
  return name;
}

DataSchema readDataSchema(const JsonField& field) {
  DataSchema schema{readName(field.required()["dataSource"])};
  if (field["parser"].present()) {
    field["parser"].reject("is not supported; use timestampSpec, dimensionsSpec and ioConfig.inputFormat");
  }
  field["transformSpec"]["filter"].refuseIfSet();
  field["transformSpec"]["transforms"].refuseIfSet();
  schema.timestamp = readTimestampSpec(field["timestampSpec"].required());
  readColumns(field, schema);
  readGranularitySpec(field["granularitySpec"], schema);
  return schema;
}

}  // namespace henge
