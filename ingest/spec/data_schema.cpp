#include "ingest/spec/data_schema.hpp"

#include "base/iso_time.hpp"
#include "base/json_time.hpp"
#include "base/json_writer.hpp"
#include "ingest/parse/timestamp_spec.hpp"
#include "ingest/parse/transform_lookups.hpp"
#include "query/expression/parser.hpp"
#include "query/native/aggregator_parser.hpp"
#include "query/native/filter_parser.hpp"
#include "segment/table.hpp"

namespace henge {
namespace {

constexpr std::size_t kMaxNameBytes = 255;

DimensionSpec readDimensionSpec(const JsonField& field) {
  using enum DimensionSpec::Lists;
  static const Choices<DimensionSpec::Lists> kLists{
      {"sorted_array", Sorted}, {"sorted_set", SortedDistinct}, {"array", AsGiven}};
  static const Choices<std::optional<ValueType>> kTypes{{"string", ValueType::String},
                                                        {"long", ValueType::Long},
                                                        {"float", ValueType::Float},
                                                        {"double", ValueType::Double},
                                                        {"auto", std::nullopt}};
  if (!field.isObject()) {
    return {field.text()};
  }
  if (field["type"].textOr("") == "spatial") {
    return {.name = field["name"].text(), .coordinates = field["dims"].texts()};
  }
  auto type = field["type"].chooseOr(kTypes, {ValueType::String});
  if (!type) {
    type = field["castToType"].chooseOr(kTypes, {});
    return type ? DimensionSpec{field["name"].text(), *type, AsGiven}
                : DimensionSpec::ofFoundType(field["name"].text());
  }
  DimensionSpec spec{field["name"].text(), *type};
  for (const auto& options : {field, field["columnFormatSpec"]}) {
    spec.lists = options["multiValueHandling"].chooseOr(kLists, spec.lists);
    if (options["maxStringLength"].present()) {
      spec.maxLength = options["maxStringLength"].integer(0);
    }
  }
  return spec;
}

/// Keeps the listed columns' names apart, and from being discovered as dimensions.
class ListedNames {
 public:
  explicit ListedNames(DataSchema& schema) : schema_(schema) {}

  [[nodiscard]] bool empty() const { return names_.empty(); }

  void claim(const JsonField& column, const std::string& name) {
    if (name.empty() || name == kTimeColumn) {
      column.reject(fmt::format("a column cannot be named [{}]", name));
    }
    if (!names_.insert(name).second) {
      column.reject(fmt::format("the column name [{}] is used twice", excerpt(name)));
    }
    if (names_.size() > DataSchema::kMaxColumns) {
      column.reject(fmt::format("a datasource has at most {} columns", DataSchema::kMaxColumns));
    }
    schema_.notDimensions.insert(name);
  }

