#include "base/iso_time.hpp"
#include "query/expression/lookup_table.hpp"
#include "tests/ingest/sql/sql_loading.hpp"
#include "tests/support/temporary_folder.hpp"

namespace henge::test {
namespace {

using Catch::Contains;
using Catch::StartsWith;

std::string visits() {
  return externalJson(R"({"__time": 1000, "page": "b", "user": "x", "n": 1, "tags": ["q", "p"]}
                         {"__time": 2000, "page": "b", "user": "y", "n": 2, "tags": ["q", "p"]}
                         {"__time": 3000, "page": "a", "user": "x", "n": 4, "tags": "p"}
                         {"__time": 86400000, "page": "a", "user": "x"})",
                      "__time BIGINT, page VARCHAR, user VARCHAR, n BIGINT, tags VARCHAR");
}

Lines loadAll(SqlLoader& loader, std::string_view query, std::string_view settings = "") {
  return loader.sql(
      fmt::format("{} INSERT INTO t{} {} PARTITIONED BY ALL", settings, loader.versions, query));
}

void loadVisits(SqlLoader& loader) {
  REQUIRE(
      loader.sql(fmt::format("INSERT INTO visits SELECT * FROM {} PARTITIONED BY DAY", visits())).size() ==
      4);
}

Lines functionsOf(const RollupSpec& rollup) {
  Lines functions;
  std::ranges::transform(rollup.metrics, std::back_inserter(functions), &AggregatorSpec::function);
  return functions;
}

}  // namespace

TEST_CASE("External values are converted by the signature, and bad ones are counted with their lines") {
  SqlLoader loader;
  const auto query = "SELECT l, d, s FROM " + externalJson(R"({"l": "12", "d": 1, "s": 5, "unread": "x"}
    {"l": "many", "s": "b"}
    {"l": 3, "d": "2.5", "s": null}
    {"l": )",
                                                           "l BIGINT, d DOUBLE, s VARCHAR, unread BIGINT");
  CHECK(loadAll(loader, query, "SET maxParseExceptions = -1;") ==
        Lines{"__time=0 s=b", "__time=0 l=3 d=2.5", "__time=0 l=12 d=1.0 s=5"});
  const auto report = loader.outcome.rows;
  CHECK(std::tuple(report.processed, report.processedWithError, report.unparseable) ==
        std::tuple(2U, 1U, 1U));
  CHECK_THAT(report.samples.at(0).place, Contains("line 2"));
  CHECK(report.samples.at(0).problem == "Field [l] holds [many], which is no LONG");

  CHECK_THAT(loadAll(loader, query).at(0), StartsWith("CannotParseExternalData") && Contains("line 2"));
  CHECK_THAT(loadAll(loader, query, "SET maxParseExceptions = 1;").at(0), StartsWith("TooManyWarnings"));
  CHECK(loadAll(loader, fmt::format("WITH e AS ({}) SELECT l FROM e UNION ALL SELECT l FROM e", query),
                "SET maxParseExceptions = 2;")
            .size() == 6);
}

TEST_CASE("An input that does not fit its declaration fails however many bad rows are allowed") {
  SqlLoader loader;
  const auto load = [&](std::string_view lines) {
    return loadAll(loader, "SELECT * FROM " + externalJson(lines, "page VARCHAR, n BIGINT"),
                   "SET maxParseExceptions = -1;");
  };
  CHECK_THAT(load(R"({"title": 1})").at(0), Contains("none of the declared columns") && Contains("[title]"));
  CHECK_THAT(load(R"({"n": 1, "Page ": 1})").at(0), Contains("no field [page], but has [Page ]"));
  CHECK_THAT(load("{\"n\": }\n{\"n\": }").at(0), Contains("None of 2 rows could be parsed"));
  CHECK(load(R"({"n": 1, "title": 1})") == Lines{"__time=0 n=1"});
  CHECK(load("").empty());
}

TEST_CASE("The shorthands and named arguments read what EXTERN does, also from parameters") {
  SqlLoader loader;
  for (const auto* table :
       {R"(inline(data => ARRAY['{"a": 1}', '{"a": 2}'], format => 'json')) (a BIGINT)",
        "inline(format => 'JSON', data => ?)) EXTEND (a INTEGER",
        R"(EXTERN(inputFormat => '{"type":"json"}', signature => '[{"name":"a","type":"LONG"}]',
                  inputSource => '{"type":"inline","data":"{\"a\":1}\n{\"a\":2}"}'))"}) {
    CHECK(loader.sql(fmt::format("INSERT INTO t SELECT e.a FROM TABLE({}) e PARTITIONED BY ALL", table),
                     R"([{"type": "ARRAY", "value": ["{\"a\": 1}", "{\"a\": 2}"]}])") ==
          Lines{"__time=0 a=1", "__time=0 a=2"});
  }
  CHECK(loader.sql("INSERT INTO t SELECT CAST(? AS TIMESTAMP) AS __time PARTITIONED BY ?",
                   R"([{"type": "DATE", "value": 2}, {"type": "VARCHAR", "value": "P1D"}])") ==
        Lines{"__time=172800000"});
}

