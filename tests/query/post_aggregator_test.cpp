#include "tests/query/aggregating.hpp"

namespace henge::test {
namespace {

/// Over visits(), the hours have 3, 2, 0 and 2 rows, whose sizes sum to 35, 7, null and 3.
std::string hourly(const std::string& postAggregators) {
  return postAggregated(Datasource(visits()), kCountAndSize + R"(,"granularity":"hour")", postAggregators);
}

std::string ofSizeAndRows(std::string_view type, std::string_view more = "") {
  return postAggregatorOf(type, fmt::format(R"("fields":[{},{}]{})", fieldOf("size"), fieldOf("rows"), more));
}

std::string computing(std::string_view expression, std::string_view more = "") {
  return postAggregatorOf("expression", fmt::format(R"("expression":"{}"{})", expression, more));
}

}  // namespace

TEST_CASE("Arithmetic is in doubles, from left to right, and null if any field is") {
  for (const auto& [fn, answer] : {std::pair("+", "38.0 | 9.0 | null | 5.0"),
                                   {"-", "32.0 | 5.0 | null | 1.0"},
                                   {"*", "105.0 | 14.0 | null | 6.0"},
                                   {"/", "11.666666666666666 | 3.5 | null | 1.5"},
                                   {"pow", "42875.0 | 49.0 | null | 9.0"}}) {
    CHECK(hourly(ofSizeAndRows("arithmetic", fmt::format(R"(,"fn":"{}")", fn))) == answer);
  }
  const auto twelveByRowsByTwo = [](std::string_view fn) {
    return hourly(postAggregatorOf("arithmetic", fmt::format(R"("fn":"{}","fields":[
        {{"type":"constant","value":12}}, {{"type":"finalizingFieldAccess","fieldName":"rows"}},
        {{"type":"expression","expression":"1 + 1"}}])",
                                                             fn)));
  };
  CHECK(twelveByRowsByTwo("/") == "2.0 | 3.0 | 0.0 | 3.0");
  CHECK(twelveByRowsByTwo("quotient") == "2.0 | 3.0 | Infinity | 3.0");
}

TEST_CASE("numericFirst ranks finite results above the infinities") {
  const auto ranked = [](std::string_view ordering) {
    return postAggregated(Datasource(visits()), kCount + R"(,"dimension":"page","metric":"p","threshold":3)",
                          computing("6.0 / (rows - 1)", fmt::format(R"(,"ordering":{})", ordering)), "topN");
  };
  CHECK(ranked("null") == "Infinity | Infinity | 6.0");
  CHECK(ranked(R"("numericFirst")") == "6.0 | 3.0 | Infinity");
}

TEST_CASE("Greatest and least skip nulls, and give their own type") {
  CHECK(hourly(ofSizeAndRows("doubleGreatest")) == "35.0 | 7.0 | 0.0 | 3.0");
  CHECK(hourly(ofSizeAndRows("doubleLeast")) == "3.0 | 2.0 | 0.0 | 2.0");
  CHECK(hourly(ofSizeAndRows("longLeast")) == "3 | 2 | 0 | 2");
  CHECK(hourly(postAggregatorOf("longGreatest",
                                R"("fields":[{"type":"expression","expression":"size / 2.0"}])")) ==
        "17 | 3 | null | 1");
}

TEST_CASE("An expression reads dimensions, aggregators and earlier post-aggregators") {
  CHECK(hourly(R"({"type":"constant","name":"k","value":10},)" + computing("size * k / nvl(rows, 1)")) ==
        "116 | 35 | null | 15");
  CHECK(postAggregated(Datasource(visits()), kCount + R"(,"dimensions":["page"])",
                       computing("page + ':' + cast(rows, 'STRING')"),
                       "groupBy") == "null | cart:2 | help:1 | home:3");
}

TEST_CASE("An expression's result is converted to its outputType") {
  for (const auto& [type, answer] : {std::pair("LONG", "1 | 0 | 0 | 0"),
                                     {"FLOAT", "1.0 | 0.6666667 | 0.0 | 0.6666667"},
                                     {"ARRAY<LONG>", "[1] | [0] | [0] | [0]"}}) {
    CHECK(hourly(computing("rows / 3.0", fmt::format(R"(,"outputType":"{}")", type))) == answer);
  }
}

TEST_CASE("A post-aggregator that cannot work is refused by name") {
  for (const auto& [postAggregator, phrase] :
       {std::pair(postAggregatorOf("javascript", R"("function":"f")"), "[javascript] is not supported"),
        {ofSizeAndRows("arithmetic", R"(,"fn":"%")"), "[%] is not supported"},
        {postAggregatorOf("longLeast", R"("fields":[])"), "fields]: must list 1 to 1000"},
        {postAggregatorOf("fieldAccess", R"("fieldName":"p")"), "[p] is not a dimension, an aggregator or"},
        {computing("rows + absent"), "[absent] is not a dimension, an aggregator or"},
        {computing("rows +"), "[0].expression]"},
        {computing("rows", R"(,"outputType":"TEXT")"), "[TEXT] is not supported"},
        {computing("size / (rows - 2)"), "divides a whole number by zero"}}) {
    CHECK_FAILS(hourly(postAggregator), InvalidInput, phrase);
  }
}

TEST_CASE("An aggregator can read an expression in place of a field") {
  Datasource data(visits());
  CHECK(data.values("timeseries",
                    R"json("virtualColumns":[{"type":"expression","name":"v","expression":"size % 2"}],
      "aggregations":[{"type":"longSum","name":"a","expression":"size / 2"},
                      {"type":"doubleMax","name":"b","expression":"size * v + 0.5"},
                      {"type":"exactDistinct","name":"c","expression":"page + tags"},
                      {"type":"exactDistinct","name":"d","expression":"cast(tags, 'ARRAY<STRING>')"},
                      {"type":"thetaSketch","name":"e","expression":"cast(tags, 'ARRAY<STRING>')"}])json") ==
        "21 7.5 6 3 3.0");
}

}  // namespace henge::test
