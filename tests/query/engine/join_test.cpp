#include <random>

#include "query/plan/distribute.hpp"
#include "tests/query/engine/running.hpp"

namespace henge::test {
namespace {

Plan joined(Plan left, HashJoin join, Plan right) {
  join.rightPrefix = "r.";
  return {std::move(join), {std::move(left), std::move(right)}};
}

/// Two sides with the columns a, b and n, and a join of them by loops.
struct JoinModel {
  explicit JoinModel(unsigned seed) : random(seed) {
    for (auto* side : {&left, &right}) {
      side->resize(random() % 12);
      std::ranges::generate(*side, [&] {
        return Row{orNull(std::string(random() % 3, 'x')), orNull(number()), orNull(number())};
      });
    }
    for (const auto* name : {"a", "b"}) {
      if (random() % 3 != 0) {
        join.keys.push_back({Expr::column(name), name, random() % 4 == 0});
      }
    }
    if (random() % 2 == 0) {
      join.condition = parseExpression(R"(n < "r.n")");
    }
  }

  std::int64_t number() { return static_cast<std::int64_t>(random() % 3); }
  Value orNull(const Value& value) { return random() % 5 == 0 ? Value() : value; }

  /// Null if unknown.
  [[nodiscard]] std::optional<bool> matches(const Row& one, const Row& other) const {
    if (join.condition && (isNull(one[2]) || isNull(other[2]) || one[2] >= other[2])) {
      return false;
    }
    std::optional<bool> all = true;
    for (const auto& key : join.keys) {
      const auto column = key.right == "a" ? 0 : 1;
      if (!key.matchesNull && (isNull(one[column]) || isNull(other[column]))) {
        all.reset();
      } else if (one[column] != other[column]) {
        return false;
      }
    }
    return all;
  }

  std::vector<Row> answer(const std::vector<std::string>& columns) {
    const Schema schema{{"a", ValueType::String}, {"b", ValueType::Long}, {"n", ValueType::Long}};
    return run(joined(inPieces(schema, left, 1 + (random() % 6)), join, inPieces(schema, right, 3)), columns);
  }

