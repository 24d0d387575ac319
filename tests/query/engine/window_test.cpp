#include <numeric>
#include <random>

#include "tests/query/engine/running.hpp"

namespace henge::test {
namespace {

using Kind = WindowFunction::Kind;

constexpr std::size_t kPart = 0;
constexpr std::size_t kKey = 1;
constexpr std::size_t kAmount = 2;

Schema windowSchema() {
  return {{"part", ValueType::String}, {"key", ValueType::Long}, {"amount", ValueType::Long}};
}

WindowFunction aggregateOver(std::string_view function, std::string_view input, WindowFrame frame) {
  AggregatorSpec spec{"out", std::string(function), parseExpression(input)};
  return {.name = "out", .kind = Kind::Aggregate, .aggregator = std::move(spec), .frame = std::move(frame)};
}

/// Reads the definitions off a partition, a row at a time.
struct WindowModel {
  std::vector<Row> rows;
  SortOrder order;

  /// Ascends with the order.
  [[nodiscard]] std::int64_t positionOf(std::int64_t row) const {
    constexpr std::int64_t kFar = 1000;
    if (isNull(rows[row][kKey])) {
      return order.nulls == NullPlace::Last ? kFar : -kFar;
    }
    return std::get<std::int64_t>(rows[row][kKey]) * (order.descending ? -1 : 1);
  }

  [[nodiscard]] std::vector<Value> amountsIn(const WindowFrame& frame, std::int64_t row,
                                             bool ignoresNulls) const {
    std::vector<Value> amounts;
    for (std::int64_t other = 0; other < std::ssize(rows); ++other) {
      const auto distance = frame.countsRows ? other - row : positionOf(other) - positionOf(row);
      const auto edge = [&](const Value& offset) {
        return !frame.countsRows && isNull(rows[row][kKey]) ? 0 : std::get<std::int64_t>(offset);
      };
      if ((isNull(frame.start) || distance >= edge(frame.start)) &&
          (isNull(frame.end) || distance <= edge(frame.end)) &&
          !(ignoresNulls && isNull(rows[other][kAmount]))) {
        amounts.push_back(rows[other][kAmount]);
      }
    }
    return amounts;
  }

  static Value aggregateOf(std::string_view function, const std::vector<Value>& amounts) {
    if (function == "count" || function == "exactDistinct") {
      return function == "count" ? std::ssize(amounts) : std::ssize(std::set(amounts.begin(), amounts.end()));
    }
    if (amounts.empty()) {
      return {};
    }
    if (function == "longSum") {
      return std::transform_reduce(amounts.begin(), amounts.end(), std::int64_t{0}, std::plus(),
                                   [](const Value& amount) { return std::get<std::int64_t>(amount); });
    }
    if (function == "longAny") {
      return amounts.front();
    }
    return function == "longMin" ? std::ranges::min(amounts) : std::ranges::max(amounts);
  }

