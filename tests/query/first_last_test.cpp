#include "query/aggregators/row_metric.hpp"
#include "tests/query/aggregating.hpp"

namespace henge::test {
namespace {

std::string picksOf(const std::string& type, std::string_view field, std::string_view more = "") {
  return aggregations({aggregatorOf(type + "First", field, more), aggregatorOf(type + "Last", field, more),
                       aggregatorOf(type + "Any", field, more)});
}

}  // namespace

TEST_CASE("First and last go by time across segments, convert to their type, and may be null") {
  Datasource data({tableOf("g:STRING x:LONG", R"(["2024-02","a",3], ["2024-05","b",null])"),
                   tableOf("g:STRING x:DOUBLE", R"(["2024-01","a",-1.1], ["2024-04","b",0.5])"),
                   tableOf("g:STRING x:STRING", R"(["2024-03","a","2.5"], ["2024-06","c","word"])")});
  const auto byG = [&](const std::string& type) {
    return data.values("groupBy", picksOf(type, "x") + R"(,"dimensions":["g"])");
  };
  CHECK(byG("long") == "a -1 2 -1 | b 0 null 0 | c null null null");
  CHECK(byG("double") == "a -1.1 2.5 -1.1 | b 0.5 null 0.5 | c null null null");
  CHECK(byG("float") == byG("double"));
  CHECK(byG("string") == "a -1.1 2.5 -1.1 | b 0.5 null 0.5 | c word word word");
  CHECK(data.values("timeseries", picksOf("long", "x") + R"(,"intervals":"2020/2021")") == "null null null");
}

TEST_CASE("A timeColumn replaces the time, rows without one are skipped, and ties go by stored order") {
  Datasource data({tableOf("x:STRING at:LONG", R"(["2024-01","a",null], ["2024-02","b",9], ["2024-03","c",9],
                                                  ["2024-04","d",-5], ["2024-05","e",-5], ["2024-06","f",0])")});
  CHECK(data.values("timeseries", picksOf("string", "x", R"(,"timeColumn":"at")")) == "d c a");
  CHECK(data.values("timeseries", picksOf("string", "x", R"(,"timeColumn":"absent")")) == "null null a");
}

TEST_CASE("Ties are broken alike in whichever order states are merged") {
  for (const auto& [type, winner] : {std::pair("longFirst", 10), {"longLast", 30}}) {
    const auto aggregator = makeAggregator(specOf(aggregatorOf(type, "x")));
    const auto parts = aggregator->makeAccumulator(true);
    parts->resize(3);
    parts->add({.values = {.longs = {10, 20, 30}}, .times = {.longs = {7, 7, 7}}, .places = {1, 2, 3}},
               sequence(3));
    auto order = sequence(3);
    do {
      const auto merged = aggregator->makeAccumulator(true);
      merged->resize(1);
      merged->mergeFrom(*parts, order, Buffer<std::uint32_t>(3, 0));
      CHECK(onlyValueOf(merged->results(sequence(1))) == Value(std::int64_t{winner}));
    } while (std::ranges::next_permutation(order).found);
  }
}

TEST_CASE("Text is cut between characters, and a row's several values are joined") {
  Datasource data({tableOf("x:STRING", R"(["2024",["a","b"]], ["2025","añb"])")});
  CHECK(data.values("timeseries", picksOf("string", "x")) == "[a, b] añb [a, b]");
  CHECK(data.values("timeseries", picksOf("string", "x", R"(,"maxStringBytes":2)")) == "[a a [a");
  CHECK(data.values("timeseries", picksOf("string", "x", R"(,"aggregateMultipleValues":false)")) ==
        "[a, b] añb a");
}

TEST_CASE("A stored value keeps its own time, also beside segments of plain values") {
  auto rolledUp = tableOf("x:DOUBLE", R"(["2024",1.5], ["2024",2.5])");
  const auto eventTimes = tableOf("", R"(["2024-09"], ["2024-03"])").find(kTimeColumn);
  RowMetric metric(specOf(aggregatorOf("doubleLast", "x")), eventTimes);
  metric.add(std::array{rolledUp.find("x")}, sequence(2));
  rolledUp.set("x", metric.stored());
  Datasource data({rolledUp, tableOf("x:LONG", R"(["2024-02",7], ["2024-08",8])")});
  CHECK(data.values("timeseries", picksOf("long", "x")) == "7 1 7");
  CHECK(data.values("timeseries", picksOf("string", "x")) == "7 1.5 7");
}

TEST_CASE("doubleMean skips nulls and is 0 for no values, and min and max are of doubles") {
  Datasource data(visits());
  CHECK(data.values("groupBy", aggregations({aggregatorOf("doubleMean", "size"), aggregatorOf("min", "size"),
                                             aggregatorOf("max", "size")}) +
                                   R"(,"dimensions":["tags"])") ==
        "null 7.0 7.0 7.0 | a 5.333333333333333 1.0 10.0 | b 10.666666666666666 2.0 20.0 | c 20.0 20.0 20.0");
  CHECK(data.values("timeseries", aggregations({aggregatorOf("doubleMean", "absent")})) == "0.0");
}

}  // namespace henge::test
