#include "query/plan/distribute.hpp"
#include "tests/query/sql/querying.hpp"

namespace henge::test {
namespace {

/// What each of two servers runs in the last stage.
std::vector<Plan> lastFragmentsOf(Database& db, std::string_view text) {
  MemoryBudget memory(kGiB);
  InlineExecutor executor;
  const SystemClock clock;
  const auto stages = db.plan(text).stages;
  REQUIRE(stages);
  const auto last = db.lastStageOf(*stages, {}, {memory, executor, clock});
  return distribute(last, std::vector<std::size_t>(scansOf(last).size(), 2)).fragments;
}

TEST_CASE("A scalar subquery's value prunes time") {
  auto db = sampleDatabase();
  const auto* text =
      "SELECT SUM(units) FROM sales WHERE __time > (SELECT MAX(__time) FROM sales) - INTERVAL '2' HOUR";
  CHECK(db.rows(text) == "6");
  const auto fragments = lastFragmentsOf(db, text);
  REQUIRE(fragments.size() == 1);
  REQUIRE(fragments[0].as<Aggregate>() != nullptr);
  const auto* scan = fragments[0].inputs.at(0).as<Scan>();
  REQUIRE(scan != nullptr);
  CHECK(scan->intervals == Intervals{{parseTime("2024-01-02T01:00:00.001"), kEternity.end}});
}

TEST_CASE("The values of a small subquery filter the scan, and its join runs on the data nodes") {
  auto db = sampleDatabase();
  for (const auto* text :
       {"SELECT COUNT(*) FROM sales WHERE shop IN (SELECT shop FROM shops WHERE city = 'Oslo')",
        "SELECT COUNT(*) FROM sales s WHERE EXISTS (SELECT 1 FROM shops WHERE shop = s.shop AND city = "
        "'Oslo')",
        "SELECT COUNT(*) FROM sales JOIN shops USING (shop) WHERE city = 'Oslo'"}) {
    CHECK(db.rows(text) == "3");
    const auto fragments = lastFragmentsOf(db, text);
    REQUIRE(fragments.size() == 1);
    CHECK(fragments[0].as<Aggregate>() != nullptr);
    ColumnNames tested;
    addColumnsOf(scansOf(fragments[0]).at(0)->filter.value(), tested);
    CHECK(tested == ColumnNames{"shop"});
  }
}

TEST_CASE("Subqueries without rows, or with only nulls, give the same in stages") {
  auto db = sampleDatabase();
  const auto in = [&](std::string_view rows) {
    return db.rows(fmt::format("SELECT DISTINCT shop IN (SELECT shop FROM sales WHERE {}) FROM sales", rows));
  };
  CHECK(in("units > 9") == "false");
  CHECK(in("units = 2") == "null");
  CHECK(in("units < 3") == "null | true");
  CHECK(in("units = 1") == "null | false | true");
  CHECK(db.rows("SELECT COUNT(*), MAX((SELECT MAX(units) FROM sales WHERE units > 9)) FROM shops") ==
        "3 null");
  CHECK(db.rows("SELECT COUNT(*), MAX((SELECT item FROM sales WHERE units > 9)) FROM shops") == "3 null");
  CHECK(
      db.rows("SELECT 2 IN (SELECT units FROM sales WHERE shop = s.shop) FROM sales s WHERE shop IS NULL") ==
      "false");
}

TEST_CASE("A right side past the limit stays a part of the last stage") {
  const auto stages = sampleDatabase().plan("SELECT COUNT(*) FROM sales JOIN shops USING (shop)").stages;
  REQUIRE(stages);
  CHECK(stages->add(Table{StagedPlan::kMaxRows}));
  CHECK_FALSE(stages->add(Table{1}));
  stages->endStage();
  REQUIRE(stages->isAtLast());
  CHECK(scansOf(stages->currentPlan()).size() == 2);
}

}  // namespace
}  // namespace henge::test
