#include <fmt/format.h>

#include "base/iso_time.hpp"
#include "query/plan/distribute.hpp"
#include "query/sql/explain/explain.hpp"
#include "tests/query/sql/querying.hpp"

namespace henge::test {
namespace {

/// Each step comes before its inputs.
std::string stepsOf(const Plan& plan) {
  constexpr std::string_view kBeforeName = R"({"step":")";
  const std::string json = sql::jsonOf(plan);
  std::string steps =
      json.substr(kBeforeName.size(), json.find('"', kBeforeName.size()) - kBeforeName.size());
  for (const Plan& input : plan.inputs) {
    steps += " " + stepsOf(input);
  }
  return steps;
}

template <class Step>
const Step* findStep(const Plan& plan) {
  const Step* found = plan.as<Step>();
  for (const Plan& input : plan.inputs) {
    found = found != nullptr ? found : findStep<Step>(input);
  }
  return found;
}

class OptimizedSql {
 protected:
  std::string rows(std::string_view text) { return database_.rows(text); }
  [[nodiscard]] Plan plan(std::string_view text) const { return database_.plan(text).plan; }
  [[nodiscard]] std::string steps(std::string_view text) const { return stepsOf(plan(text)); }

  template <class Step>
  [[nodiscard]] Step first(std::string_view text) const {
    const Plan whole = plan(text);
    REQUIRE(findStep<Step>(whole) != nullptr);
    return *findStep<Step>(whole);
  }

  /// Of each scan, with a dash for none.
  [[nodiscard]] std::string filters(std::string_view text) const {
    const Plan whole = plan(text);
    std::vector<std::string> texts;
    std::ranges::transform(scansOf(whole), std::back_inserter(texts),
                           [](const Scan* scan) { return scan->filter ? sql::textOf(*scan->filter) : "-"; });
    return fmt::to_string(fmt::join(texts, "; "));
  }

