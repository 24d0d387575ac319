#include <filesystem>
#include <fstream>
#include <sstream>

#include "query/sql/functions/functions.hpp"
#include "tests/query/sql/functions/examples.hpp"

namespace henge::test {
namespace {

TEST_CASE("The page on SQL's functions lists each that users can call, and no other") {
  std::ostringstream text;
  text << std::ifstream(std::filesystem::path(__FILE__).parent_path() / "../../../../docs/sql-functions.md")
              .rdbuf();
  const auto page = text.str();
  std::set<std::string_view> listed;
  for (auto start = page.find('`'); start != std::string::npos; start = page.find('`', start + 1)) {
    const auto end = page.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_", start + 1);
    if (end > start + 1 && page.at(end) == '(') {
      listed.insert(std::string_view(page).substr(start + 1, end - start - 1));
    }
  }
  CHECK(std::vector(listed.begin(), listed.end()) == sql::functionNames());
}

TEST_CASE("Every SQL function takes parameters in all places while its statement is described") {
  const sql::AddAggregator add = [](const AggregatorSpec&) { return "column"; };
  for (const auto name : sql::functionNames()) {
    INFO(name);
    int formsTaken = 0;
    for (std::size_t count = 0; count <= 5; ++count) {
      const std::vector<sql::Typed> nulls(count);
      const auto outcome = attempt([&] {
        return sql::isAggregateFunction(name)
                   ? sql::callAggregate({.name = std::string(name), .arguments = nulls, .rowTime = Expr()},
                                        add, {})
                   : sql::callFunction(name, nulls, {});
      });
      formsTaken += outcome.ok() ? 1 : 0;
      if (!outcome.ok()) {
        CHECK_THAT(outcome.error().what(), Catch::Contains("cannot take ("));
      }
    }
    CHECK(formsTaken > 0);
  }
}

TEST_CASE("A wrong call in SQL is told what its function takes") {
  checkRefusals({
      {"LEFT(shop)",
       "Function [LEFT] cannot take (VARCHAR). It takes (text, integer) (line [1], column [8])"},
      {"FLOOR(__time)", "cannot take (TIMESTAMP). It takes (number) or (time, unit)"},
      {"TIME_FLOOR(units, 'P1D')", "cannot take (BIGINT, VARCHAR). It takes (time, text[, time[, text]])"},
      {"__time + 1", "Operator [+] cannot take (TIMESTAMP, INTEGER)"},
      {"UPPER(ARRAY[1])", "cannot take (INTEGER ARRAY)"},
      {"PI(1, 2, 3, 4, 5, 6, 7, 8, 9, 10)", "INTEGER, ...). It takes ()"},
      {"units AND TRUE", "Operator [AND] cannot take (BIGINT, BOOLEAN)"},
      {"SUM(__time)", "Function [SUM] cannot take (TIMESTAMP). It takes (number)"},
      {"THETA_SKETCH_ESTIMATE(DS_HLL(shop))", "cannot take (COMPLEX<HLLSketch>). It takes (thetaSketch)"},
      {"DATE_TRUNC(shop, __time)", "Function [DATE_TRUNC]: Argument 1 must be a constant"},
      {"LOOKUP(shop, REPEAT('x', 20000))", "Argument 2 computes more than 16384 bytes"},
      {"REGEXP_LIKE(shop, '(')", "Function [REGEXP_LIKE]"},
      {"LATEST(DISTINCT shop)", "Function [LATEST] does not take DISTINCT"},
      {"JSON_KEYS(shop, '$')", "Function [JSON_KEYS] is not supported: there are no nested JSON columns"},
      {"BLOOM_FILTER(shop, 10)", "there are no Bloom filters"},
      {"DS_TUPLE_DOUBLES(shop, price)", "there are no tuple sketches"},
      {"TDIGEST_QUANTILE(price, 0.5)", "use APPROX_QUANTILE_DS"},
  });
}

}  // namespace
}  // namespace henge::test
