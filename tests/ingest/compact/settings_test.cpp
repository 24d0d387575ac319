// The spellings of a compact task, and what its settings do to the rows.
#include "ingest/compact/compaction_config.hpp"
#include "tests/ingest/compact/stored_datasource.hpp"

namespace henge::test {
namespace {

using Catch::Matchers::Contains;

constexpr const char* kVisits = R"({"t": 1, "page": "a", "code": 200, "size": 5, "tags": ["y", "x", "y"]}
{"t": 2, "page": "b", "code": 404, "size": 7}
{"t": 3600001, "page": "a", "code": 200, "size": 1})";

constexpr const char* kRolledUpVisits = R"(
    "dimensionsSpec": {"dimensions": ["page", "code"]},
    "metricsSpec": [{"type": "count", "name": "hits"}, {"type": "longSum", "name": "sum", "fieldName": "size"}])";

/// Every event is there twice, in two segments.
struct TwiceLoaded : StoredDatasource {
  TwiceLoaded() {
    append(kRolledUpVisits, kVisits);
    append(kRolledUpVisits, kVisits);
  }
};

TaskEntry describeCompaction(std::string_view members) {
  return describeTask(fmt::format(R"({{"type": "compact", "dataSource": "events", {}}})", members), 100);
}

TEST_CASE_METHOD(TwiceLoaded, "a compact task names its inputs in any of Druid's ways") {
  const std::string ids =
      R"(["events_1970-01-01T00:00:00.000Z_1970-01-02T00:00:00.000Z_1970-01-01T00:00:00.001Z",
                              "events_1970-01-01T00:00:00.000Z_1970-01-02T00:00:00.000Z_1970-01-01T00:00:00.002Z"])";
  const auto members = GENERATE_COPY(
      as<std::string>(), R"("interval": "1970-01-01/P1D")", R"("segments": )" + ids,
      R"("ioConfig": {"type": "compact", "dropExisting": true, "inputSpec": {"type": "interval", "interval": "1970/1971"}})",
      R"("ioConfig": {"inputSpec": {"type": "segments", "segments": )" + ids + "}}",
      R"("segments": [{"interval": "1970-01-01/P1D", "version": "1970-01-01T00:00:00.001Z"},
                      {"interval": "1970-01-01/P1D", "version": "1970-01-01T00:00:00.002Z"}])",
      R"("ioConfig": {"inputSpec": {"type": "minor", "interval": "1970-01-01/P1D", "segments": [
          {"itvl": "1970-01-01/P1D", "ver": "1970-01-01T00:00:00.001Z", "part": 0},
          {"itvl": "1970-01-01/P1D", "ver": "1970-01-01T00:00:00.002Z", "part": 0}]}})");
  CAPTURE(members);
  append(kRolledUpVisits, R"({"t": "1971-05-05"})");
  CHECK(describeCompaction(members).effect == TaskEffect::Swap);
  REQUIRE(compact(members).empty());
  REQUIRE(segments.size() == 2);
  CHECK(segments[0].compactedAs == 0);
  CHECK(segments[1].compactedAs != 0);
  CHECK(segments[1].rows == 3);
}

TEST_CASE("a segment of all time can be compacted by its id") {
  StoredDatasource stored;
  stored.append(R"("granularitySpec": {"segmentGranularity": "all"})", R"({"t": 1})");
  CHECK(stored.compact(fmt::format(R"("segments": ["{}"])", stored.segments[0].file.id.value)).empty());
  CHECK(stored
            .compact(
                fmt::format(R"("interval": "{}", "segmentGranularity": "month")", formatInterval(kEternity)))
            .empty());
  CHECK(stored.intervals() == std::vector{parseInterval("1970-01/P1M")});
}

TEST_CASE("a bad compact task is refused by name") {
  const auto [members, phrase] = GENERATE(table<std::string, std::string>({
      {R"("id": "x")", "exactly one of"},
      {R"("interval": "1970/1971", "segments": ["x"])", "exactly one of"},
      {R"("interval": "1970/1970")", "covers no time"},
      {R"("segments": ["other_1970_1971_1970"])", "is not the id of a segment of [events]"},
      {R"("ioConfig": {"inputSpec": {"type": "segments"}})", "at least one segment"},
      {R"("interval": "1970-01-05/P1D", "segmentGranularity": "month")", "allowNonAlignedInterval"},
      {R"("interval": "1970/1971", "segmentGranularity": "day", "granularitySpec": {"segmentGranularity": "hour"})",
       "differs"},
      {R"("interval": "1970/1971", "granularitySpec": {"segmentGranularity": "hour", "queryGranularity": "day"})",
       "coarser"},
      {R"("interval": "1970/1971", "projections": [{}])", "[projections]"},
      {R"("interval": "1970/1971", "transformSpec": {"transforms": [{}]})", "[transformSpec.transforms]"},
  }));
  CHECK_FAILS(describeCompaction(members), InvalidInput, phrase);
}

