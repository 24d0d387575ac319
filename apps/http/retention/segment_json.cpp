#include "apps/http/retention/segment_json.hpp"

#include <fmt/format.h>

#include "base/iso_time.hpp"
#include "base/json_time.hpp"
#include "query/native/aggregator_parser.hpp"
#include "storage/segment_filter.hpp"

namespace henge::http {
namespace {

/// Of Druid's own format. Its clients expect the field.
constexpr std::int64_t kBinaryVersion = 9;

void writeRangeEnd(JsonWriter& out, const std::vector<Value>& values) {
  if (values.empty()) {
    out.null();
    return;
  }
  out.beginArray();
  for (const auto& value : values) {
    out.value(convert(value, ValueType::String));
  }
  out.endArray();
}

}  // namespace

std::string shardSpecOf(const SegmentId& id, const PartitionBounds& partition) {
  JsonWriter out;
  out.beginObject().key("type");
  switch (partition.kind) {
    case PartitionBounds::Kind::Dynamic:
      out.text("numbered").key("partitionNum").integer(nameOf(id).partition);
      out.key("partitions").count(partition.count);
      break;
    case PartitionBounds::Kind::Hashed:
      out.text("hashed").key("partitionNum").integer(nameOf(id).partition);
      out.key("partitions").count(partition.count).key("bucketId").count(partition.number);
      out.key("numBuckets").count(partition.count).key("partitionDimensions").texts(partition.dimensions);
      // Without one, Druid's tools do not assume that they can work out a row's bucket.
      out.key("partitionFunction").null();
      break;
    case PartitionBounds::Kind::Range:
      out.text("range").key("dimensions").texts(partition.dimensions);
      writeRangeEnd(out.key("start"), partition.start);
      writeRangeEnd(out.key("end"), partition.end);
      out.key("partitionNum").integer(nameOf(id).partition).key("numCorePartitions").count(partition.count);
      break;
  }
  return out.endObject().take();
}

std::string compactionStateOf(const PartitionBounds& partition, const RollupSpec& rollup,
                              const std::vector<std::string>& dimensions) {
  JsonWriter out;
  out.beginObject().key("partitionsSpec").beginObject().key("type");
  if (partition.kind == PartitionBounds::Kind::Dynamic) {
    out.text("dynamic");
  } else {
    out.text(partition.kind == PartitionBounds::Kind::Hashed ? "hashed" : "range");
    out.key("partitionDimensions").texts(partition.dimensions);
  }
  out.endObject().key("dimensionsSpec").beginObject().key("dimensions").texts(dimensions);
  out.endObject().key("metricsSpec").beginArray();
  for (const auto& metric : rollup.metrics) {
    native::writeCombiningAggregator(out, metric);
  }
  out.endArray().key("granularitySpec").beginObject().key("type").text("uniform");
  writeGranularity(out.key("queryGranularity"), rollup.granularity);
  return out.key("rollup").flag(rollup.enabled).endObject().endObject().take();
}

void writeSegmentMembers(JsonWriter& out, const SegmentEntry& segment) {
  std::vector<std::string> dimensions;
  std::vector<std::string> metrics;
  for (const auto& [name, shape] : segment.columns) {
    if (name != kTimeColumn) {
      (segment.rollup.findMetric(name) != nullptr ? metrics : dimensions).push_back(name);
    }
  }
  const auto& file = segment.file;
  out.key("dataSource").text(segment.datasource).key("interval").text(formatInterval(segment.interval));
  out.key("version").text(nameOf(file.id).version);
  out.key("loadSpec").beginObject().key("type").text("henge").key("key").text(file.key).endObject();
  out.key("dimensions").text(fmt::to_string(fmt::join(dimensions, ",")));
  out.key("metrics").text(fmt::to_string(fmt::join(metrics, ",")));
  out.key("shardSpec").token(shardSpecOf(file.id, segment.partition));
  if (segment.compactedAs != 0) {
    out.key("lastCompactionState").token(compactionStateOf(segment.partition, segment.rollup, dimensions));
  }
  out.key("binaryVersion").integer(kBinaryVersion).key("size").count(file.bytes);
  out.key("totalRows").count(segment.rows).key("identifier").text(file.id.value);
}

void writeSegment(JsonWriter& out, const SegmentEntry& segment) {
  writeSegmentMembers(out.beginObject(), segment);
  out.endObject();
}

void writeSegments(JsonWriter& out, const Segments& segments, bool inFull) {
  out.beginArray();
  for (const auto& segment : segments) {
    if (inFull) {
      writeSegment(out, segment);
    } else {
      out.text(segment.file.id.value);
    }
  }
  out.endArray();
}

std::map<std::string, Segments> byDatasource(const Segments& segments) {
  std::map<std::string, Segments> grouped;
  for (const auto& segment : segments) {
    grouped[segment.datasource].push_back(segment);
  }
  return grouped;
}

void writeDatasource(JsonWriter& out, const std::string& name, const Segments& segments) {
  out.beginObject().key("name").text(name).key("properties").beginObject().endObject();
  writeSegments(out.key("segments"), segments, true);
  out.endObject();
}

void writeDatasources(JsonWriter& out, const Segments& segments, bool inFull) {
  out.beginArray();
  for (const auto& [name, own] : byDatasource(segments)) {
    if (inFull) {
      writeDatasource(out, name, own);
    } else {
      out.text(name);
    }
  }
  out.endArray();
}

}  // namespace henge::http
