#include "tests/ingest/loading.hpp"

namespace henge::test {
namespace {

/// Members of a spec, and the end of the path and start of the message with which they are refused.
using Refusals = std::initializer_list<std::pair<const char*, const char*>>;

TEST_CASE("a batch spec has Druid's defaults") {
  const auto spec = SpecParts{R"("timestampSpec": {})"}.batch();
  CHECK(spec.schema.timestamp.field == "timestamp");
  CHECK(spec.schema.timestamp.format == TimestampSpec::Format::Auto);
  CHECK(spec.schema.discoversDimensions);
  CHECK(spec.schema.rollup.enabled);
  CHECK(spec.schema.rollup.granularity.meanLength() == 1ms);
  CHECK(spec.schema.segmentGranularity.meanLength() == 24h);
  CHECK(spec.tuning.maxRowsInMemory == 1'000'000);
  CHECK(spec.tuning.maxRowsPerSegment == 5'000'000);
  CHECK(spec.tuning.maxBadRows == UINT64_MAX);
  CHECK_FALSE((spec.appends || spec.dropsExisting || spec.schema.intervals));
}

TEST_CASE("a supervisor spec has Druid's defaults, and the tighter of two limits holds") {
  const auto plain = SpecParts().stream();
  CHECK(plain.supervisor.stream.supervisor.value == "events");
  CHECK_FALSE(plain.source.startsAtEarliest);
  CHECK(plain.limits.rowsInMemory == 150'000);
  CHECK(plain.limits.persistPeriod == 10min);
  CHECK(plain.limits.rowsPerGeneration == 5'000'000);
  CHECK(plain.limits.generationPeriod == 1h);

  const auto tuned = SpecParts{.io = R"("taskDuration": "PT5M")",
                               .tuning = R"("maxTotalRows": "70", "intermediateHandoffPeriod": "PT1M")",
                               .root = R"("id": "own")"}
                         .stream();
  CHECK(tuned.supervisor.stream.supervisor.value == "own");
  CHECK(tuned.limits.rowsPerGeneration == 70);
  CHECK(tuned.limits.generationPeriod == 1min);
}

TEST_CASE("options for the JVM, and those that Druid writes out as unset, are ignored") {
  const SpecParts parts{
      R"("transformSpec": {"filter": null, "transforms": []}, "parser": null,
         "granularitySpec": {"type": "uniform", "queryGranularity": {"type": "none"}, "intervals": []},
         "dimensionsSpec": {"useSchemaDiscovery": false, "spatialDimensions": [],
                            "dimensions": [{"name": "a", "multiValueHandling": "SORTED_ARRAY"}]})",
      R"("taskCount": 4, "replicas": 2, "topicPattern": null, "lateMessageRejectionPeriod": null,
         "inputFormat": {"type": "json", "keepNullColumns": true, "featureSpec": {"ALLOW_COMMENTS": false}},
         "consumerProperties": {"bootstrap.servers": "b", "max.poll.records": 9, "client.rack": "r"})",
      R"("indexSpec": {"bitmap": {"type": "concise"}}, "maxPendingPersists": 0, "maxBytesInMemory": -1,
         "appendableIndexSpec": {"type": "onheap", "preserveExistingMetrics": false}, "numShards": -1,
         "intermediateHandoffPeriod": "P2147483647D", "maxNumConcurrentSubTasks": 8, "maxTotalRows": null)",
      R"("context": {"priority": 75}, "suspended": false)"};
  CHECK(parts.batch().tuning.maxBytesInMemory == UINT64_MAX);
  CHECK(parts.stream().limits.generationPeriod == 1h);
  CHECK(parts.stream().source.properties ==
        std::map<std::string, std::string>{{"bootstrap.servers", "b"}, {"client.rack", "r"}});
}

TEST_CASE("a queryGranularity of all gives each row the start of its time chunk") {
  CHECK(Loader().load(R"("granularitySpec": {"queryGranularity": "all"})", R"({"t": "1970-01-02T10"})") ==
        Lines{"__time=86400000"});
}

TEST_CASE("intervals widen to whole segments in a batch, and mean nothing to a stream") {
  const SpecParts parts{R"("granularitySpec": {"intervals": ["2024-01-01T05/2024-01-02T01"]})"};
  CHECK(parts.batch().schema.intervals.value() == Intervals{parseInterval("2024-01-01/2024-01-03")});
  CHECK_FALSE(parts.stream().schema.intervals);
}

TEST_CASE("a schema that is wrong, or asks for what does not work, is refused by its field") {
  for (const auto& [members, message] : Refusals{
           {R"("dataSource": null)", "spec.dataSchema.dataSource]: is required"},
           {R"("dataSource": "a/b")", "dataSource]: must have"},
           {R"("dataSource": "..")", "dataSource]: must have"},
           {R"("timestampSpec": null)", "timestampSpec]: is required"},
           {R"("timestampSpec": {"timeZone": "Mars/Olympus"})", "timestampSpec.timeZone]"},
           {R"("timestampSpec": {"missingValue": "soon"})", "timestampSpec.missingValue]"},
           {R"("dimensionsSpec": {"spatialDimensions": [{}]})", "spatialDimensions[0].dimName]"},
           {R"("dimensionsSpec": {"forceSegmentSortByTime": false})", "forceSegmentSortByTime]"},
           {R"("dimensionsSpec": {"dimensions": "a"})", "dimensions]: must be a list"},
           {R"("dimensionsSpec": {"dimensions": ["a", "a"]})", "dimensions[1]]: the column name [a]"},
           {R"("dimensionsSpec": {"dimensions": ["a", "__time"]})", "dimensions[1]]: a column cannot"},
           {R"("dimensionsSpec": {"dimensions": [{"name": "a", "type": "json"}]})", "[0].type]: [json]"},
           {R"("dimensionsSpec": {"dimensions": ["a"], "dimensionExclusions": ["a"]})", "Exclusions]: [a]"},
           {R"("metricsSpec": [{"type": "noSuchSketch", "name": "u"}])", "[0].type]: [noSuchSketch]"},
           {R"("metricsSpec": [{"type": "longSum", "name": "n"}])", "[0].fieldName]: is required"},
           {R"("granularitySpec": {"type": "arbitrary"})", "intervals]: must cover some time"},
           {R"("granularitySpec": {"queryGranularity": "week"})", "queryGranularity]: is coarser"},
           {R"("granularitySpec": {"intervals": ["2024-01-01/2024-01-01"]})", "granularitySpec.intervals"},
       }) {
    CAPTURE(members);
    CHECK_FAILS(SpecParts{members}.batch(), InvalidInput, message);
    CHECK_FAILS(SpecParts{members}.stream(), InvalidInput, message);
  }
}

