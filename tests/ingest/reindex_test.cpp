#include "base/iso_time.hpp"
#include "tests/ingest/metric_loading.hpp"

namespace henge::test {
namespace {

using Catch::Contains;

constexpr const char* kWholeSource =
    R"("inputSource": {"type": "druid", "dataSource": "events", "interval": "1970/1971")";

struct Reindexer : MetricLoader {
  void store(std::string schema, std::string events) {
    stored = run({std::move(schema)}, std::move(events)).segments;
    REQUIRE_FALSE(stored.empty());
  }

  /// `source` lacks its closing brace, so that members can follow.
  LoadOutcome reindex(const std::string& schema, const std::string& source = kWholeSource) {
    const SpecParts parts{R"("timestampSpec": {"column": "__time"}, )" + schema};
    auto outcome = runTask({parts.json("index", source + "}"), {fromMillis(++versions)}, stored}, context());
    report = outcome.rows;
    return outcome;
  }

  Lines rowsAfter(const std::string& schema, const std::string& source = kWholeSource) {
    const auto outcome = reindex(schema, source);
    return outcome.error ? Lines{*outcome.error} : finalized(outcome.segments);
  }

  std::vector<SegmentEntry> stored;
};

constexpr const char* kAllAsFound = R"("dimensionsSpec": {"useSchemaDiscovery": true})";
constexpr const char* kAllAsText = R"("dimensionsSpec": {})";

TEST_CASE_METHOD(Reindexer, "a reindex keeps numbers, nulls, empty texts and lists as they are stored") {
  store(
      R"("dimensionsSpec": {"dimensions": [{"name": "tags", "multiValueHandling": "array"},
             {"name": "id", "type": "long"}, {"name": "x", "type": "double"}, {"name": "f", "type": "float"}]})",
      R"({"t": 0, "tags": ["b", null, "a", "b"], "id": 9007199254740993, "x": -2.2250738585072014e-308, "f": 0.5}
           {"t": 1, "tags": "", "x": "NaN"} {"t": 86400000, "x": "-Infinity", "id": -9223372036854775808})");
  for (const auto* schema : {kAllAsFound, kAllAsText}) {
    CHECK(rowsAfter(schema) == read(stored));
    CHECK(report.processed == 3);
  }
  CHECK(reindex(kAllAsFound).segments.at(0).columns.at(2).second.type == ValueType::Long);
}

TEST_CASE_METHOD(Reindexer, "a reindex merges states as if the events had been rolled up at once") {
  const auto metricsReading = [](bool states) {
    std::string list;
    for (const auto& [type, field] :
         std::initializer_list<std::pair<const char*, const char*>>{{"longSum", "n"},
                                                                    {"longFirst", "n"},
                                                                    {"doubleLast", "n"},
                                                                    {"stringLast", "u"},
                                                                    {"doubleMean", "n"},
                                                                    {"quantilesDoublesSketch", "n"},
                                                                    {"exactDistinct", "u"},
                                                                    {"hyperUnique", "u"},
                                                                    {"thetaSketch", "u"},
                                                                    {"HLLSketchBuild", "u"}}) {
      list += fmt::format(R"({{"type": "{0}", "name": "{0}", "fieldName": "{1}"}},)", type,
                          states ? type : field);
    }
    return R"("metricsSpec": [)" + list +
           (states ? R"({"type": "longFirst", "name": "late", "fieldName": "late"}])"
                   : R"({"type": "filtered", "filter": {"type": "expression", "expression": "n > 150"},
                         "aggregator": {"type": "longFirst", "name": "late", "fieldName": "n"}}])");
  };
  const auto by = [](const char* granularity) {
    return fmt::format(R"(, "granularitySpec": {{"queryGranularity": "{}"}})", granularity);
  };
  std::string events;
  for (int number = 0; number < 200; ++number) {
    events += fmt::format(R"({{"t": {}, "g": {}, "n": {}, "u": "u{}"}})", (number * 100'000) + 7, number % 2,
                          number, number % 13);
  }
  const auto atOnce = finalized(run({metricsReading(false) + by("day")}, events).segments);
  REQUIRE(atOnce.size() == 2);
  store(metricsReading(false) + by("hour"), events);
  CHECK(rowsAfter(metricsReading(true) + by("day")) == atOnce);
  CHECK(rowsAfter(metricsReading(true) + by("day") + R"(, "transformSpec": {"filter": {"type": "true"}})") ==
        atOnce);
  CHECK(report.processed == 12);
}

TEST_CASE_METHOD(Reindexer, "a reindex reads only visible rows within its interval that pass its filter") {
  std::string events;
  for (int time = 0; time < 5000; ++time) {
    events += fmt::format("{{\"t\": {}, \"k\": {}}}\n", time, time % 1000);
  }
  store("", events);
  stored.at(0).hidden = {{fromMillis(2000), fromMillis(3000)}};
  const std::string filter = R"(, "filter": {"type": "selector", "dimension": "k", "value": "50"})";
  CHECK(rowsAfter(kAllAsText, R"("inputSource": {"type": "druid", "dataSource": "events",
                                  "interval": "1970-01-01T00:00:00.051/1970-01-01T00:00:04.051")" +
                                  filter) ==
        Lines{"__time=1050 k=50", "__time=3050 k=50", "__time=4050 k=50"});
  CHECK(report.thrownAway == 0);

  const auto listing = [](const std::string& id) {
    return fmt::format(R"("inputSource": {{"type": "druid", "dataSource": "events", "segments":
                           [{{"segmentId": "{}", "intervals": ["1970/1970-01-01T00:00:00.001"]}}])",
                       id);
  };
  CHECK(rowsAfter(kAllAsText, listing(stored[0].file.id.value)) == Lines{"__time=0 k=0"});
  CHECK_THAT(rowsAfter(kAllAsText, listing("gone")).at(0), Contains("no used segment [gone]"));
}

