#include "base/iso_time.hpp"
#include "tests/ingest/sql/sql_loading.hpp"

namespace henge::test {
namespace {

using Catch::Contains;

constexpr std::string_view kOneRow = "SELECT TIMESTAMP '2024-05-15 10:37:20' AS __time, 'a' AS page";

std::string errorOf(const SqlLoader& loader, const std::string& text) {
  const auto described = attempt([&] { return loader.describe(text); });
  return described.ok() ? "no error" : described.error().what();
}

Intervals intervalsOf(std::initializer_list<std::string_view> texts) {
  Intervals intervals;
  std::ranges::transform(texts, std::back_inserter(intervals), parseInterval);
  return intervals;
}

}  // namespace

TEST_CASE("PARTITIONED BY is read in each of its spellings") {
  SqlLoader loader;
  for (const auto& [spelling, chunk] : std::vector<std::pair<std::string, std::string>>{
           {"HOUR", "2024-05-15T10/PT1H"},
           {"day", "2024-05-15/P1D"},
           {"MONTH;", "2024-05/P1M"},
           {"'YEAR'", "2024/P1Y"},
           {"FIFTEEN_MINUTE", "2024-05-15T10:30/PT15M"},
           {"'PT6H'", "2024-05-15T06/PT6H"},
           {"'P1W'", "2024-05-13/P7D"},
           {"TIME_FLOOR(\"__time\", 'PT5M')", "2024-05-15T10:35/PT5M"},
           {"FLOOR(__time TO QUARTER)", "2024-04/P3M"}}) {
    CAPTURE(spelling, loader.sql(fmt::format("SET sqlTimeZone = 'UTC'; INSERT INTO t {} PARTITIONED BY {}",
                                             kOneRow, spelling)));
    CHECK(loader.outcome.segments.at(0).interval == parseInterval(chunk));
  }
  for (const auto* spelling : {"ALL", "ALL TIME", "'ALL TIME'"}) {
    CHECK(loader.sql(fmt::format("INSERT INTO t (SELECT 1 AS n) PARTITIONED BY {}", spelling)) ==
          Lines{"__time=0 n=1"});
    CHECK(loader.outcome.segments.at(0).interval == kEternity);
  }
}

TEST_CASE("OVERWRITE WHERE gives the time that a task replaces") {
  const SqlLoader loader;
  const auto scopeOf = [&](std::string_view overwrite, std::string_view zone = "UTC") {
    const auto task = loader.describe(
        fmt::format("SET sqlTimeZone = '{}'; REPLACE INTO druid.t OVERWRITE {} {} PARTITIONED BY HOUR", zone,
                    overwrite, kOneRow));
    CHECK(task.effect == TaskEffect::Replace);
    CHECK(task.datasource == "t");
    return task.scope.value();
  };
  const auto* day =
      "WHERE __time >= TIMESTAMP '2024-01-01 00:00:00' AND __time < TIMESTAMP '2024-01-02 00:00:00'";
  CHECK(scopeOf("ALL") == Intervals{kEternity});
  CHECK(scopeOf(day) == intervalsOf({"2024-01-01/P1D"}));
  CHECK(scopeOf(day, "Asia/Tokyo") == intervalsOf({"2023-12-31T15/P1D"}));
  CHECK(scopeOf(fmt::format(
            "{} OR __time BETWEEN TIMESTAMP '2024-03-01' AND TIMESTAMP '2024-03-01 00:59:59.999'", day)) ==
        intervalsOf({"2024-01-01/P1D", "2024-03-01/PT1H"}));
  CHECK(scopeOf("WHERE NOT __time < TIMESTAMP '2024-01-01'") ==
        Intervals{{parseTime("2024"), kEternity.end}});
}

TEST_CASE("A SQL task reads only the time and the lookups that its plan does") {
  SqlLoader loader;
  loader.sql(fmt::format("INSERT INTO source {} PARTITIONED BY DAY", kOneRow));
  const auto task = loader.describe(
      "INSERT INTO t SELECT __time, LOOKUP(page, 'names') AS name FROM source "
      "WHERE TIME_IN_INTERVAL(__time, '2024-05-01/P1M') AND page IN "
      "(SELECT page FROM source WHERE __time >= TIMESTAMP '1970-01-01' AND __time < CURRENT_TIMESTAMP) "
      "PARTITIONED BY DAY");
  CHECK(task.effect == TaskEffect::Append);
  REQUIRE(task.reads.size() == 1);
  CHECK(task.reads[0].datasource == "source");
  CHECK(task.reads[0].intervals == intervalsOf({"1970/PT1S", "2024-05/P1M"}));
  CHECK(task.lookups == std::set<std::string>{"names"});
}

TEST_CASE("A statement that cannot be loaded is refused before it runs") {
  SqlLoader loader;
  loader.sql(fmt::format("INSERT INTO s {}, 2 AS n PARTITIONED BY DAY", kOneRow));
  const auto from = [](std::string_view table) {
    return fmt::format("INSERT INTO t SELECT * FROM {} PARTITIONED BY ALL", table);
  };
  const auto replacing = [](std::string_view where) {
    return fmt::format("REPLACE INTO t OVERWRITE WHERE {} SELECT * FROM s PARTITIONED BY DAY", where);
  };
  const auto setting = [&](std::string_view assignment) {
    return fmt::format("SET {}; {}", assignment, from("s"));
  };
  for (const auto& [text, problem] : std::vector<std::pair<std::string, std::string>>{
           {"SELECT 1", "post a SELECT to /druid/v2/sql"},
           {"INSERT INTO t SELECT * FROM s", "PARTITIONED BY, which INSERT needs"},
           {"INSERT INTO t SELECT * FROM s CLUSTERED BY n", "PARTITIONED BY, which INSERT needs"},
           {"REPLACE INTO t SELECT * FROM s PARTITIONED BY DAY", "OVERWRITE ALL"},
           {"INSERT INTO t (a, b) SELECT 1, 2 PARTITIONED BY ALL", "no list of columns"},
           {"INSERT INTO EXTERN(local(exportPath => 'a')) AS CSV SELECT 1", "An export INTO EXTERN is not"},
           {"INSERT INTO lookup.t SELECT 1 AS a PARTITIONED BY ALL", "only into a datasource"},
           {"INSERT INTO \"a/b\" SELECT 1 AS a PARTITIONED BY ALL", "no slash"},
           {"INSERT INTO t\nSELECT __time,\n  n + 1 FROM s PARTITIONED BY DAY",
            "name after this one (line [3], column ["},
           {"INSERT INTO t SELECT n, page AS n FROM s PARTITIONED BY ALL", "Duplicate field in SELECT: [n]"},
           {"INSERT INTO t SELECT n AS __time FROM s PARTITIONED BY DAY", "BIGINT, but must be a TIMESTAMP"},
           {"INSERT INTO t SELECT n FROM s PARTITIONED BY DAY", "no column named __time"},
           {"INSERT INTO t SELECT * FROM s ORDER BY n PARTITIONED BY DAY", "use CLUSTERED BY"},
           {"INSERT INTO t (SELECT * FROM s LIMIT 1) PARTITIONED BY DAY", "LIMIT unless"},
           {"INSERT INTO t SELECT * FROM s LIMIT 1 OFFSET 1 PARTITIONED BY ALL", "OFFSET"},
           {"INSERT INTO t SELECT * FROM s PARTITIONED BY 'PT2H'", "PARTITIONED BY takes"},
           {"INSERT INTO t SELECT * FROM s PARTITIONED BY FLOOR(n TO DAY)", "PARTITIONED BY takes"},
           {"INSERT INTO t SELECT * FROM s PARTITIONED BY DAY CLUSTERED BY n DESC", "descending"},
           {"INSERT INTO t SELECT * FROM s PARTITIONED BY DAY CLUSTERED BY 4", "Ordinal 4"},
           {"INSERT INTO t SELECT * FROM s PARTITIONED BY DAY CLUSTERED BY pag", "Column 'pag' not found"},
           {"INSERT INTO t SELECT * FROM s PARTITIONED BY DAY CLUSTERED BY n, __time", "__time only first"},
           {"INSERT INTO s SELECT ARRAY['a'] AS page PARTITIONED BY ALL", "ARRAY_TO_MV"},
           {"SET arrayIngestMode = 'mvd'; INSERT INTO t SELECT ARRAY[1] AS a PARTITIONED BY ALL",
            "array of numbers"},
           {replacing("__time >= TIMESTAMP '2024-01-01 05:00:00'"),
            "[2024-01-01T05:00:00.000Z], which is not aligned"},
           {replacing("__time <= TIMESTAMP '2024-01-01'"), "not aligned"},
           {replacing("__time > TIMESTAMP '2025-01-01' AND __time < TIMESTAMP '2024-01-01'"), "at no time"},
           {replacing("EXTRACT(HOUR FROM __time) = 1"), "only compare __time"},
           {replacing("page = 'a'"), "Column 'page' not found"},
           {setting("sqlOuterLimit = 5"), "sqlOuterLimit"},
           {setting("removeNullBytes = TRUE"), "removeNullBytes"},
           {setting("forceSegmentSortByTime = FALSE"), "sorted by time"},
           {setting("segmentSortOrder = 'page'"), "must start with __time"},
           {setting("segmentSortOrder = '__time, pag'"), "no column [pag]"},
           {setting("finalizeaggregations = FALSE"), "must be written [finalizeAggregations]"},
           {from("sys.tasks"), "cannot read the tables of sys"},
           {from(R"(TABLE(EXTERN('{"type":"inline","data":""}', '{"type":"json"}')))"), "needs 1 to"},
           {from("TABLE(EXTERN('{}', '{}', '[')) "), "signature is not JSON"},
           {from(R"(TABLE(EXTERN('{}', '{}', '[{"name":"a","type":"long"}]')) (a BIGINT))"), "not both"},
           {from(R"(TABLE(EXTERN('{"type":"druid"}', '{}')) (a BIGINT))"), "name the datasource after FROM"},
           {from("TABLE(inline(data => ARRAY['a'], format => 'xml')) (a BIGINT)"), "input format"},
           {from("TABLE(inline(data => ARRAY['a'], format => 'json', nope => 1)) (a BIGINT)"),
            "no argument [nope]"},
           {from(externalJson("{}", "a BIGINT, a DOUBLE")), "declared twice"},
           {from(externalJson("{}", "a TIMESTAMP")), "TIME_PARSE"},
           {from(externalJson("{}", "__time VARCHAR")), "BIGINT of milliseconds"},
           {from(externalJson("{}", "a TYPE('COMPLEX<json>')")), "flattenSpec"}}) {
    CAPTURE(text);
    CHECK_THAT(errorOf(loader, text), Contains(problem));
  }
}

TEST_CASE("No error and no shown task has a secret of a table function") {
  const SqlLoader loader;
  const auto from = [](std::string_view call) {
    return fmt::format(
        "INSERT INTO t SELECT 'shown' AS b, ? AS c FROM TABLE({}) (a VARCHAR) PARTITIONED BY ALL", call);
  };
  for (const auto* call :
       {R"(EXTERN('{}' '{"password":"hunter2"}'))", R"(EXTERN("hunter2", '{}'))",
        R"(EXTERN('{"password":"hunter2"', '{}'))", "http(password 'hunter2')",
        "http(password => 'it'hunter2')", "http('hunter2')", "s3(secret => 'hunter2', format => 'json')"}) {
    const auto error = attempt(
        [&] { return describeTask(loader.specOf(from(call), R"([{"type": "BIGINT", "value": 1}])"), 1); });
    REQUIRE_FALSE(error.ok());
    CHECK_THAT(error.error().what(), !Contains("hunter2"));
  }
  for (const auto* call :
       {R"(EXTERN('{"password":"hunter2"}', ?, 'json'))", "EXTERN(inputFormat => 'json', inputSource => ?)",
        "http(uris => ARRAY['http://a:hunter2@b', ?], format => 'json', password => 'hunter2')"}) {
    const auto isFormat = std::string_view(call).starts_with("EXTERN('");
    const auto shown = sqlSpecWithoutSecrets(loader.specOf(
        from(call),
        fmt::format(R"([{{"type": "VARCHAR", "value": "kept"}}, {{"type": "VARCHAR", "value": "{}"}}])",
                    isFormat ? "format" : "hunter2")));
    CHECK_THAT(shown, !Contains("hunter2") && Contains("'shown'") && Contains("kept") && Contains("'json'"));
  }
}

}  // namespace henge::test
