#include "tests/query/sql/functions/examples.hpp"

namespace henge::test {
namespace {

TEST_CASE("SQL's general aggregates") {
  auto db = sampleDatabase();
  checkValues(
      db, "FROM sales",
      {
          {"COUNT(*), COUNT(1), COUNT(NULL), COUNT(units), COUNT(units, shop)", "6 6 0 5 4"},
          {"SUM(units), SUM(price), AVG(units), AVG(price), SUM(units) / COUNT(*), SUM(1)",
           "15 14.0 3.0 2.8 2 6"},
          {"COUNT(units) FILTER (WHERE item = 'jam'), AVG(units) FILTER (WHERE item = 'tea')", "1 2.5"},
          {"MIN(units), MAX(price), MIN(shop), MAX(shop), MAX(units > 4)", "1 4.0 north south true"},
          {"MAX(__time), MIN(CAST(price / 3 AS FLOAT)) = 2 / 3.0", "2024-01-02T03:00:00.000Z true"},
          {"BIT_AND(units + 8), BIT_OR(units), BIT_XOR(units)", "8 7 1"},
          {"ROUND(VAR_POP(units), 9), ROUND(VAR_SAMP(units), 9), ROUND(VARIANCE(units + 1e9), 5)",
           "2.0 2.5 2.5"},
          {"ROUND(STDDEV_POP(units), 4), ROUND(STDDEV_SAMP(units), 4), STDDEV(units) FILTER (WHERE units = "
           "1)",
           "1.4142 1.5811 0.0"},
      });
  checkValues(
      db, "FROM sales WHERE units > 9",
      {
          {"COUNT(*), COUNT(DISTINCT shop), APPROX_COUNT_DISTINCT(shop), APPROX_QUANTILE_DS(units, 0.5)",
           "0 0 0 NaN"},
          {"SUM(units), AVG(units), MIN(shop), BIT_AND(units), STDDEV(units)", "null null null null null"},
          {"SUM(DISTINCT units), ARRAY_AGG(units), STRING_AGG(shop, ''), LATEST(shop)",
           "null null null null"},
      });
  checkValues(db, "FROM sales GROUP BY shop ORDER BY shop",
              {{"MIN(item), BIT_OR(units), VAR_POP(units)", "tea 2 0.0 | jam 7 0.25 | jam 5 4.0"}});
  CHECK(db.columns(
            "SELECT AVG(units) a, SUM(CAST(price AS FLOAT)) b, MIN(__time) c, LATEST(units) d FROM sales") ==
        "a:DOUBLE b:DOUBLE c:TIMESTAMP d:BIGINT");
}

TEST_CASE("SQL's aggregates of distinct values are exact") {
  auto db = sampleDatabase();
  checkValues(
      db, "FROM sales",
      {
          {"COUNT(DISTINCT shop), COUNT(DISTINCT price), COUNT(DISTINCT CAST(__time AS DATE))", "2 4 2"},
          {"COUNT(DISTINCT shop, item), COUNT(DISTINCT price, item), COUNT(DISTINCT ARRAY[shop, item])",
           "4 4 5"},
          {"COUNT(DISTINCT (units - 3) * 0.0), COUNT(DISTINCT units > 2)", "1 2"},
          {"COUNT(DISTINCT LEFT('ab', units), SUBSTR('abc', LEAST(units, 2) + 1))", "2"},
          {"SUM(DISTINCT units / 2 - 3), SUM(DISTINCT price), AVG(DISTINCT price), AVG(DISTINCT -units / 2)",
           "-6 11.5 2.875 -1.0"},
          {"COUNT(DISTINCT price), SUM(DISTINCT price) FILTER (WHERE item = 'tea'), MAX(DISTINCT units)",
           "4 7.5 5"},
      });
  checkValues(db, "FROM posts",
              {{"COUNT(tags), COUNT(DISTINCT tags), COUNT(DISTINCT tags, title)", "2 2 3"}});
}

TEST_CASE("COUNT(DISTINCT) in SQL is an estimate only on request") {
  std::string rows = R"(["2024", 0])";
  for (int number = 1; number < 5000; ++number) {
    rows += fmt::format(R"(, ["2024", {}])", number);
  }
  Database db({{"t", {tableOf("n:LONG", rows)}}});
  const auto estimate = db.rows("SELECT APPROX_COUNT_DISTINCT(n) FROM t");
  CHECK(estimate != "5000");
  CHECK(db.rows("SELECT COUNT(DISTINCT n) FROM t") == "5000");
  db.settings().approximatesCountDistinct = true;
  CHECK(db.rows("SELECT COUNT(DISTINCT n) FROM t") == estimate);
}

TEST_CASE("SQL picks the value of one row") {
  auto db = sampleDatabase();
  checkValues(
      db, "FROM sales",
      {
          {"EARLIEST(units), LATEST(price), LATEST(shop, 3), ANY_VALUE(item)", "3 2.5 nor tea"},
          {"LATEST(units) FILTER (WHERE shop = 'north' AND item = 'jam'), EARLIEST(__time)",
           "null 2024-01-01T01:00:00.000Z"},
          {"EARLIEST_BY(shop, MILLIS_TO_TIMESTAMP(units)), LATEST_BY(item, MILLIS_TO_TIMESTAMP(units), 2)",
           "south ja"},
      });
  checkValues(db, "FROM posts", {{"ANY_VALUE(tags), ANY_VALUE(tags, 10, FALSE)", "[a, b] a"}});
  CHECK_FAILS(db.plan("SELECT LATEST(units) FROM (SELECT units FROM sales)"), InvalidInput, "Use LATEST_BY");
  checkRefusals({{"LATEST(shop, -1)", "Argument 2, [maxStringBytes], must be from 0"},
                 {"ANY_VALUE(ARRAY[units])", "not a value of type BIGINT ARRAY"}});
}

TEST_CASE("SQL collects values in a fixed order") {
  auto db = sampleDatabase();
  checkValues(db, "FROM sales",
              {
                  {"ARRAY_AGG(units), ARRAY_AGG(DISTINCT price)", "[3,1,null,5,2,4] [null,2.0,2.5,3.0,4.0]"},
                  {"STRING_AGG(shop, ','), LISTAGG(DISTINCT item, '' || '+'), STRING_AGG(units)",
                   "north,south,north,south,north jam+tea 31524"},
                  {"ARRAY_CONCAT_AGG(CASE WHEN units > 3 THEN ARRAY[units, NULL] END)", "[5,null,4,null]"},
                  {"ARRAY_CONCAT_AGG(DISTINCT ARRAY[units / 2, -1]), ARRAY_CONCAT_AGG(DISTINCT "
                   "ARRAY_SLICE(ARRAY[1], 1))",
                   "[null,-1,0,1,2] []"},
                  {"ARRAY_LENGTH(ARRAY_AGG(DISTINCT item, 12)), ARRAY_LENGTH(ARRAY_AGG(units, 46))", "2 6"},
              });
  checkValues(db, "FROM sales GROUP BY item ORDER BY item", {{"ARRAY_AGG(units)", "[null,5] | [3,1,2,4]"}});
  checkValues(db, "FROM posts", {{"STRING_AGG(tags, ''), ARRAY_CONCAT_AGG(tags)", R"(abb ["a","b","b"])"}});
  CHECK(db.rows("SELECT STRING_AGG(units, '') FROM (SELECT units FROM sales ORDER BY units DESC LIMIT 9)") ==
        "54321");
  CHECK(
      db.rows(
          "SELECT STRING_AGG(units, '') OVER (ORDER BY units DESC) FROM sales WHERE units > 2 ORDER BY 1") ==
      "5 | 54 | 543");
  CHECK_FAILS(db.rows("SELECT ARRAY_AGG(units, 45) FROM sales"), ResourceLimit, "exceed 45 bytes");
  CHECK_FAILS(db.rows("SELECT STRING_AGG(REPEAT(item, 60), '') FROM sales"), ResourceLimit,
              "exceed 1024 bytes");
}

TEST_CASE("SQL builds, merges and reads sketches") {
  auto db = sampleDatabase();
  checkValues(
      db, "FROM sales",
      {
          {"APPROX_COUNT_DISTINCT_BUILTIN(units), APPROX_COUNT_DISTINCT_DS_HLL(shop, 10, 'HLL_8'), "
           "APPROX_COUNT_DISTINCT_DS_HLL_UTF8(item), APPROX_COUNT_DISTINCT_DS_THETA(price, 32)",
           "5 2 2 4"},
          {"HLL_SKETCH_ESTIMATE(HLL_SKETCH_UNION(DS_HLL(shop), DS_HLL(item)), TRUE)", "4.0"},
          {"HLL_SKETCH_ESTIMATE(HLL_SKETCH_UNION(10, 'HLL_4', DS_HLL(shop), NULL), TRUE)", "2.0"},
          {"ROUND(HLL_SKETCH_ESTIMATE_WITH_ERROR_BOUNDS(DS_HLL(shop), 2)[1])", "2.0"},
          {"LENGTH(HLL_SKETCH_TO_STRING(DS_HLL(shop))) > 9, "
           "LENGTH(DS_QUANTILE_SUMMARY(DS_QUANTILES_SKETCH(units))) > 9",
           "true true"},
          {"THETA_SKETCH_ESTIMATE(THETA_SKETCH_UNION(64, DS_THETA(units), DS_THETA(units + 2)))", "7.0"},
          {"THETA_SKETCH_ESTIMATE(THETA_SKETCH_INTERSECT(DS_THETA(units), DS_THETA(units + 2)))", "3.0"},
          {"THETA_SKETCH_ESTIMATE(THETA_SKETCH_NOT(64, DS_THETA(units), DS_THETA(units + 2)))", "2.0"},
          {"THETA_SKETCH_ESTIMATE_WITH_ERROR_BOUNDS(DS_THETA(shop), 2)",
           R"({"estimate":2.0,"highBound":2.0,"lowBound":2.0,"numStdDev":2})"},
          {"APPROX_QUANTILE_DS(units, 1 / 2.0, 64), DS_GET_QUANTILE(DS_QUANTILES_SKETCH(units), 1)",
           "3.0 5.0"},
          {"DS_GET_QUANTILES(DS_QUANTILES_SKETCH(units), 0, 0.5), DS_RANK(DS_QUANTILES_SKETCH(units), 2)",
           "[1.0,3.0] 0.4"},
          {"DS_CDF(DS_QUANTILES_SKETCH(units), 1, 4), DS_HISTOGRAM(DS_QUANTILES_SKETCH(units), 1, 4)",
           "[0.2,0.8,1.0] [1.0,3.0,1.0]"},
      });
  checkValues(
      db,
      "FROM (SELECT DS_HLL(item) h, DS_THETA(item) t, DS_QUANTILES_SKETCH(units) q FROM sales GROUP BY shop)",
      {
          {"COUNT(DISTINCT h), APPROX_COUNT_DISTINCT(t), APPROX_COUNT_DISTINCT_DS_HLL(h), COUNT(h)",
           "2 2 2 3"},
          {"THETA_SKETCH_ESTIMATE(DS_THETA(t)), APPROX_QUANTILE_DS(q, 0.5), MAX(THETA_SKETCH_ESTIMATE(t))",
           "2.0 3.0 2.0"},
          {"DS_HLL(t)",
           "Function [DS_HLL]: It takes values or a HLLSketch, not a thetaSketch (line [1], column [8])"},
      });
  auto sketch = db.rows("SELECT DS_THETA(units) FROM sales");
  std::erase(sketch, '"');
  CHECK(db.rows(fmt::format("SELECT THETA_SKETCH_ESTIMATE(DECODE_BASE64_COMPLEX('thetaSketch', '{}'))",
                            sketch)) == "5.0");
  checkRefusals({
      {"DS_THETA(shop, 100)", "Argument 2, [size], must be a power of 2 from 16"},
      {"DS_HLL(shop, 12, 'HLL_5')", "must be 'HLL_4', 'HLL_6' or 'HLL_8'"},
      {"APPROX_QUANTILE_DS(units, 1.5)", "Argument 2 must be from 0 to 1"},
      {"DS_CDF(DS_QUANTILES_SKETCH(units), 2, 2)", "greater than the one before"},
      {"DECODE_BASE64_COMPLEX('thetaSketch', 'AAAA')", "is not a thetaSketch in Base64"},
      {"COMPLEX_DECODE_BASE64('bloom', '')", "not [bloom]"},
  });
}

}  // namespace
}  // namespace henge::test