TEST_CASE_METHOD(Reindexer, "a reindex in place replaces no more of a chunk than it read") {
  store("", R"({"t": "2024-01-10"} {"t": "2024-01-20"})");
  const std::string months = R"("granularitySpec": {"segmentGranularity": "month"})";
  const auto* source =
      R"("inputSource": {"type": "druid", "dataSource": "events", "interval": "2023-12-01/2024-01-15")";
  CHECK(reindex(months, source).replaced == Intervals{parseInterval("2024-01-01/2024-01-15")});
  CHECK(reindex(months + R"(, "dataSource": "copy")", source).replaced ==
        Intervals{parseInterval("2024-01-01/2024-02-01")});
}

TEST_CASE_METHOD(Reindexer, "a firehose keeps the times, and makes no dimension of a metric") {
  store(R"("metricsSpec": [{"type": "count", "name": "n"}])", R"({"t": 5, "a": "x", "b": "y"})");
  CHECK(rowsAfter(kAllAsText) == Lines{"__time=5 a=x b=y n=1"});
  const std::string firehose =
      R"("firehose": {"type": "ingestSegment", "dataSource": "events", "interval": "1970/1971")";
  const std::string schema = R"("timestampSpec": {"column": "when", "format": "iso"})";
  CHECK(rowsAfter(schema, firehose) == Lines{"__time=5 a=x b=y"});
  CHECK(rowsAfter(schema + R"(, "metricsSpec": [{"type": "longSum", "name": "sum", "fieldName": "n"}])",
                  firehose + R"(, "dimensions": ["b"])") == Lines{"__time=5 b=y sum=1"});
}

TEST_CASE_METHOD(Reindexer, "a schema that does not fit the stored rows fails with its remedy") {
  store(R"("metricsSpec": [{"type": "HLLSketchBuild", "name": "users", "fieldName": "u"}])",
        R"({"t": 0, "u": 1})");
  for (const auto& [schema, remedy] : std::initializer_list<std::pair<const char*, const char*>>{
           {R"("timestampSpec": {"column": "t"})", "set timestampSpec.column to [__time]"},
           {R"("dimensionsSpec": {"dimensions": ["users"]})", "only a metric of the type [HLLSketchMerge]"},
           {R"("transformSpec": {"transforms": [{"name": "x", "expression": "users"}]})",
            "holds aggregator states"},
           {R"("metricsSpec": [{"type": "longSum", "name": "n", "fieldName": "users"}])",
            "[n] is a [longSum]"},
           {R"("metricsSpec": [{"type": "thetaSketch", "name": "n", "fieldName": "users"}])",
            "a [thetaSketch]"},
           {R"("metricsSpec": [{"type": "HLLSketchBuild", "name": "users", "fieldName": "u"}])",
            "use a [HLLSketchMerge] with the fieldName [users]"}}) {
    CHECK_THAT(rowsAfter(schema).at(0), Contains(remedy));
  }
  CHECK(rowsAfter(kAllAsText) == Lines{"__time=0"});
  CHECK_THAT(rowsAfter(kAllAsText, R"("inputSource": {"type": "druid", "dataSource": "events")").at(0),
             Contains("needs either interval or segments"));
  stored.clear();
  CHECK_THAT(rowsAfter(kAllAsText).at(0), Contains("has no rows in the interval"));
}

TEST_CASE_METHOD(Reindexer, "a reindex in place fails where it would erase or change a column unasked") {
  store(R"("metricsSpec": [{"type": "count", "name": "n"}])", R"({"t": 0, "page": "a"})");
  const std::string absent = R"("dimensionsSpec": {"dimensions": ["page", "nope"]})";
  for (const auto& [schema, problem] : std::initializer_list<std::pair<std::string, const char*>>{
           {absent, "reads [nope], which none"},
           {R"("dimensionsSpec": {"dimensions": ["Page"]})", "no field [Page], but has [page]"},
           {R"("metricsSpec": [{"type": "longSum", "name": "s", "fieldName": "nope"}])", "reads [nope]"},
           {R"("transformSpec": {"filter": {"type": "null", "column": "nope"}})", "reads [nope]"},
           {R"("metricsSpec": [{"type": "count", "name": "n"}])",
            "use a [longSum] with the fieldName [n]"}}) {
    CHECK_THAT(rowsAfter(schema).at(0), Contains(problem));
  }
  CHECK(rowsAfter(absent + R"(, "dataSource": "copy")") == Lines{"__time=0 page=a"});
  CHECK(rowsAfter(absent, std::string(R"("allowMissingColumns": true, )") + kWholeSource) ==
        Lines{"__time=0 page=a"});

  stored.at(0).columns.at(1).second.type = ValueType::LongArray;
  CHECK_THAT(rowsAfter(kAllAsFound).at(0), Contains("[page] holds arrays"));
}

TEST_CASE_METHOD(Reindexer, "rows that a reindex in place moves out of its interval replace none there") {
  store("", R"({"t": "2024-01-01"} {"t": "2024-01-02"} {"t": "2024-01-03"})");
  const auto outcome = reindex(
      R"("transformSpec": {"transforms": [{"name": "__time", "expression": "__time + 86400000"}]})",
      R"("inputSource": {"type": "druid", "dataSource": "events", "interval": "2024-01-01/2024-01-03")");
  CHECK(outcome.segments.size() == 2);
  CHECK(outcome.replaced == Intervals{parseInterval("2024-01-02/2024-01-03")});
}

}  // namespace
}  // namespace henge::test
