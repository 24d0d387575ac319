#include <random>
#include <set>

#include "query/aggregators/sketches/integer_set.hpp"
#include "query/expression/cast.hpp"
#include "tests/query/aggregating.hpp"

namespace henge::test {

TEST_CASE("exactDistinct counts every value of a row, but no null") {
  Datasource data(visits());
  const auto tags = aggregations({aggregatorOf("exactDistinct", "tags")});
  CHECK(data.values("timeseries", tags) == "3");
  CHECK(data.values("timeseries", tags + R"(,"granularity":"hour")") == "3 | 1 | 0 | 2");
  CHECK(data.values("groupBy", tags + R"(,"dimensions":["page"])") == "null 0 | cart 2 | help 1 | home 3");
  CHECK(data.values("timeseries", aggregations({aggregatorOf("exactDistinct", "absent")})) == "0");
}

TEST_CASE("Values of different types are the same to exactDistinct if their texts are") {
  const auto stateOf = [](const ColumnPtr& values) {
    auto table = tableOf("", R"(["2024"])");
    table.set("x", accumulated(specOf(aggregatorOf("exactDistinct", "x")), values)->states(sequence(1)));
    return table;
  };
  Datasource data(
      {tableOf("x:LONG", R"(["2024",7], ["2024",-1], ["2024",0], ["2024",null])"),
       tableOf("x:STRING", R"(["2024",["7","07","+7"]], ["2024",["-1","-0",""]], ["2024","7.0"])"),
       tableOf("x:DOUBLE", R"(["2024",7], ["2024",0.5])"), stateOf(longsFrom(7, 2)),
       stateOf(columnOf(ValueType::String, {"07", "new"}))});
  // 7, -1, 0; 07, +7, -0, the empty text, 7.0; 0.5; 8; new.
  CHECK(data.values("timeseries", aggregations({aggregatorOf("exactDistinct", "x")})) == "11");
}

TEST_CASE("exactDistinct is exact over large segments that overlap, in one group and in many") {
  constexpr std::int64_t kRows = 6000;
  std::vector<Table> segments;
  for (const std::int64_t first : {0, 2000, 4000}) {
    auto& table = segments.emplace_back(numbered(kRows));
    table.set("user", castColumn(longsFrom(first, kRows), first == 0 ? ValueType::Long : ValueType::String));
  }
  Datasource data(segments);
  const auto users = aggregations({aggregatorOf("exactDistinct", "user")});
  CHECK(data.values("timeseries", users) == "10000");
  CHECK(data.values("timeseries", users + R"(,"granularity":"hour")") == "7600 | 6400");
  CHECK(data.values("groupBy", users + R"(,"dimensions":[{"dimension":"id","outputType":"LONG"}],
      "having":{"type":"not","havingSpec":{"type":"equalTo","aggregation":"exactDistinct","value":3}})")
            .empty());
}

TEST_CASE("An integer set agrees with std::set whether its values are dense, sparse, wide or negative") {
  std::mt19937_64 random(5);
  const std::vector<std::pair<std::uint64_t, std::uint64_t>> ranges{
      {0, 10}, {0, 9000}, {60'000, 12'000}, {0, 1U << 31U}, {(1ULL << 40U) - 500, 1000}, {0ULL - 300, 600}};
  for (std::size_t first = 0; first < ranges.size(); ++first) {
    std::array<IntegerSet, 2> sets;
    std::set<std::uint64_t> model;
    std::size_t bytes = 0;
    for (std::size_t part = 0; part < sets.size(); ++part) {
      const auto [least, width] = ranges[(first + part) % ranges.size()];
      for (int count = 0; count < 12'000; ++count) {
        sets[part].add(*model.insert(least + (random() % width)).first, bytes);
      }
    }
    IntegerSet both;
    both.addAll(sets[0], bytes);
    both.addAll(sets[1], bytes);
    sets[1].addAll(sets[0], bytes);
    for (const auto* set : {&both, &sets[1]}) {
      CHECK(set->size() == model.size());
      CHECK(std::ranges::equal(set->values(), model));
    }
  }
}

TEST_CASE("exactDistinct says what it holds: little for small groups and for dense values") {
  const auto spec = specOf(aggregatorOf("exactDistinct", "x"));
  const auto bytesFor = [&](const ColumnPtr& values) { return accumulated(spec, values)->heapBytes(); };
  CHECK(makeAggregator(spec)->traits().bytesPerGroup + bytesFor(longsFrom(0, 3)) <= 72);
  CHECK(bytesFor(longsFrom(0, 200'000)) == Approx(200'000 / 8).epsilon(0.4));
  CHECK(bytesFor(longsFrom(0, 10'000, 1LL << 33U)) == Approx(10'000 * 12).margin(10'000 * 4));
}

}  // namespace henge::test
