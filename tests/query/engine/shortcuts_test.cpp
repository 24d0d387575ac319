// The engine's shortcuts begin at some number of rows. Each is compared here with a plainer way to the same
// answer.
#include <random>
#include <set>

#include "query/expression/functions.hpp"
#include "query/expression/parser.hpp"
#include "tests/query/sql/querying.hpp"
#include "tests/support/instruction_sets.hpp"

namespace henge::test {
namespace {

using enum ValueType;

constexpr std::int64_t kSpringForward = 1'710'064'800'000;  // in Los Angeles, 2024

/// `valueAt` is called for each row in turn.
ColumnPtr generated(ValueType type, std::size_t rows, const std::function<Value(std::int64_t)>& valueAt) {
  std::vector<Value> values;
  values.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    values.push_back(valueAt(static_cast<std::int64_t>(row)));
  }
  return columnOf(type, values);
}

/// `id` is unique. `n`, `x` and `text` have ties and nulls, and `x` also has what is not finite.
Table mixedRows(std::int64_t firstId, std::size_t rows) {
  std::mt19937 random(firstId);
  const auto below = [&](std::int64_t limit) { return static_cast<std::int64_t>(random() % limit); };
  const auto orNull = [&](Value value) { return below(50) == 0 ? Value() : std::move(value); };
  const std::array odd{std::nan(""), HUGE_VAL, -HUGE_VAL};
  Table table{rows};
  table.set(kTimeColumn, generated(Long, rows, [&](auto row) { return (firstId + row) * 200; }));
  table.set("id", generated(Long, rows, [&](auto row) { return firstId + row; }));
  table.set("small", generated(Long, rows, [&](auto) { return below(40) - 10; }));
  table.set("n", generated(Long, rows, [&](auto) { return orNull(below(1000) - 500); }));
  table.set("x", generated(Double, rows, [&](auto) {
              return below(3000) == 0 ? odd.at(below(3)) : orNull(static_cast<double>(below(4000)) / 4);
            }));
  table.set("kind", generated(String, rows, [&](auto) { return orNull(fmt::format("k{}", below(5))); }));
  table.set("zone", generated(String, rows, [&](auto) { return fmt::format("z{}", below(7)); }));
  table.set("text", generated(String, rows, [&](auto) { return orNull(fmt::format("{:b}", below(700))); }));
  return table;
}

Database mixedDatabase() {
  return Database({{"t", {mixedRows(0, 5000), mixedRows(5000, 2500), mixedRows(7500, 300)}}});
}

std::string firstRowsOf(const std::string& rows, std::size_t count) {
  std::size_t end = 0;
  for (std::size_t row = 0; row < count && end != std::string::npos; ++row) {
    end = rows.find(" | ", end + 1);
  }
  return rows.substr(0, end);
}

/// On one core and several, and with room for all groups, for some, and for few.
void checkWithLessMemory(Datasource& data, const std::string& query, const std::string& wanted) {
  MemoryBudget memory(kGiB);
  const SystemClock clock;
  InlineExecutor oneThread;
  ThreadPool pool(2);
  for (Executor* executor : std::initializer_list<Executor*>{&oneThread, &pool}) {
    for (const auto share : {300 * kMiB, 120 * kMiB, 64 * kMiB}) {
      CAPTURE(executor->lanes(), share);
      CHECK(valuesIn(data.ask(query, {.shareBytes = share}, {memory, *executor, clock})) == wanted);
    }
  }
}

TEST_CASE("A sort with a limit gives the first rows of the whole order") {
  auto database = mixedDatabase();
  const auto* order = GENERATE("", "DESC", "NULLS LAST", "DESC NULLS FIRST");
  for (const auto* rows : {
           "SELECT n, id FROM t",
           "SELECT x, id FROM t WHERE kind = 'k1'",
           "SELECT small, id FROM t WHERE __time >= MILLIS_TO_TIMESTAMP(7000)",
           "SELECT id, small FROM t",
           "SELECT SUM(n) FILTER (WHERE zone = 'z1'), text FROM t GROUP BY 2",
           "SELECT MAX(x), n FROM t GROUP BY 2",
           "SELECT COUNT(*), text FROM t GROUP BY 2",
       }) {
    const auto sorted = fmt::format("{} ORDER BY 1 {}, 2 DESC", rows, order);
    CHECK(database.rows(sorted + " LIMIT 9") == firstRowsOf(database.rows(sorted), 9));
  }
}

TEST_CASE("Vector loops give what rows do one by one, on each instruction set") {
  const EachInstructionSet instructions;
  CAPTURE(instructions.name());
  const auto table = mixedRows(0, 2500);
  // A division might fail, so what holds one is evaluated only for the rows that reach it.
  const auto lazy = [](std::string_view source) {
    std::string text(source);
    for (auto at = text.find('@'); at != std::string::npos; at = text.find('@')) {
      text.replace(at, 1, "(id / (id + 1))");
    }
    return text;
  };
  for (const std::string source : {
           "n + @ > 0 && x < 500",
           "n + @ > 0 || x < 500 || kind == 'k2'",
           "case_searched(n + @ > 100, x, n < -100, 1.5, kind == 'k0', null)",
           "case_searched(x > 900, n * small + @, small > 0, small, 7)",
           "case_searched(n + @ > 100, 'high', x > 500, null, n < 0, 'low', 'high')",
       }) {
    auto eager = source;
    std::ranges::replace(eager, '@', '0');
    CAPTURE(source);
    CHECK(identical(rowsOf(*bindExpr(parseExpression(eager), table)),
                    rowsOf(*bindExpr(parseExpression(lazy(source)), table))));
  }
  for (const auto& [quick, plain] : std::map<std::string, std::string>{
           {"coalesce(n, small)", "if(isnull(n), small + @, n)"},
           {"scalar_in_array(n, [3, -7, 499])", "n + @ == 3 || n == -7 || n == 499"},
           {"scalar_in_array(small, [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16])",
            "small + @ >= 0 && small < 17"},
           {"concat(kind, zone)", "concat(kind, if(@ == 0, zone, ''))"},
       }) {
    CAPTURE(quick);
    CHECK(rowsOf(*bindExpr(parseExpression(quick), table)) ==
          rowsOf(*bindExpr(parseExpression(lazy(plain)), table)));
  }
}

TEST_CASE("A function of several texts is computed for all their combinations only if those are short") {
  constexpr std::size_t kRows = 60'000;
  const auto entriesFor = [&](std::size_t length) {
    const auto texts = [&] {
      return generated(String, kRows, [&](auto row) { return fmt::format("{:>{}}", row % 40, length); });
    };
    return bindExpr(parseExpression("concat(a, b)"), {kRows, {{"a", texts()}, {"b", texts()}}})
        ->dictionary()
        ->size();
  };
  CHECK(entriesFor(2) == (40 * 40) + 1);
  CHECK(entriesFor(500) == 40 + 1);
}

TEST_CASE("Filters on packed numbers, sets of ids and substrings agree with expressions") {
  const EachInstructionSet instructions;
  CAPTURE(instructions.name());
  auto database = mixedDatabase();
  for (const auto* test :
       {"small < -3", "small BETWEEN -20 AND 0 OR small > 27", "small < 5000000000 AND small <> 4",
        "text LIKE '%0110%'", "text LIKE '1%000_1%'", "text LIKE '%11111111%'"}) {
    CHECK(database.rows(fmt::format("SELECT zone, small, SUM(id) FROM t WHERE {} GROUP BY 1, 2", test)) ==
          database.rows(
              fmt::format("SELECT zone, small, SUM(CASE WHEN {} THEN id END) AS s FROM t GROUP BY 1, 2 "
                          "HAVING s IS NOT NULL",
                          test)));
  }
}

TEST_CASE("Runs of rows in one bucket add up as scattered rows do") {
  auto database = mixedDatabase();
  const auto* folds = "COUNT(*), SUM(n), MIN(x), MAX(x), COUNT(DISTINCT text)";
  CHECK(database.rows(
            fmt::format("SELECT {} FROM t GROUP BY FLOOR(__time TO MINUTE) ORDER BY MIN(id)", folds)) ==
        database.rows(fmt::format(
            "SELECT {} FROM (SELECT * FROM t ORDER BY small LIMIT 10000) GROUP BY id / 300 ORDER BY MIN(id)",
            folds)));
}

TEST_CASE("A field of many times is that of each time alone, also where the offset changes") {
  constexpr std::size_t kTimes = 500;
  const auto* zone = GENERATE("UTC", "America/Los_Angeles", "Australia/Lord_Howe", "+05:45");
  const auto start = GENERATE(std::int64_t{kSpringForward}, std::int64_t{1'730'624'400'000},
                              std::int64_t{1'712'415'600'000}, std::int64_t{0});
  const auto step = GENERATE(250, 433'700);
  const auto times = generated(Long, kTimes, [&](auto row) { return start + ((row - 250) * step); });
  for (const auto* unit :
       {"epoch", "millisecond", "second", "minute", "hour", "day", "doy", "week", "month", "year"}) {
    CAPTURE(zone, start, step, unit);
    const auto fields = bindExpr(parseExpression(fmt::format("timestamp_extract(t, '{}', '{}')", unit, zone)),
                                 {kTimes, {{"t", times}}});
    Buffer<std::int64_t> alone;
    for (std::uint32_t row = 0; row < kTimes; ++row) {
      alone.push_back(fields->take({&row, 1}).longs[0]);
    }
    CHECK(fields->readAll().longs == alone);
  }
}

TEST_CASE("Groups too many for one hash table are each counted once") {
  constexpr std::int64_t kRows = 3'000'000;
  constexpr std::int64_t kGroups = 900'000;
  Vector keys;
  for (std::int64_t row = 0; row < kRows; ++row) {
    keys.longs.push_back((row % kGroups) << 33U);
  }
  const auto rowNumbers = sequence(kRows);
  Datasource data(
      {{kRows,
        {{std::string(kTimeColumn), makeColumn({.longs = {rowNumbers.begin(), rowNumbers.end()}})},
         {"key", makeColumn(std::move(keys))}}}});
  const auto query =
      R"({"queryType":"groupBy","intervals":"1000/3000","dataSource":{"type":"query","query":)" +
      queryOf("groupBy", R"(
      "dimensions":[{"dimension":"key","outputType":"LONG"}],
      "aggregations":[{"type":"count","name":"rows"},{"type":"longMax","name":"last","fieldName":"__time"}])") +
      R"(},
      "dimensions":[{"dimension":"rows","outputType":"LONG"}],
      "aggregations":[{"type":"count","name":"groups"},{"type":"longMin","name":"least","fieldName":"last"}]})";
  checkWithLessMemory(data, query, "3 600000 2100000 | 4 300000 2700000");
}