TEST_CASE_METHOD(TwiceLoaded, "a compaction that does not fit the stored rows fails, and names the cause") {
  CHECK_THAT(compact(R"("interval": "1980/1981")"), Contains("has no segments in"));
  CHECK_THAT(compactAll(R"("granularitySpec": {"queryGranularity": "month"})"),
             Contains("give a segmentGranularity"));
  CHECK_THAT(compactAll(R"("dimensionsSpec": {"dimensions": ["sum"]})"), Contains("[sum] is a metric"));
  CHECK_THAT(compactAll(R"("dimensionsSpec": {"dimensions": [{"name": "page", "type": "long"}]})"),
             Contains("[page] cannot become a number: it holds [a]"));
  CHECK_THAT(compactAll(R"("metricsSpec": [{"type": "longMax", "name": "sum", "fieldName": "size"}])"),
             Contains("[sum] of metricsSpec cannot be combined with the longSum metric"));
  CHECK_THAT(compactAll(R"("metricsSpec": [{"type": "count", "name": "page"}])"),
             Contains("with the dimension"));
  CHECK_THAT(compactAll(R"("segmentGranularity": "hour", "context": {"maxTimeChunks": 1})"),
             Contains("time chunks"));
}

TEST_CASE_METHOD(TwiceLoaded, "rows outside a compaction's interval stay") {
  REQUIRE(
      compact(
          R"("segmentGranularity": "month", "ioConfig": {"allowNonAlignedInterval": true, "dropExisting": true,
                     "inputSpec": {"type": "interval", "interval": "1970-01-01T01/PT1H"}})")
          .empty());
  CHECK(rows() == Lines{"__time=1 page=a code=200 hits=1 sum=5", "__time=1 page=a code=200 hits=1 sum=5",
                        "__time=2 page=b code=404 hits=1 sum=7", "__time=2 page=b code=404 hits=1 sum=7",
                        "__time=3600001 page=a code=200 hits=2 sum=2"});
}

TEST_CASE_METHOD(TwiceLoaded, "a compaction's settings reshape the rows") {
  const auto [members, wanted] = GENERATE(table<std::string, Lines>({
      {R"("dimensionsSpec": {"dimensionExclusions": ["page"]})",
       {"__time=0 code=200 hits=4 sum=12", "__time=0 code=404 hits=2 sum=14"}},
      {R"("dimensionsSpec": {"dimensions": [{"name": "code", "type": "double"}], "includeAllDimensions": true})",
       {"__time=0 code=200.0 page=a hits=4 sum=12", "__time=0 code=404.0 page=b hits=2 sum=14"}},
      {R"("transformSpec": {"filter": {"type": "selector", "dimension": "page", "value": "b"}},
          "dimensionsSpec": {"dimensions": [{"name": "code", "type": "auto"}]})",
       {"__time=0 code=404 hits=2 sum=14"}},
      {R"("transformSpec": {"filter": {"type": "false"}})", {}},
      {R"("dimensionsSpec": {"dimensions": ["absent"]}, "metricsSpec": [{"type": "count", "name": "hits"}],
          "ioConfig": {"allowMissingColumns": true})",
       {"__time=0 hits=6"}},
      {R"("dimensionsSpec": {"dimensionExclusions": ["page"]}, "metricsSpec": [
          {"type": "doubleSum", "name": "sum", "fieldName": "sum"},
          {"type": "longMax", "name": "code", "fieldName": "code"},
          {"type": "longSum", "name": "twice", "expression": "sum * 2"},
          {"type": "filtered", "filter": {"type": "selector", "dimension": "page", "value": "b"},
           "aggregator": {"type": "count", "name": "b"}}])",
       {"__time=0 sum=26.0 code=404 twice=52 b=2"}},
      {R"("dimensionsSpec": {"dimensions": [{"name": "sum", "type": "long"}]}, "metricsSpec": [])",
       {"__time=0 sum=1", "__time=0 sum=5", "__time=0 sum=7"}},
  }));
  CAPTURE(members);
  REQUIRE(compactAll(R"("granularitySpec": {"queryGranularity": "day"}, )" + members).empty());
  CHECK(rows() == wanted);
  CHECK(report.processed + report.thrownAway == 6);
}