  std::mt19937 random;
  std::vector<Row> left;
  std::vector<Row> right;
  HashJoin join;
};

}  // namespace

TEST_CASE("joins with keys and conditions agree with loops, and keep the left side's order") {
  const auto seed = GENERATE(range(0U, 200U));
  JoinModel model(seed);
  model.join.keepsLeft = (seed & 1U) != 0;
  model.join.keepsRight = (seed & 2U) != 0;
  std::vector<Row> expected;
  for (const auto& one : model.left) {
    const auto before = expected.size();
    for (const auto& other : model.right) {
      if (model.matches(one, other) == true) {
        expected.push_back({one[0], one[1], other[0], other[1]});
      }
    }
    if (model.join.keepsLeft && expected.size() == before) {
      expected.push_back({one[0], one[1], {}, {}});
    }
  }
  auto answer = model.answer({"a", "b", "r.a", "r.b"});
  const auto inOrder = std::ssize(expected);
  for (const auto& other : model.right) {
    const auto matches = [&](const Row& one) { return model.matches(one, other) == true; };
    if (model.join.keepsRight && std::ranges::none_of(model.left, matches)) {
      expected.push_back({{}, {}, other[0], other[1]});
    }
  }
  CAPTURE(seed);
  REQUIRE(answer.size() == expected.size());
  std::sort(answer.begin() + inOrder, answer.end());
  std::sort(expected.begin() + inOrder, expected.end());
  CHECK(answer == expected);
}

TEST_CASE("a mark says whether a row has a match, or that nulls leave it open") {
  const auto seed = GENERATE(range(0U, 300U));
  JoinModel model(seed);
  model.join.mark = "mark";
  model.join.marksUnknown = seed % 4 != 0;
  std::vector<Row> expected;
  for (const auto& one : model.left) {
    std::set<std::optional<bool>> outcomes;
    for (const auto& other : model.right) {
      outcomes.insert(model.matches(one, other));
    }
    const auto otherwise = model.join.marksUnknown && outcomes.contains(std::nullopt) ? Value() : Value(0);
    expected.push_back({one[0], outcomes.contains(true) ? Value(1) : otherwise});
  }
  CAPTURE(seed);
  CHECK(model.answer({"a", "mark"}) == expected);
}

TEST_CASE("a subquery that is a value gives null for no row, and fails for several") {
  const auto scalar = [](std::size_t rows, std::optional<Expr> condition = {}) {
    const HashJoin join{.keepsLeft = true, .condition = std::move(condition), .matchesOnce = true};
    return textOfRows(run(joined(countingTo(2), join, countingTo(rows)), {"n", "r.n"}, {.bytes = 4 * kMiB}));
  };
  CHECK(scalar(0) == "0 null | 1 null");
  CHECK(scalar(1) == "0 0 | 1 0");
  CHECK_FAILS(scalar(2), InvalidInput, "more than one row");
  CHECK_FAILS(scalar(200'000), InvalidInput, "more than one row");
  CHECK(scalar(5, parseExpression(R"("r.n" < n)")) == "0 null | 1 0");
  CHECK_FAILS(scalar(5, parseExpression(R"("r.n" <= n)")), InvalidInput, "more than one row");
}

TEST_CASE("a join without keys tests its pairs a batch at a time, until its deadline") {
  HashJoin join{.keepsLeft = true, .condition = parseExpression(R"("r.n" == n * 69999 && n != 2)")};
  CHECK(textOfRows(run(joined(countingTo(4), join, countingTo(70'000)), {"n", "r.n"})) ==
        "0 0 | 1 69999 | 2 null | 3 null");
  join.mark = GENERATE(std::optional<std::string>(), "mark");
  const auto huge = joined(countingTo(50'000), join, countingTo(50'000));
  CHECK_FAILS(run(huge, {"n"}, {.bytes = 8 * kMiB, .checks = 20}), Timeout, "timeout");
}

TEST_CASE("a right row without a match has no time") {
  const auto plan = joined(countingTo(0), {.keepsRight = true}, countingTo(1));
  CHECK(textOfRows(run(plan, {"__time", "r.n"})) == "null 0");
}

TEST_CASE("a filter on a mark stays after its join") {
  auto plan = joined(countingTo(3), {.keys = {{Expr::column("n"), "n"}}, .mark = "mark"}, countingTo(2));
  pushFilter(plan, parseExpression("mark == 1 && n > 0"));
  CHECK(textOfRows(run(plan, {"n"})) == "1");
}

TEST_CASE("a union waits for each input in turn, and spans the extents of all") {
  Plan plan{UnionAll{}, {{Scan{{"one"}, {kEternity}}}, countingTo(1), {Scan{{"other"}, {kEternity}}}}};
  pruneColumns(plan, ColumnNames{"n"});
  CHECK(plan.inputs[2].as<Scan>()->columns == std::vector<std::string>{"n"});

  MemoryBudget memory(kGiB);
  InlineExecutor executor;
  const SystemClock clock;
  MemoryFileSystem files;
  Execution broker(distribute(plan, std::array<std::size_t, 2>{1, 1}).remainder,
                   {{memory, executor, clock}, {memory, files, ".", std::nullopt}}, {}, {0, 1});
  broker.receive(1, {{{Table{3}, 7}}, parseInterval("2001/2002"), true});
  CHECK(broker.nextChunk().rows.empty());
  CHECK(broker.wantsFrom(0));
  broker.receive(0, {{{Table{2}, 9}}, parseInterval("2005/2006"), true});
  const auto chunk = broker.nextChunk();
  std::vector<std::size_t> sizes;
  sizes.reserve(chunk.rows.size());
  for (const auto& [table, origin] : chunk.rows) {
    sizes.push_back(table.rows);
  }
  CHECK(sizes == std::vector<std::size_t>{2, 1, 3});
  CHECK(chunk.last);
  CHECK(chunk.extent == parseInterval("2001/2006"));
}

}  // namespace henge::test