TEST_CASE("Distinct values that wait in a backlog are all counted") {
  constexpr std::int64_t kRows = 1'200'000;
  std::mt19937_64 random(3);
  Vector groups;
  Vector values;
  std::array<std::set<std::int64_t>, 3> watched;
  for (std::int64_t row = 0; row < kRows; ++row) {
    // Later rows bring later groups.
    const auto group = groups.longs.emplace_back(random() % (10 + (row / 2000)));
    const auto value = values.longs.emplace_back(random() % 5000 * 1'000'003);
    values.nulls.push_back(row % 97 == 0 ? 1 : 0);
    if (group % 300 == 0 && values.nulls.back() == 0) {
      watched.at(group / 300).insert(value);
    }
  }
  Datasource data({{kRows,
                    {{std::string(kTimeColumn), constantColumn(std::int64_t{0}, Long, kRows)},
                     {"group", makeColumn(std::move(groups))},
                     {"value", makeColumn(std::move(values))}}}});
  const auto query = queryOf("groupBy", R"("dimensions":[{"dimension":"group","outputType":"LONG"}],
      "aggregations":[{"type":"exactDistinct","name":"values","fieldName":"value"}],
      "having":{"type":"filter","filter":{"type":"in","dimension":"group","values":["0","300","600"]}})");
  checkWithLessMemory(
      data, query,
      fmt::format("0 {} | 300 {} | 600 {}", watched[0].size(), watched[1].size(), watched[2].size()));
}

}  // namespace
}  // namespace henge::test