TEST_CASE_METHOD(TwiceLoaded,
                 "a metricsSpec combines stored metrics, and computes them for rows that lack them") {
  append(R"("granularitySpec": {"rollup": false})", R"({"t": 1, "page": "a", "size": 100})");
  REQUIRE(compactAll(R"("granularitySpec": {"queryGranularity": "day", "rollup": true},
      "dimensionsSpec": {"dimensions": ["page"]},
      "metricsSpec": [{"type": "count", "name": "hits"}, {"type": "longSum", "name": "sum", "fieldName": "size"}])")
              .empty());
  CHECK(rows() == Lines{"__time=0 page=a hits=5 sum=112", "__time=0 page=b hits=2 sum=14"});
}

TEST_CASE_METHOD(TwiceLoaded, "a dropped column does not fill another segment's column of its name") {
  append(R"("dimensionsSpec": {"dimensions": ["sum"]})", R"({"t": 9, "sum": "text"})");
  const auto [members, wanted] = GENERATE(table<std::string, Lines>({
      {R"("dimensionsSpec": {"dimensionExclusions": ["page", "code"]}, "metricsSpec": [])",
       {"__time=0", "__time=0 sum=text"}},
      {R"("dimensionsSpec": {"dimensionExclusions": ["page", "code", "sum"]})", {"__time=0 hits=6 sum=26"}},
  }));
  REQUIRE(compactAll(R"("granularitySpec": {"queryGranularity": "day"}, )" + members).empty());
  CHECK(rows() == wanted);
}

TEST_CASE("a listed dimension's values are ordered as its multiValueHandling says") {
  StoredDatasource stored;
  stored.append(R"("dimensionsSpec": {"dimensions": [{"name": "tags", "multiValueHandling": "array"}]})",
                kVisits);
  const auto tagsAfter = [&](std::string_view handling) {
    const auto error = stored.compactAll(
        fmt::format(R"("dimensionsSpec": {{"dimensions": [{{"name": "tags", {}}}]}})", handling));
    return error.empty() ? stored.rows().at(0) : error;
  };
  CHECK(tagsAfter(R"("multiValueHandling": "array")") == "__time=1 tags=y|x|y");
  CHECK(tagsAfter(R"("type": "string")") == "__time=1 tags=x|y|y");
  CHECK(tagsAfter(R"("multiValueHandling": "sorted_set")") == "__time=1 tags=x|y");
  CHECK_THAT(tagsAfter(R"("type": "long")"), Contains("it holds lists"));
}

TEST_CASE("a coarser time stays in its segment") {
  StoredDatasource stored;
  stored.append(R"("granularitySpec": {"segmentGranularity": "month"})", R"({"t": "1970-04-02"})");
  REQUIRE(stored.compactAll(R"("granularitySpec": {"queryGranularity": "week"})").empty());
  CHECK(stored.rows() == Lines{fmt::format("__time={}", toMillis(parseTime("1970-04-01")))});
}

TEST_CASE_METHOD(TwiceLoaded, "a compaction partitions as its tuningConfig says") {
  using Kind = PartitionBounds::Kind;
  const auto [partitions, kind, count] = GENERATE(table<std::string, Kind, std::size_t>({
      {R"({"type": "dynamic", "maxRowsPerSegment": 2})", Kind::Dynamic, 2},
      {R"({"type": "range", "partitionDimensions": ["page"], "targetRowsPerSegment": 1})", Kind::Range, 3},
  }));
  REQUIRE(
      compactAll(R"("tuningConfig": {"type": "compaction", "partitionsSpec": )" + partitions + "}").empty());
  REQUIRE(segments.size() == count);
  CHECK(segments[0].partition.kind == kind);
  CHECK(rows() == Lines{"__time=1 page=a code=200 hits=2 sum=10", "__time=2 page=b code=404 hits=2 sum=14",
                        "__time=3600001 page=a code=200 hits=2 sum=2"});
}