  [[nodiscard]] Value valueOf(const WindowFunction& function, std::int64_t row) const {
    if (function.kind == Kind::Aggregate) {
      return aggregateOf(function.aggregator->function, amountsIn(function.frame, row, true));
    }
    const bool shifts = function.kind == Kind::Lag || function.kind == Kind::Lead;
    const WindowFrame side =
        function.kind == Kind::Lag ? WindowFrame{true, {}, -1} : WindowFrame{true, 1, {}};
    auto amounts = amountsIn(shifts ? side : function.frame, row, function.ignoresNulls);
    if (function.kind == Kind::Lag || function.kind == Kind::LastValue) {
      std::ranges::reverse(amounts);
    }
    const auto place = shifts || function.kind == Kind::NthValue ? function.amount : 1;
    if (place > std::ssize(amounts)) {
      return shifts ? rows[row][kKey] : Value();
    }
    return amounts[place - 1];
  }
};

std::vector<WindowFunction> functionsOver(const WindowFrame& frame, std::int64_t amount) {
  std::vector<WindowFunction> functions;
  for (const auto* name : {"count", "longSum", "longMin", "longMax", "exactDistinct", "longAny"}) {
    functions.push_back(aggregateOver(name, "amount", frame));
    functions.back().aggregator->filter = parseExpression("notnull(amount)");
  }
  for (const auto kind : {Kind::Lag, Kind::Lead, Kind::FirstValue, Kind::LastValue, Kind::NthValue}) {
    for (const bool ignoresNulls : {false, true}) {
      auto& function = functions.emplace_back("out", kind, Expr::column("amount"), ValueType::Long, amount);
      function.fallback = kind <= Kind::Lead ? std::optional(Expr::column("key")) : std::nullopt;
      function.ignoresNulls = ignoresNulls;
      function.frame = frame;
    }
  }
  return functions;
}

std::string overSample(const WindowFunction& function, const std::vector<std::string>& outputs = {"out"}) {
  const auto table = tableOf("part:STRING key:DOUBLE tags:STRING", R"(
      ["2000", "a", 0.5, ["x", "y"]], ["2003", "a", 1.0, "y"], ["2001", "a", 1.0, null],
      ["2002", "a", 1.5, "z"], ["2004", "a", 4.0, "x"], ["2005", "b", 1.0, "x"])");
  return textOfRows(run(then({Values{table}}, Window{{"part"}, {{"key"}}, {function}}), outputs));
}

}  // namespace

TEST_CASE("window functions agree with their definitions, however their input is cut") {
  const auto seed = GENERATE(range(0U, 60U));
  std::mt19937 random(seed);
  const auto between = [&](std::int64_t least, std::int64_t most) {
    return std::uniform_int_distribution(least, most)(random);
  };
  const auto orNull = [&](std::int64_t number) { return between(0, 3) == 0 ? Value() : Value(number); };
  const SortOrder order{.descending = seed % 2 == 0,
                        .nulls = seed % 3 == 0 ? NullPlace::First : NullPlace::Last};
  std::vector<WindowModel> partitions;
  std::vector<Row> rows;
  for (const auto& part : {Value(), Value(""), Value("a"), Value("b"), Value("c")}) {
    std::vector<Row> unsorted(between(1, part == Value("b") ? 70 : 5));
    std::ranges::generate(unsorted,
                          [&] { return Row{part, orNull(between(-9, 9)), orNull(between(-9, 9))}; });
    const auto sort = then(inPieces(windowSchema(), unsorted, 99), Sort{{{"key", order}}});
    partitions.push_back({run(sort, {"part", "key", "amount"}), order});
    std::ranges::copy(partitions.back().rows, std::back_inserter(rows));
  }
  const auto reach = seed % 5 == 0 ? 25 : 3;
  const WindowFrame frame{between(0, 1) == 0, orNull(between(-reach, 2)), orNull(between(-2, reach))};
  const auto input = inPieces(windowSchema(), rows, between(1, 40));
  for (const auto& function : functionsOver(frame, between(1, 3))) {
    CAPTURE(seed, function.kind, function.aggregator.value_or(AggregatorSpec()).function);
    std::vector<Row> expected;
    for (const auto& partition : partitions) {
      for (std::int64_t row = 0; row < std::ssize(partition.rows); ++row) {
        expected.push_back({partition.rows[row][kPart], partition.valueOf(function, row)});
      }
    }
    REQUIRE(run(then(input, Window{{"part"}, {{"key", order}}, {function}}), {"part", "out"}) == expected);
  }
}

TEST_CASE("ranks count rows and their peers within each partition") {
  CHECK(overSample({"out", Kind::RowNumber}) == "1 | 2 | 3 | 4 | 5 | 1");
  CHECK(overSample({"out", Kind::Rank}) == "1 | 2 | 2 | 4 | 5 | 1");
  CHECK(overSample({"out", Kind::DenseRank}) == "1 | 2 | 2 | 3 | 4 | 1");
  CHECK(overSample({"out", Kind::PercentRank}) == "0.0 | 0.25 | 0.25 | 0.75 | 1.0 | 0.0");
  CHECK(overSample({"out", Kind::CumeDist}) == "0.2 | 0.6 | 0.6 | 0.8 | 1.0 | 1.0");
  CHECK(overSample({.name = "out", .kind = Kind::Ntile, .amount = 3}) == "1 | 1 | 2 | 2 | 3 | 1");
  CHECK(overSample({.name = "out", .kind = Kind::Ntile, .amount = INT64_MAX}) == "1 | 2 | 3 | 4 | 5 | 1");
  CHECK_FAILS(overSample({.name = "out", .kind = Kind::Ntile, .amount = 0}), InvalidInput, "from 1");
}

TEST_CASE("a window reads fractions, text, several values in a row, and times") {
  CHECK(overSample(aggregateOver("doubleSum", "key", {false, -0.5, 0.5})) ==
        "2.5 | 4.0 | 4.0 | 3.5 | 4.0 | 1.0");
  CHECK(overSample(aggregateOver("exactDistinct", "tags", {true, -1, 0})) == "2 | 2 | 1 | 1 | 2 | 1");
  CHECK(overSample(aggregateOver("stringLast", "tags", {true, {}, 0})) == "[x, y] | y | y | y | x | x");
  WindowFunction lag{"out", Kind::Lag, Expr::column("tags"), ValueType::String, 1, Expr::literal("-")};
  CHECK(overSample(lag) == "- | x y | y | null | z | -");
  lag.amount = 0;
  CHECK(overSample(lag) == "x y | y | null | z | x | x");
  lag.amount = INT64_MIN;
  CHECK(overSample(lag) == "- | - | - | - | - | -");
}

TEST_CASE("a window's aggregate gives its state to a step that reads it") {
  CHECK(overSample(aggregateOver("floatSum", "key / 3", {true, 0, 0}), {stateColumnOf("out")})
            .starts_with("0.1666666716337204 | "));
}

TEST_CASE("a partition goes on through tables in which its key has another type") {
  Plan input{UnionAll{},
             {{Values{tableOf("part:LONG", R"(["2000", 1], ["2000", 2])")}},
              {Values{tableOf("part:DOUBLE", R"(["2000", 2.0], ["2000", 2.5])")}}}};
  input.then(Window{{"part"}, {}, {{"out", Kind::RowNumber}}});
  CHECK(textOfRows(run(input, {"out"})) == "1 | 1 | 2 | 1");
}

TEST_CASE("wide frames take little work, which a deadline stops") {
  constexpr std::int64_t kRows = 30'000;
  const auto over = [](const WindowFrame& frame) {
    return then(countingTo(kRows), Window{{}, {{"n"}}, {aggregateOver("longSum", "n", frame)}});
  };
  // The deadline is checked for each block of additions, of which row-by-row sums would need 200,000.
  CHECK(run(over({true, {}, 0}), {"out"}, {.checks = 2000}).back() == Row{kRows * (kRows - 1) / 2});
  CHECK(run(over({false, 0, 20'000}), {"out"}, {.checks = 2000}).front() == Row{200'010'000});
  CHECK_FAILS(run(over({true, {}, 0}), {"out"}, {.checks = 50}), Timeout, "timeout");
}

TEST_CASE("a running set takes each value once") {
  auto plan = then(countingTo(5000), Compute{{{"part", parseExpression("n / 3000")}}});
  plan.then(Window{{"part"}, {{"n"}}, {aggregateOver("exactDistinct", "n / 2", {true, {}, 0})}});
  std::vector<Row> expected(5000);
  for (std::int64_t row = 0; row < std::ssize(expected); ++row) {
    expected[row] = {(row % 3000 / 2) + 1};
  }
  CHECK(run(plan, {"out"}, {.bytes = kMiB}) == expected);
}

TEST_CASE("a window holds only the partitions in progress") {
  const auto inPartitionsOf = [](std::int64_t rows) {
    auto plan = then(countingTo(200'000), Compute{{{"part", parseExpression(fmt::format("n / {}", rows))}}});
    plan.then(Window{{"part"}, {}, {{"out", Kind::RowNumber}}});
    return run(then(plan, Limit{199'999}), {"out"}, {.bytes = 4 * kMiB});
  };
  CHECK(textOfRows(inPartitionsOf(10)) == "10");
  CHECK_FAILS(inPartitionsOf(200'000), ResourceLimit, "A window's partition");
}

TEST_CASE("window functions that nothing reads are not computed") {
  const WindowFunction failing{.name = "unread", .kind = Kind::Ntile, .amount = 0};
  CHECK(textOfRows(run(then(countingTo(2), Window{{}, {}, {failing, {"out"}}}), {"out"})) == "1 | 2");
  auto plan = then(countingTo(2), Window{{}, {}, {failing}});
  pruneColumns(plan, ColumnNames{"n"});
  CHECK(plan.as<Values>() != nullptr);
}

}  // namespace henge::test