 private:
  DataSchema& schema_;
  std::set<std::string> names_;
};

void readListedDimensions(const JsonField& dimensions, ListedNames& names, DataSchema& schema) {
  if (!dimensions["forceSegmentSortByTime"].flagOr(true)) {
    dimensions["forceSegmentSortByTime"].reject("cannot be false: segments are always sorted by time");
  }
  for (const auto& item : dimensions["dimensions"].items()) {
    // Druid lets the time column stand first, where it is anyway.
    if (auto dimension = readDimensionSpec(item); dimension.name != kTimeColumn || !names.empty()) {
      names.claim(item, schema.dimensions.emplace_back(std::move(dimension)).name);
    }
  }
  for (const auto& item : dimensions["spatialDimensions"].items()) {
    schema.dimensions.push_back({.name = item["dimName"].text(), .coordinates = item["dims"].texts()});
    names.claim(item, schema.dimensions.back().name);
  }
  for (const auto& dimension : schema.dimensions) {
    if (const auto& coordinates = dimension.coordinates) {
      schema.notDimensions.insert(coordinates->begin(), coordinates->end());
    }
  }
}

void readDiscovery(const JsonField& dimensions, DataSchema& schema) {
  schema.discoversTypes = dimensions["useSchemaDiscovery"].flagOr(false);
  schema.discoversDimensions =
      schema.discoversTypes ||
      (dimensions["dimensions"].items().empty() && dimensions["spatialDimensions"].items().empty()) ||
      dimensions["includeAllDimensions"].flagOr(false);
  for (const auto& name : dimensions["dimensionExclusions"].texts()) {
    if (std::ranges::find(schema.dimensions, name, &DimensionSpec::name) != schema.dimensions.end()) {
      dimensions["dimensionExclusions"].reject(
          fmt::format("[{}] is also listed as a dimension", excerpt(name)));
    }
    schema.notDimensions.insert(name);
  }
  schema.notDimensions.insert({schema.timestamp.field, std::string(kTimeColumn), ""});
}

void readDimensionsAndMetrics(const JsonField& dimensions, const JsonField& metrics, DataSchema& schema) {
  ListedNames names(schema);
  readListedDimensions(dimensions, names, schema);
  for (const auto& item : metrics.items()) {
    const auto& metric = schema.rollup.metrics.emplace_back(native::readMetric(item));
    names.claim(item, metric.name);
    for (const auto* read : {&metric.input, &metric.time}) {
      addColumnsOf(read->value_or(Expr()), schema.notDimensions);
    }
  }
  readDiscovery(dimensions, schema);
}

/// An `arbitrary` spec makes each of its intervals one time chunk.
Granularity granularityOfChunks(const JsonField& field) {
  std::vector<Interval> chunks;
  for (const auto& item : field.items()) {
    chunks.push_back(item.parsed(parseInterval));
  }
  if (chunks.empty() || chunks[0].empty()) {
    field.reject("must cover some time in an arbitrary granularitySpec");
  }
  const Granularity asFirst{Period{.exact = chunks[0].end - chunks[0].start}, chunks[0].start};
  const auto months = [](std::int64_t count) { return Granularity{Period{.months = count}}; };
  for (const auto& granularity : {months(1), months(3), months(12), asFirst}) {
    const TimeBuckets buckets(granularity);
    if (std::ranges::all_of(chunks,
                            [&](const auto& chunk) { return buckets.bucketOf(chunk.start) == chunk; })) {
      return granularity;
    }
  }
  field.reject(
      "in an arbitrary granularitySpec, they must all be months, quarters or years, or be of one length and "
      "in step; use the type uniform");
}

void readGranularitySpec(const JsonField& field, DataSchema& schema) {
  static const Choices<bool> kIsArbitrary{{"uniform", false}, {"arbitrary", true}};
  schema.segmentGranularity =
      field["type"].chooseOr(kIsArbitrary, false)
          ? granularityOfChunks(field["intervals"])
          : readGranularityOr(field["segmentGranularity"], {.period = Period{.days = 1}});
  schema.rollup.granularity = readGranularityOr(field["queryGranularity"], Granularity::every(1ms));
  schema.rollup.enabled = field["rollup"].flagOr(true);
  if (schema.rollup.granularity.isAll()) {
    if (schema.segmentGranularity.isAll()) {
      field["queryGranularity"].reject("cannot be [all] when segmentGranularity is: rows would have no time");
    }
    // A row's time never leaves its segment.
    schema.rollup.granularity = schema.segmentGranularity;
  }
  if (schema.rollup.granularity.meanLength() > schema.segmentGranularity.meanLength()) {
    field["queryGranularity"].reject("is coarser than segmentGranularity");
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

bool TransformSpec::setsTime() const {
  return std::ranges::count(transforms, kTimeColumn, &NamedExpr::name) > 0;
}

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

std::string checkedDatasourceName(std::string_view name) {
  const JsonDocument named(JsonWriter().beginObject().key("dataSource").text(name).endObject().take());
  return readName(named.root()["dataSource"]);
}

void readCompactedColumns(const JsonField& field, DataSchema& schema) {
  readDimensionsAndMetrics(field["dimensionsSpec"], field["metricsSpec"], schema);
  for (const auto& dimension : schema.dimensions) {
    if (dimension.coordinates) {
      field["dimensionsSpec"].reject(
          fmt::format("a compaction makes no spatial dimension; list [{}] as a string dimension",
                      excerpt(dimension.name)));
    }
  }
}

TransformSpec readTransformSpec(const JsonField& field) {
  TransformSpec spec{.filter = native::readOptionalFilter(field["filter"])};
  std::set<std::string> names;
  for (const auto& item : field["transforms"].items()) {
    item["type"].allowOnly({"expression"});
    const auto name = item["name"].text();
    if (!names.insert(name).second) {
      item["name"].reject(fmt::format("the transform name [{}] is used twice", excerpt(name)));
    }
    if (names.size() > DataSchema::kMaxColumns) {
      item.reject(fmt::format("a spec has at most {} transforms", DataSchema::kMaxColumns));
    }
    auto expr = item["expression"].parsed([](std::string_view text) {
      auto parsed = parseExpression(text);
      parseTimesCarefully(parsed);
      return parsed;
    });
    if (renewNow(expr) && name == kTimeColumn) {
      item["expression"].reject("cannot call now(): an event that is read again must get the same time");
    }
    addLookupsOf(expr, spec.lookups);
    spec.transforms.push_back({name, std::move(expr)});
  }
  addLookupsOf(spec.filter.value_or(Expr()), spec.lookups);
  return spec;
}

DataSchema readDataSchema(const JsonField& field) {
  DataSchema schema{readName(field.required()["dataSource"])};
  const auto parseSpec = field["parser"]["parseSpec"];
  const auto ownOrParsers = [&](std::string_view key) {
    return field[key].present() || !parseSpec.present() ? field[key] : parseSpec[key];
  };
  schema.transform = readTransformSpec(field["transformSpec"]);
  const auto timestamp = ownOrParsers("timestampSpec");
  // A parser has a default.
  schema.timestamp =
      readTimestampSpec(field["parser"].present() ? timestamp : timestamp.required(), schema.transform);
  readDimensionsAndMetrics(ownOrParsers("dimensionsSpec"), field["metricsSpec"], schema);
  readGranularitySpec(field["granularitySpec"], schema);
  return schema;
}

}  // namespace henge