TEST_CASE("A time that would be misread fails the task") {
  SqlLoader loader;
  const auto load = [&](std::string_view time, std::string_view text) {
    return loadAll(loader, fmt::format("SELECT {} AS __time FROM {}", time,
                                       externalJson(fmt::format(R"({{"t": "{}"}})", text), "t VARCHAR")))
        .at(0);
  };
  CHECK(load("TIME_PARSE(t, 'dd/MM/yyyy')", "02/01/1970") == "__time=86400000");
  CHECK(load("TIME_PARSE(t)", "1970-01-02") == "__time=86400000");
  CHECK_THAT(load("TIME_PARSE(t, 'dd/MM/yyyy')", "01/02/24"),
             Contains("[01/02/24] does not fit [dd/MM/yyyy]"));
  CHECK_THAT(load("TIME_PARSE(t)", "01-02-24"), Contains("[01-02-24] does not fit [ISO 8601]"));
  CHECK_THAT(load("CAST(t AS TIMESTAMP)", "01-02-24"), Contains("[01-02-24] does not fit"));
  CHECK_THAT(load("TIME_PARSE(t, 'yyyy-mm-dd')", "2024-03-05"), Contains("write MM"));
}

TEST_CASE("An external __time holds milliseconds or ISO times") {
  SqlLoader loader;
  CHECK(loadAll(loader,
                "SELECT * FROM " + externalJson(R"({"__time": "-5"} {"__time": "1970-01-01T00:00:01.000Z"})",
                                                "__time BIGINT")) == Lines{"__time=-5", "__time=1000"});
}

TEST_CASE("A row that has no place fails the task") {
  SqlLoader loader;
  const auto replace = [&](std::string_view query) {
    return loader.sql(fmt::format(
        "REPLACE INTO t OVERWRITE WHERE __time < TIMESTAMP '1970-01-02' {} PARTITIONED BY DAY", query));
  };
  CHECK_THAT(replace("SELECT * FROM " + visits()).at(0),
             StartsWith("InsertTimeOutOfBounds") && Contains("1970-01-02"));
  CHECK_THAT(replace("SELECT TIME_PARSE(page) AS __time FROM " + visits()).at(0),
             StartsWith("InsertTimeNull"));
  CHECK_THAT(loadAll(loader, "SELECT MILLIS_TO_TIMESTAMP(1700000000000000) AS __time").at(0),
             Contains("check its unit"));
  CHECK_THAT(loadAll(loader, "SELECT STRLEN(tags) AS size FROM " + visits()).at(0),
             StartsWith("ColumnTypeNotSupported"));
  CHECK_THAT(loader
                 .sql(fmt::format("SET maxTimeChunks = 1; INSERT INTO t SELECT * FROM {} PARTITIONED BY DAY",
                                  visits()))
                 .at(0),
             Contains("maxTimeChunks"));

  const auto nothing = "SELECT * FROM " + visits() + " WHERE n > 9";
  CHECK(replace(nothing).empty());
  CHECK(loader.outcome.replaced == Intervals{{kEternity.start, parseTime("1970-01-02")}});
  CHECK_THAT(loadAll(loader, nothing, "SET failOnEmptyInsert = TRUE;").at(0),
             StartsWith("InsertCannotBeEmpty"));
}

TEST_CASE("A load joins datasources, files and lookups, and reads only what is visible") {
  SqlLoader loader;
  loadVisits(loader);
  loader.published.at(0).hidden = {{fromMillis(2000), fromMillis(3000)}};
  loader.lookups["names"].table = LookupTable::encode({{"x", "Xena"}});
  const auto titles = externalJson(R"({"page": "a", "title": "Home"})", "page VARCHAR, title VARCHAR");
  CHECK(loadAll(loader,
                fmt::format(R"(SELECT v.__time, title, total, LOOKUP(user, 'names') AS name FROM visits v
      LEFT JOIN {} e ON v.page = e.page
      JOIN (SELECT page, SUM(n) AS total FROM visits GROUP BY 1) s ON s.page = v.page)",
                            titles)) == Lines{"__time=1000 total=1 name=Xena",
                                              "__time=3000 title=Home total=4 name=Xena",
                                              "__time=86400000 title=Home total=4 name=Xena"});
  CHECK(loadAll(loader,
                "SELECT tag, COUNT(*) AS c FROM visits, UNNEST(MV_TO_ARRAY(tags)) AS u(tag) GROUP BY 1") ==
        Lines{"__time=0 c=1", "__time=0 tag=p c=2", "__time=0 tag=q c=1"});
  loader.lookups.clear();
  CHECK(loadAll(loader, "SELECT * FROM lookup.names") ==
        Lines{"There is no lookup [names], which the spec names"});
}