TEST_CASE_METHOD(TwiceLoaded, "a config's task leaves segments that the config counts as compacted") {
  Catalog catalog;
  catalog.settings["compaction/events"] =
      completeCompactionConfig(R"({"dataSource": "events", "maxRowsPerSegment": 9,
      "taskPriority": 7, "taskContext": {"why": "nightly"}, "engine": "msq", "granularitySpec": {"rollup": false},
      "transformSpec": {"filter": {"type": "range", "column": "sum", "matchValueType": "DOUBLE", "lower": 1.1}}})");
  const auto policy = compactionPolicyOf(catalog);
  const auto [task, spec] =
      automaticCompactionTask({"events", segments[0].interval}, policy, catalog.settings, {"id"});
  CHECK(task.isAutomatic);
  CHECK_THAT(spec, Contains(R"("context":{"priority":7,"why":"nightly"})"));
  REQUIRE(compact(spec.substr(1, spec.size() - 2)).empty());
  REQUIRE(segments.size() == 1);
  CHECK(segments[0].rows == 4);
  CHECK(segments[0].compactedAs == std::get<ConfiguredRule>(policy.rules.at("events")).fingerprint);
}

TEST_CASE("only settings that shape segments make a config a new one") {
  const auto fingerprintOf = [](std::string_view members) {
    return readCompactionConfig(fmt::format(R"({{"dataSource": "events", {}}})", members))
        .rule.value()
        .fingerprint;
  };
  const auto plain = fingerprintOf(R"("enabled": true)");
  CHECK(fingerprintOf(
            R"("taskPriority": 1, "skipOffsetFromLatest": "PT0S", "tuningConfig": {"maxRowsInMemory": 5})") ==
        plain);
  CHECK(fingerprintOf(R"("tuningConfig": {"partitionsSpec": {"type": "dynamic"}}, "metricsSpec": null)") ==
        plain);
  for (const auto* members :
       {R"("metricsSpec": [])", R"("granularitySpec": {"rollup": true})", R"("maxRowsPerSegment": 5)",
        R"("dimensionsSpec": {"dimensions": ["a"]})", R"("transformSpec": {"filter": {"type": "true"}})"}) {
    CHECK(fingerprintOf(members) != plain);
  }
}

TEST_CASE_METHOD(TwiceLoaded, "a compaction that names a column which no segment has fails") {
  for (const auto* members :
       {R"("dimensionsSpec": {"dimensions": ["page", "nope"]})",
        R"("metricsSpec": [{"type": "longSum", "name": "s", "fieldName": "nope"}])",
        R"("transformSpec": {"filter": {"type": "selector", "dimension": "nope", "value": "a"}})"}) {
    CHECK_THAT(compactAll(members), Contains("reads [nope], which none") && Contains("allowMissingColumns"));
  }
}

TEST_CASE_METHOD(TwiceLoaded, "a config may name a column that a chunk lacks, but not in another case") {
  const auto compactBy = [&](std::string_view members) {
    Catalog catalog;
    catalog.settings["compaction/events"] =
        completeCompactionConfig(fmt::format(R"({{"dataSource": "events", {}}})", members));
    const auto spec = automaticCompactionTask({"events", segments[0].interval}, compactionPolicyOf(catalog),
                                              catalog.settings, {"id"})
                          .spec;
    return compact(spec.substr(1, spec.size() - 2));
  };
  CHECK_THAT(compactBy(R"("dimensionsSpec": {"dimensions": ["Page"]})"), Contains("but has [page]"));
  CHECK_THAT(compactBy(R"("metricsSpec": [{"type": "longSum", "name": "Sum", "fieldName": "size"}])"),
             Contains("but has [sum]"));
  CHECK(compactBy(R"("dimensionsSpec": {"dimensions": ["page", "newer"]})").empty());
  CHECK(rows().at(0) == "__time=1 page=a hits=2 sum=10");
}

TEST_CASE("a wide segment does not stretch a compaction past its interval") {
  StoredDatasource stored;
  stored.append("", R"({"t": "1970-03-01"} {"t": "1970-03-02"})");
  stored.append(R"("granularitySpec": {"segmentGranularity": "year"})", R"({"t": 0})");
  const auto before = stored.rows();
  REQUIRE(stored.compact(R"("interval": "1970-03-01/1970-03-03")").empty());
  CHECK(stored.intervals() ==
        std::vector{parseInterval("1970/1971"), parseInterval("1970-03-01/1970-03-03")});
  CHECK(stored.rows() == before);
}

}  // namespace
}  // namespace henge::test