TEST_CASE("a batch's input and tuning are refused by their field") {
  for (const auto& [members, message] : Refusals{
           {R"("inputSource": null)", "inputSource]: is required"},
           {R"("inputSource": {"type": "local"})", "inputSource]: needs baseDir"},
           {R"("inputSource": {"type": "local", "baseDir": "."})", "filter]: is required"},
           {R"("inputSource": {"type": "local", "systemFields": ["__file_uri"]})", "systemFields]"},
           {R"("firehose": {"type": "local"})", "firehose]"},
           {R"("inputFormat": {"type": "parquet"})", "inputFormat.type]: [parquet]"},
           {R"("appendToExisting": "yes")", "appendToExisting]: [yes]"},
           {R"("dropExisting": true)", "dropExisting]: needs granularitySpec.intervals"},
       }) {
    CAPTURE(members);
    CHECK_FAILS(SpecParts{.io = members}.batch(), InvalidInput, message);
  }
  for (const auto& [members, message] : Refusals{
           {R"("partitionsSpec": {"type": "linear"})", "partitionsSpec.type]: [linear]"},
           {R"("partitionsSpec": {"type": "range"})", "needs partitionDimensions"},
           {R"("partitionsSpec": {"type": "range", "partitionDimensions": ["t"]})",
            "[t], which is not a dimension"},
           {R"("partitionsSpec": {"type": "hashed", "numShards": 2, "targetRowsPerSegment": 9})",
            "numShards]: cannot go with"},
           {R"("numShards": 10001)", "numShards]: must be at most"},
           {R"("splitHintSpec": {"maxSplitSize": "5 cows"})", "maxSplitSize]: must be a number of bytes"},
           {R"("appendableIndexSpec": {"preserveExistingMetrics": true})", "preserveExistingMetrics]"},
           {R"("maxRowsInMemory": "many")", "maxRowsInMemory]: must be a number"},
           {R"("maxParseExceptions": -1)", "maxParseExceptions]"},
       }) {
    CAPTURE(members);
    CHECK_FAILS(SpecParts{.tuning = members}.batch(), InvalidInput, message);
  }
  CHECK_FAILS(SpecParts{.root = R"("type": "compact")"}.batch(), InvalidInput, "[type]: [compact]");
}

TEST_CASE("the types of ioConfig and tuningConfig must be of the spec's kind") {
  const auto* batch = R"("type": "index_parallel")";
  const auto* stream = R"("type": "kafka")";
  CHECK_NOTHROW(SpecParts{.io = batch, .tuning = batch}.batch());
  CHECK_NOTHROW(SpecParts{.io = stream, .tuning = stream}.stream());
  CHECK_FAILS(SpecParts{.io = stream}.batch(), InvalidInput, "ioConfig.type]: [kafka]");
  CHECK_FAILS(SpecParts{.tuning = stream}.batch(), InvalidInput, "tuningConfig.type]: [kafka]");
  CHECK_FAILS(SpecParts{.io = batch}.stream(), InvalidInput, "ioConfig.type]: [index_parallel]");
  CHECK_FAILS(SpecParts{.tuning = batch}.stream(), InvalidInput, "tuningConfig.type]: [index_parallel]");
}

TEST_CASE("a supervisor's source is refused by its field") {
  for (const auto& [members, message] : Refusals{
           {R"("topic": "a b")", "topic]: must be"},
           {R"("topicPattern": "a.*")", "topicPattern]: cannot go with topic"},
           {R"("excludedTopicPatterns": ["a"])", "excludedTopicPatterns]: needs a topicPattern"},
           {R"("serverPriorityToReplicas": {"1": 2})", "serverPriorityToReplicas]"},
           {R"("configOverrides": {"type": "own"})", "configOverrides]"},
           {R"("boundedStreamConfig": {"endSequenceNumbers": {}})", "boundedStreamConfig]"},
           {R"("inputFormat": {"type": "kafka"})", "inputFormat.valueFormat"},
           {R"("inputFormat": {"type": "json", "useJsonNodeReader": true, "assumeNewlineDelimited": true})",
            "useJsonNodeReader]: cannot go with"},
           {R"("taskDuration": "PT0S")", "taskDuration]: must be longer"},
           {R"("consumerProperties": {})", "bootstrap.servers]: is required"},
           {R"("consumerProperties": {"bootstrap.servers": "b", "security.protocol": "TLS"})", "protocol]"},
       }) {
    CAPTURE(members);
    CHECK_FAILS(SpecParts{.io = members}.stream(), InvalidInput, message);
  }
}

}  // namespace
}  // namespace henge::test