TEST_CASE("A task reads the columns that its inputs have when it runs") {
  SqlLoader loader;
  loader.sql("INSERT INTO s SELECT 1 AS a PARTITIONED BY ALL");
  const auto spec = loader.specOf("INSERT INTO t SELECT * FROM s PARTITIONED BY ALL");
  loader.sql("INSERT INTO s SELECT 2.5 AS a, 'new' AS b PARTITIONED BY ALL");
  CHECK(loader.read(runTask({spec, {fromMillis(9)}, loader.published}, loader.context()).segments) ==
        Lines{"__time=0 a=1.0", "__time=0 a=2.5 b=new"});
}

TEST_CASE("Lists are stored as sorted multi-value strings, or as arrays") {
  SqlLoader loader;
  const auto lists = externalJson(R"({"id": 1, "s": ["b", "a"], "n": [1, null]}
    {"id": 2, "s": [], "n": [null]}
    {"id": 3, "s": "c", "n": null})",
                                  "id BIGINT, s VARCHAR ARRAY, n BIGINT ARRAY");
  CHECK(loadAll(loader, "SELECT id, ARRAY_TO_MV(s) AS s FROM " + lists) ==
        Lines{"__time=0 id=1 s=a|b", "__time=0 id=2", "__time=0 id=3 s=c"});
  CHECK(loadAll(loader, "SELECT id, s FROM " + lists, "SET arrayIngestMode = 'mvd';").at(0) ==
        "__time=0 id=1 s=b|a");
  loader.sql(fmt::format("INSERT INTO arrays SELECT * FROM {} PARTITIONED BY ALL", lists));
  CHECK(loadAll(loader, "SELECT id, ARRAY_TO_STRING(s, '+') || '.' AS s, ARRAY_LENGTH(n) AS n FROM arrays") ==
        Lines{"__time=0 id=1 s=b+a. n=2", "__time=0 id=2 s=. n=1", "__time=0 id=3 s=c."});
}

TEST_CASE("Rows are stored as rolled up only if combining them further is right") {
  SqlLoader loader;
  loadVisits(loader);
  const auto rollupOf = [&](std::string_view query,
                            std::string_view settings = "SET finalizeAggregations = FALSE;") {
    CAPTURE(loadAll(loader, query, settings));
    REQUIRE_FALSE(loader.outcome.error);
    return loader.outcome.segments.at(0).rollup;
  };
  const auto* sums =
      "SELECT FLOOR(__time TO HOUR) AS __time, page, UPPER(page) AS u, COUNT(*) AS c, MAX(n) AS m "
      "FROM visits GROUP BY 1, 2 HAVING COUNT(*) > 0";
  const auto rollup = rollupOf(sums);
  CHECK(rollup.enabled);
  CHECK(rollup.granularity == Granularity::every(1h));
  CHECK(functionsOf(rollup) == Lines{"longSum", "longMax"});
  CHECK_FALSE(rollupOf(sums, "").enabled);
  CHECK(
      rollupOf(
          "SELECT ARRAY_TO_MV(MV_TO_ARRAY(tags)) AS tags, SUM(n) AS n FROM visits GROUP BY MV_TO_ARRAY(tags)")
          .enabled);
  CHECK(loader.read(loader.outcome.segments) ==
        Lines{"__time=0", "__time=0 tags=p n=4", "__time=0 tags=p|q n=3"});

  for (const auto& [query, rows] : std::vector<std::pair<std::string, std::uint64_t>>{
           {"SELECT page FROM visits", 4},
           {"SELECT page, AVG(n) AS a, COUNT(*) AS c FROM visits GROUP BY 1", 2},
           {"SELECT page, SUM(n) + 1 AS a FROM visits GROUP BY 1", 2},
           {"SELECT page, COUNT(*) AS c FROM visits GROUP BY page, user", 3},
           {"SELECT STRLEN(page) AS size, COUNT(*) AS c FROM visits GROUP BY page", 2},
           {"SELECT page, COUNT(*) AS c FROM visits GROUP BY ROLLUP (page)", 3},
           {"SELECT page, RANK() OVER (ORDER BY page) AS r FROM visits GROUP BY 1", 2}}) {
    CAPTURE(query);
    CHECK_FALSE(rollupOf(query).enabled);
    CHECK(loader.outcome.segments.at(0).rows == rows);
  }
}