 private:
  Database database_ = sampleDatabase();
};

Intervals intervalsIn(const std::vector<std::string>& texts) {
  Intervals intervals;
  for (const std::string& text : texts) {
    const auto slash = text.find('/');
    intervals.push_back({slash == 0 ? kEternity.start : parseTime(text.substr(0, slash)),
                         slash + 1 == text.size() ? kEternity.end : parseTime(text.substr(slash + 1))});
  }
  return intervals;
}

TEST_CASE_METHOD(OptimizedSql, "A condition of the time becomes the scan's intervals") {
  const auto [condition, intervals] = GENERATE(table<std::string, std::vector<std::string>>({
      {"__time >= '2024-01-02'", {"2024-01-02/"}},
      {"TIMESTAMP '2024-01-02' >= __time", {"/2024-01-02T00:00:00.001"}},
      {"__time NOT BETWEEN DATE '2023-01-01' AND DATE '2024-01-01'", {"/2023", "2024-01-01T00:00:00.001/"}},
      {"TIME_IN_INTERVAL(__time, '2024/P1M') OR __time < '2020'", {"/2020", "2024-01/2024-02"}},
      {"CAST(__time AS TIMESTAMP) < CAST(TIME_PARSE('2024-01-02T03:04:05') AS DATE)", {"/2024-01-02"}},
      {"CAST(__time AS DATE) IN (DATE '2024-01-02', DATE '2024-01-03')", {"2024-01-02/2024-01-04"}},
      {"FLOOR(__time TO DAY) > '2024-01-01 05:00:00'", {"2024-01-02/"}},
      {"FLOOR(__time TO DAY) = '2024-01-01 05:00:00'", {}},
      {"FLOOR(__time TO MONTH) <> '2024-02-01'", {"/2024-02", "2024-03/"}},
      {"CEIL(__time TO DAY) <= '2024-01-02'", {"/2024-01-02T00:00:00.001"}},
      {"TIME_FLOOR(__time, 'P1D', NULL, 'Europe/Oslo') = '2024-03-30 23:00:00'",
       {"2024-03-30T23/2024-03-31T22"}},
      {"TIME_SHIFT(TIME_FLOOR(TIME_SHIFT(__time, 'P1D', 1), 'P1W'), 'P1D', -1) = '2024-01-07'",
       {"2024-01-07/2024-01-14"}},
      {"__time + INTERVAL '1' HOUR >= TIMESTAMP '2024-02-01' - INTERVAL '1' MONTH", {"2023-12-31T23/"}},
      {"1 = 0", {}},
  }));
  CAPTURE(condition);
  const auto scan = first<Scan>("SELECT shop FROM sales WHERE " + condition);
  CHECK(scan.intervals == intervalsIn(intervals));
  CHECK_FALSE(scan.filter);
}

TEST_CASE_METHOD(OptimizedSql, "A condition that only bounds the time is still tested") {
  const std::string either =
      "SELECT units FROM sales WHERE __time < '2024-01-01 02:00:00' AND item = 'tea' OR "
      "__time > '2024-01-02' AND item = 'jam'";
  CHECK(first<Scan>(either).intervals == intervalsIn({"/2024-01-01T02", "2024-01-02T00:00:00.001/"}));
  CHECK(rows(either) == "3 | 5");
  CHECK(rows("SELECT COUNT(*) FROM sales WHERE NOT (__time < '2024-01-02' AND item = 'tea')") == "4");
  CHECK(rows("SELECT COUNT(*) FROM sales WHERE __time NOT IN (TIMESTAMP '2024-01-02', NULL)") == "0");
  CHECK(rows("SELECT COUNT(*) FROM sales WHERE TIMESTAMP_TO_MILLIS(__time) <= 9223372036854775807") == "6");
  CHECK(first<Scan>("SELECT 1 FROM sales WHERE __time + INTERVAL '1' MONTH > '2024'").filter);
}

TEST_CASE_METHOD(OptimizedSql, "Tests of a column become the conditions of native filters") {
  const auto [condition, filter] = GENERATE(table<std::string, std::string>({
      {"shop = LOWER('A') AND TRUE", R"(in("shop", 'a'))"},
      {"shop NOT IN ('a', 'b')", R"(not(in("shop", 'a', 'b')))"},
      {"units BETWEEN 1 AND 1 + 2", R"(within(1 <= "units" <= 3))"},
      {"2.5 > price OR shop IS NULL", R"(within("price" < 2.5) || is_null("shop"))"},
      {"(shop <> 'a') IS NOT TRUE", R"(not(is_true(not(in("shop", 'a')))))"},
      {"units > price AND shop LIKE 'a%'", R"(matches_like("shop", 'a%', '') && ("units" > "price"))"},
      {"REGEXP_LIKE(shop, 'a')", R"(has_match("shop", 'a'))"},
      {"ICONTAINS_STRING(shop, 'a')", R"(has_fragments("shop", 0, 'a'))"},
      {"MV_CONTAINS(shop, ARRAY['a', 'b'])", R"(has_element("shop", 'a') && has_element("shop", 'b'))"},
      {"MV_OVERLAP(shop, ARRAY['a', 'b'])", R"(has_element("shop", 'a', 'b'))"},
  }));
  CHECK(filters("SELECT 1 FROM sales WHERE " + condition) == filter);
}

TEST_CASE_METHOD(OptimizedSql,
                 "A filter of a multi-value column picks rows, and one of its groups picks groups") {
  CHECK(rows("SELECT title FROM posts WHERE tags = 'a' AND tags = 'b'") == "one");
  CHECK(rows("SELECT title FROM posts WHERE tags <> 'a'") == "two");
  CHECK(rows("SELECT title FROM posts WHERE tags BETWEEN 'aa' AND 'ab'").empty());
  CHECK(rows("SELECT COUNT(*) FILTER (WHERE tags <> 'a') FROM posts") == "1");
  const std::string groups = "SELECT tags, COUNT(*) FROM posts GROUP BY tags HAVING ";
  CHECK(rows(groups + "tags = 'a'") == "a 1");
  CHECK(filters(groups + "tags = 'a'") == R"(in("tags", 'a'))");
  CHECK(rows(groups + "tags <> 'a'") == "b 2");
  CHECK(rows(groups + "MV_LENGTH(tags) = 1 AND tags IS NOT NULL") == "a 1 | b 2");
}

TEST_CASE("The tests of multi-value text also see the elements of an array") {
  Database database(
      {{"lists", {tableOf("tags:STRING", R"(["2020", ["a", "b"]], ["2021", ["c"]], ["2022", null])")}}});
  CHECK(database.rows("SELECT COUNT(*) FROM lists WHERE MV_OVERLAP(tags, ARRAY['b', 'c'])") == "2");
  CHECK(database.rows("SELECT COUNT(*) FROM (SELECT MV_TO_ARRAY(tags) AS elements FROM lists LIMIT 9) "
                      "WHERE MV_OVERLAP(elements, ARRAY['x', 'b'])") == "1");
}

TEST_CASE_METHOD(OptimizedSql, "A constant that fails does so only for a row that reaches it") {
  CHECK(rows("SELECT SUM(CASE WHEN units > 9 THEN 1 / 0 ELSE 1 END) FROM sales") == "6");
  CHECK(
      rows("SELECT COUNT(*) FROM (SELECT units FROM sales WHERE units - 1 <> 0) WHERE 4 / (units - 1) = 2") ==
      "1");
  CHECK_THROWS_AS(rows("SELECT units + 1 / 0 FROM sales"), Error);
}

TEST_CASE_METHOD(OptimizedSql, "Filters go down through subqueries where that leaves the answer") {
  CHECK(filters("SELECT * FROM (SELECT units * 2 AS u FROM sales ORDER BY 1) WHERE u > 2") ==
        R"(within(2 < ("units" * 2)))");
  CHECK(filters(
            "SELECT * FROM (SELECT units, COUNT(*) AS n FROM sales GROUP BY 1) WHERE units = 2 AND n > 0") ==
        R"(in("units", 2))");
  CHECK(filters("SELECT * FROM (SELECT item FROM sales UNION ALL SELECT city FROM shops) WHERE item = 'a'") ==
        R"(in("item", 'a'); in("city", 'a'))");
  const std::string ranked =
      "SELECT n FROM (SELECT shop, item, ROW_NUMBER() OVER (PARTITION BY shop ORDER BY __time) AS n FROM "
      "sales) "
      "WHERE shop = 'north' AND item = 'tea'";
  CHECK(filters(ranked) == R"(in("shop", 'north'))");
  CHECK(rows(ranked) == "1 | 3");
  CHECK(rows("SELECT * FROM (SELECT units FROM sales ORDER BY units DESC LIMIT 2) WHERE units < 5") == "4");
  CHECK(rows("SELECT COUNT(*) FROM sales HAVING 1 = 0").empty());
  CHECK(rows("SELECT COUNT(*) FROM sales GROUP BY ROLLUP(units) HAVING units IS NULL") == "1 | 6");
}

TEST_CASE_METHOD(OptimizedSql, "A join's conditions go to the sides whose rows it may drop") {
  const auto [join, pushed, count] = GENERATE(table<std::string, std::string, std::string>({
      {", shops b WHERE a.shop = b.shop AND item = 'tea' AND city = 'Oslo'",
       R"(in("item", 'tea'); in("city", 'Oslo'))", "2"},
      {"LEFT JOIN shops b ON a.shop = b.shop AND item = 'tea' AND city = 'Oslo'", R"(-; in("city", 'Oslo'))",
       "6"},
      {"RIGHT JOIN shops b ON a.shop = b.shop AND item = 'tea' AND city = 'Oslo'", R"(in("item", 'tea'); -)",
       "4"},
      {"FULL JOIN shops b ON a.shop = b.shop AND item = 'tea' AND city = 'Oslo'", "-; -", "8"},
      {"LEFT JOIN shops b ON a.shop = b.shop WHERE item = 'tea' AND city IS NULL", R"(in("item", 'tea'); -)",
       "1"},
      {"FULL JOIN shops b ON a.shop = b.shop WHERE city = 'Cork'", R"(-; in("city", 'Cork'))", "1"},
      {"JOIN shops b ON UPPER(b.shop) = UPPER(a.shop) AND units < STRLEN(city)", "-; -", "2"},
  }));
  const std::string text = "SELECT COUNT(*) FROM sales a " + join;
  CAPTURE(text);
  CHECK(filters(text) == pushed);
  CHECK(first<HashJoin>(text).keys.size() == 1);
  CHECK(rows(text) == count);
}

TEST_CASE_METHOD(OptimizedSql, "Tables are joined in an order that gives each join a key") {
  const std::string text =
      "SELECT v, COUNT(*) FROM sales a, lookup.regions, shops b WHERE a.shop = b.shop AND city = k GROUP BY "
      "v";
  CHECK(steps(text) == "sort aggregate hashJoin hashJoin scan project scan project readLookup");
  CHECK(rows(text) == "cold 3 | warm 2");
}

TEST_CASE_METHOD(OptimizedSql, "Aggregations take the shapes of native queries") {
  const std::string daily = "SELECT item, FLOOR(__time TO DAY), SUM(units) FROM sales GROUP BY 1, 2";
  CHECK(first<Aggregate>(daily).granularity.period == parsePeriod("P1D"));
  CHECK(first<Aggregate>(daily).keys.size() == 1);
  CHECK(rows(daily + " HAVING item = 'tea'") ==
        "tea 2024-01-01T00:00:00.000Z 4 | tea 2024-01-02T00:00:00.000Z 6");

  const std::string edges = "SELECT MIN(__time), MAX(__time) FROM sales WHERE item = 'jam'";
  CHECK(first<Scan>(edges).edgesOnly);
  CHECK(rows(edges) == "2024-01-01T03:00:00.000Z 2024-01-02T01:00:00.000Z");
  CHECK_FALSE(first<Scan>("SELECT MAX(__time), COUNT(*) FROM sales").edgesOnly);
  CHECK_FALSE(first<Scan>("SELECT MAX(__time) FILTER (WHERE item = 'jam') FROM sales").edgesOnly);

  CHECK(steps("SELECT SUM(u) FROM (SELECT units + 1 AS u FROM sales ORDER BY 1)") ==
        "fillBuckets aggregate scan");
  const std::string united =
      "SELECT shop, COUNT(DISTINCT item) FROM (SELECT shop, item FROM sales UNION ALL SELECT shop, city FROM "
      "shops) "
      "GROUP BY shop";
  CHECK(steps(united) == "sort aggregate unionAll aggregate scan aggregate scan");
  CHECK(rows(united) == "null 1 | north 3 | south 3 | west 1");
}

TEST_CASE_METHOD(OptimizedSql, "Limits reach sorts and scans") {
  const std::string latest =
      "SELECT units * 2 FROM sales WHERE item = 'tea' ORDER BY __time DESC LIMIT 2 OFFSET 1";
  CHECK(first<Scan>(latest).order == RowOrder::NewestFirst);
  CHECK(first<Scan>(latest).rowsWanted == 3);
  CHECK(rows(latest) == "4 | 2");
  const std::string dearest = "SELECT UPPER(item), -price FROM sales WHERE price > 0 ORDER BY 2 LIMIT 1";
  CHECK(first<Sort>(dearest).limit == 1);
  CHECK(rows(dearest) == "JAM -4.0");
  CHECK(first<Scan>("SELECT item FROM sales UNION ALL SELECT city FROM shops LIMIT 7").rowsWanted == 7);
  CHECK_FALSE(first<Scan>("SELECT item FROM sales JOIN shops USING (shop) LIMIT 1").rowsWanted);
  CHECK(rows("SELECT STRING_AGG(item, ',') FROM (SELECT item FROM sales ORDER BY __time DESC LIMIT 4)") ==
        "tea,tea,jam,jam");
}

TEST_CASE_METHOD(OptimizedSql, "Each server sends no more rows than the limit needs") {
  const std::array<std::size_t, 1> servers{2};
  const auto fragmentOf = [&](std::string_view text) {
    return distribute(plan(text), servers).fragments.at(0);
  };
  const std::string joined = "SELECT v FROM shops JOIN lookup.regions ON city = k LIMIT 1 OFFSET 1";
  CHECK(fragmentOf(joined).as<Limit>()->count == 2);
  CHECK(rows(joined) == "warm");
  CHECK(stepsOf(fragmentOf("SELECT item FROM sales ORDER BY __time DESC LIMIT 2")) == "limit scan");
}

TEST_CASE_METHOD(OptimizedSql, "Long lists of values and times are planned and run") {
  std::string values = "0";
  std::string times = "FALSE";
  for (int at = 4; at < 100'000; ++at) {
    values += fmt::format(",{}", at);
    times +=
        at % 100 == 10 ? fmt::format(" OR __time = MILLIS_TO_TIMESTAMP({})", 1704070800000 + at - 10) : "";
  }
  CHECK(first<Scan>("SELECT 1 FROM sales WHERE units IN (" + values + ")").filter->arguments.size() ==
        99'998);
  CHECK(rows("SELECT units FROM sales WHERE " + times) == "3");
}

TEST_CASE_METHOD(OptimizedSql, "EXPLAIN gives the plan, its outputs and its datasources") {
  const auto explanation = first<Values>(
      "EXPLAIN PLAN FOR SELECT shop AS s FROM sales WHERE __time >= '2024' AND __time < '2025' AND units * 2 "
      "> price "
      "LIMIT 3");
  const auto cell = [&](std::string_view name) {
    const auto column = explanation.table.find(name);
    return std::string((*column->dictionary())[column->readAll().ids[0]]);
  };
  CHECK(cell("PLAN") ==
        R"([{"query":{"step":"limit","count":3,"input":{"step":"scan","datasources":["sales"],)"
        R"("intervals":["2024-01-01T00:00:00.000Z/2025-01-01T00:00:00.000Z"],)"
        R"("filter":"(\"units\" * 2) > \"price\"","columns":["shop"],"rowsWanted":3}},)"
        R"("signature":[{"name":"shop","type":"STRING"}],)"
        R"("columnMappings":[{"queryColumn":"shop","outputColumn":"s"}]}])");
  CHECK(cell("RESOURCES") == R"([{"name":"sales","type":"DATASOURCE"}])");
  CHECK(cell("ATTRIBUTES") == R"({"statementType":"SELECT"})");
}

}  // namespace
}  // namespace henge::test
