#include "tests/query/samples.hpp"

namespace henge::test {
namespace {

/// The sum, least and greatest of `x`, as that type.
std::string foldsOf(std::string_view type) {
  return fmt::format(R"("aggregations":[{{"type":"{0}Sum","name":"sum","fieldName":"x"}},
      {{"type":"{0}Min","name":"min","fieldName":"x"}},{{"type":"{0}Max","name":"max","fieldName":"x"}}])",
                     type);
}

std::string arithmetic(std::string_view function, std::string_view operands) {
  return fmt::format(R"({{"type":"arithmetic","name":"result","fn":"{}","fields":[{}]}})", function,
                     operands);
}

}  // namespace

TEST_CASE("Aggregators convert each value to their type, skip nulls, and give null for no values") {
  Datasource data({tableOf("g:STRING x:LONG", R"(["2024","a",3], ["2024","a",null], ["2024","b",null])"),
                   tableOf("g:STRING x:DOUBLE", R"(["2024","a",-1.75], ["2024","c",0.5])"),
                   tableOf("g:STRING x:STRING", R"(["2024","a",["2.5","4"]], ["2024","a","word"])"),
                   tableOf("g:STRING", R"(["2024","b"])")});
  const std::string byG = R"(,"dimensions":["g"])";
  CHECK(data.values("timeseries", foldsOf("long")) == "8 -1 4");
  CHECK(data.values("groupBy", foldsOf("long") + byG) == "a 8 -1 4 | b null null null | c 0 0 0");
  for (const auto* type : {"double", "float"}) {
    CHECK(data.values("timeseries", foldsOf(type)) == "8.25 -1.75 4.0");
    CHECK(data.values("groupBy", foldsOf(type) + byG) ==
          "a 7.75 -1.75 4.0 | b null null null | c 0.5 0.5 0.5");
  }
}

TEST_CASE("Long sums wrap, floats are rounded once, and NaN wins") {
  const auto folded = [](std::string_view type, std::string_view schema, std::string_view first,
                         std::string_view second) {
    return Datasource({tableOf(schema, first), tableOf(schema, second)}).values("timeseries", foldsOf(type));
  };
  CHECK(folded("long", "x:LONG", R"(["2024",9223372036854775807])", R"(["2024",1])") ==
        "-9223372036854775808 1 9223372036854775807");
  CHECK(folded("float", "x:LONG", R"(["2024",16777216], ["2024",1])", R"(["2024",1])") ==
        "1.6777218E7 1.0 1.6777216E7");
  CHECK(folded("double", "x:DOUBLE", R"(["2024","NaN"], ["2024",1])", R"(["2024",2])") == "NaN NaN NaN");
}

TEST_CASE("A filtered aggregator sees only its rows, and takes the outer name if there is one") {
  Datasource data(visits());
  const std::string filtered = R"("aggregations":[
      {"type":"filtered","filter":{"type":"selector","dimension":"page","value":"home"},
       "aggregator":{"type":"count","name":"homes"}},
      {"type":"filtered","name":"outer","filter":{"type":"selector","dimension":"page","value":"home"},
       "aggregator":{"type":"filtered","filter":{"type":"selector","dimension":"tags","value":"a"},
                     "aggregator":{"type":"longSum","name":"inner","fieldName":"size"}}}])";
  CHECK_THAT(data.ask(queryOf("timeseries", filtered)), Catch::Contains(R"({"homes":3,"outer":11})"));
  CHECK(data.values("groupBy", filtered + R"(,"dimensions":["tags"])") ==
        "null 0 null | a 2 11 | b 2 10 | c 1 null");
}

TEST_CASE("Arithmetic folds from the left, and also runs on filled buckets") {
  Datasource data(visits());
  const auto computed = [&](std::string_view function) {
    return data.values("timeseries", kCountAndSize +
                                         R"(,"granularity":"hour","intervals":"2024-01-01T02/2025",
        "postAggregations":[)" + arithmetic(function, R"({"type":"constant","value":8},
        {"type":"fieldAccess","fieldName":"rows"},{"type":"constant","value":0.5})") +
                                         "]");
  };
  CHECK(computed("+") == "0 null 8.5 | 2 3 10.5");
  CHECK(computed("-") == "0 null 7.5 | 2 3 5.5");
  CHECK(computed("*") == "0 null 0.0 | 2 3 8.0");
  CHECK(computed("/") == "0 null 0.0 | 2 3 8.0");
  CHECK(computed("quotient") == "0 null Infinity | 2 3 8.0");
  CHECK(computed("pow") == "0 null 1.0 | 2 3 8.0");
}

TEST_CASE("A post-aggregator reads earlier ones, and is null if an operand is") {
  Datasource data(visits());
  CHECK(data.values("groupBy", kCountAndSize + R"(,"dimensions":["page"],"limitSpec":{"columns":["result"]},
          "postAggregations":[{"type":"constant","name":"two","value":2},)" +
                                   arithmetic("*", R"({"type":"fieldAccess","fieldName":"two"},
          {"type":"finalizingFieldAccess","fieldName":"size"})") +
                                   "]") ==
        "help 1 null 2 null | null 1 7 2 14.0 | cart 2 7 2 14.0 | home 3 31 2 62.0");
}

TEST_CASE("Arithmetic as deep and as wide as a query may have it does not overflow the stack") {
  const std::string one = R"({"type":"constant","value":1})";
  std::string ones;
  for (int operand = 1; operand < 1000; ++operand) {
    ones.append(",").append(one);
  }
  auto sum = one;
  for (int level = 0; level < 90; ++level) {
    sum = arithmetic("+", sum.append(ones));
  }
  MemoryBudget memory(kGiB);
  InlineExecutor executor;
  const SystemClock clock;
  const auto query = queryOf("timeseries", R"("postAggregations":[)" + sum + "]");
  CHECK(valuesIn(Datasource({}).ask(query, {}, {memory, executor, clock})) == "89911.0");
}

}  // namespace henge::test