TEST_CASE("Unfinished aggregates are stored as states, which can be copied and aggregated again") {
  SqlLoader loader;
  loadVisits(loader);
  const std::string counts =
      "COUNT(DISTINCT {0}) AS e, APPROX_COUNT_DISTINCT({1}) AS u, APPROX_COUNT_DISTINCT_DS_HLL({2}, 14) AS "
      "h, "
      "APPROX_COUNT_DISTINCT_DS_THETA({3}) AS t, LATEST({4}) AS l";
  loader.sql(fmt::format(
      "SET finalizeAggregations = FALSE; INSERT INTO states SELECT FLOOR(__time TO DAY) AS __time, page, {}, "
      "DS_QUANTILES_SKETCH(n) AS q FROM visits GROUP BY 1, 2 PARTITIONED BY DAY",
      fmt::format(fmt::runtime(counts), "user", "user", "user", "user", "page")));
  const Lines functions{"exactDistinct", "hyperUnique", "HLLSketchMerge",
                        "thetaSketch",   "stringLast",  "quantilesDoublesSketch"};
  CHECK(loader.outcome.segments.at(0).rollup.enabled);
  CHECK(functionsOf(loader.outcome.segments.at(0).rollup) == functions);

  loader.sql("INSERT INTO copy SELECT * FROM states PARTITIONED BY ALL");
  const auto copied = loader.outcome.segments.at(0).rollup;
  CHECK_FALSE(copied.enabled);
  // To SQL an exact distinct count is a column of its values.
  CHECK(functionsOf(copied) == Lines(functions.begin() + 1, functions.end()));
  CHECK(copied.findMetric("h")->options.at("lgK") == Value(14));
  CHECK(loadAll(loader, fmt::format("SELECT {}, APPROX_QUANTILE_DS(q, 0.5) AS q FROM copy",
                                    fmt::format(fmt::runtime(counts), "e", "u", "h", "t", "l"))) ==
        Lines{"__time=0 e=2 u=2 h=2 t=2 l=a q=2.0"});
}

TEST_CASE("CLUSTERED BY cuts a time chunk into ranges of the columns that it names") {
  SqlLoader loader;
  loadVisits(loader);
  for (const auto& [keys, dimensions] :
       std::vector<std::pair<std::string, Lines>>{{"name, 1", {"name", "n"}},
                                                  {"UPPER(page)", {"name"}},
                                                  {"name, n + 1, n", {"name"}},
                                                  {"user", {}}}) {
    CAPTURE(
        keys,
        loader.sql(
            "SET rowsPerSegment = 2; REPLACE INTO t OVERWRITE ALL SELECT n, UPPER(page) AS name FROM visits "
            "PARTITIONED BY ALL CLUSTERED BY " +
            keys));
    REQUIRE(loader.outcome.segments.size() == 2);
    CHECK(loader.outcome.segments[0].partition.dimensions == dimensions);
  }
  CHECK(loader.sql(
            "INSERT INTO t SELECT n, page FROM visits LIMIT 3 PARTITIONED BY ALL CLUSTERED BY page, n") ==
        Lines{"__time=0 page=a", "__time=0 page=a n=4", "__time=0 page=b n=1"});
}

TEST_CASE("A file that is larger than memory is grouped and loaded") {
  constexpr std::int64_t kEvents = 120'000;
  const TemporaryFolder folder;
  std::string events;
  for (std::int64_t at = 0; at < kEvents; ++at) {
    events += fmt::format(R"({{"t": {0}, "key": "{0:0>200}"}})"
                          "\n",
                          at * 7919 % (kEvents / 2));
  }
  SqlLoader loader(24 * kMiB);
  REQUIRE(events.size() > loader.memory.limitBytes());
  loader.sql(
      fmt::format("INSERT INTO big SELECT MILLIS_TO_TIMESTAMP(t * 1000) AS __time, key, COUNT(*) AS c FROM "
                  "TABLE(localfiles(files => ARRAY['{}'], format => 'json')) (t BIGINT, key VARCHAR) "
                  "GROUP BY 1, 2 PARTITIONED BY HOUR",
                  writeFile(folder.path() / "events.json", events).string()));
  CHECK(loader.outcome.error.value_or("").empty());
  CHECK(loadAll(loader, "SELECT c, COUNT(*) AS keys FROM big GROUP BY 1") ==
        Lines{"__time=0 c=2 keys=60000"});
}

}  // namespace henge::test
