#include "tests/query/samples.hpp"

namespace henge::test {

TEST_CASE("A groupBy gives groups by time, then key, and no empty buckets") {
  Datasource data(visits());
  const auto pages = kCount + R"(,"dimensions":["page"])";
  CHECK(data.ask(queryOf("groupBy", pages + R"(,"intervals":"2024-01-01T02/2025")")) ==
        R"([{"version":"v1","timestamp":"2024-01-01T02:00:00.000Z","event":{"page":"cart","rows":1}},)"
        R"({"version":"v1","timestamp":"2024-01-01T02:00:00.000Z","event":{"page":"home","rows":1}}])"
        "\n");
  CHECK(data.values("groupBy", pages + R"(,"granularity":"hour")") ==
        "cart 1 | home 2 | null 1 | help 1 | cart 1 | home 1");
  CHECK(data.values("groupBy", pages + R"(,"granularity":"hour","context":{"sortByDimsFirst":true})") ==
        "null 1 | cart 1 | cart 1 | help 1 | home 2 | home 1");
  CHECK(data.values("groupBy", kCount + R"(,"dimensions":["page"],"filter":{"type":"false"})").empty());
  CHECK(data.values("groupBy", kCount + R"(,"filter":{"type":"false"})") == "0");
}

TEST_CASE("A multi-value row joins the group of each of its values, also of those the filter did not name") {
  Datasource data(visits());
  CHECK(data.values("groupBy", kCountAndSize + R"(,"dimensions":["tags"])") ==
        "null 1 7 | a 3 16 | b 3 32 | c 2 20");
  CHECK(data.values("groupBy", kCount + R"(,"dimensions":["tags",{"dimension":"tags","outputName":"again"}],
          "filter":{"type":"selector","dimension":"tags","value":"c"})") == "b b 1 | b c 1 | c b 1 | c c 2");
}

TEST_CASE("A dimension is read as its outputType, whatever each segment holds") {
  Datasource data({tableOf("x:LONG", R"(["2024",10], ["2024",9], ["2024",null])"),
                   tableOf("x:STRING", R"(["2024","10"], ["2024","word"])"),
                   tableOf("x:DOUBLE", R"(["2024",9.5], ["2024",10])"), tableOf("", R"(["2024"])"),
                   tableOf("x:LONG", R"(["2024",null])")});
  const auto as = [&](const std::string& type) {
    return data.values("groupBy",
                       kCount + R"(,"dimensions":[{"dimension":"x","outputType":")" + type + "\"}]");
  };
  CHECK(as("STRING") == "null 3 | 10 2 | 10.0 1 | 9 1 | 9.5 1 | word 1");
  CHECK(as("LONG") == "null 4 | 9 2 | 10 3");
  CHECK(as("DOUBLE") == "null 4 | 9.0 1 | 9.5 1 | 10.0 3");
  CHECK(as("FLOAT") == "null 4 | 9.0 1 | 9.5 1 | 10.0 3");
}

TEST_CASE("Long keys may lie anywhere in their range") {
  const auto grouped = [](std::string_view rows) {
    Datasource data({tableOf("x:LONG", rows), tableOf("x:LONG", rows)});
    return data.values("groupBy", kCount + R"(,"dimensions":[{"dimension":"x","outputType":"LONG"},
                                                             {"dimension":"x","outputName":"text"}])");
  };
  CHECK(grouped(R"(["2024",null])") == "null null 2");
  CHECK(grouped(R"(["2024",9223372036854775807])") == "9223372036854775807 9223372036854775807 2");
  CHECK(grouped(R"(["2024",9223372036854775807], ["2024",-9223372036854775808], ["2024",null])") ==
        "null null 2 | -9223372036854775808 -9223372036854775808 2 | 9223372036854775807 9223372036854775807 "
        "2");
}

TEST_CASE("A limitSpec orders, skips and cuts") {
  Datasource data(visits());
  const auto limited = [&](const std::string& spec) {
    return data.values("groupBy", kCountAndSize + R"(,"dimensions":["page"],"limitSpec":)" + spec);
  };
  CHECK(limited(R"({"type":"default","limit":2,"offset":1})") == "cart 2 7 | help 1 null");
  CHECK(limited(R"({"offset":3})") == "home 3 31");
  CHECK(limited(R"({"offset":9,"limit":9223372036854775807})").empty());
  CHECK(limited(R"({"columns":["size"],"limit":3})") == "help 1 null | null 1 7 | cart 2 7");
  CHECK(limited(R"({"columns":["rows",{"dimension":"page","direction":"DESC"}]})") ==
        "help 1 null | null 1 7 | cart 2 7 | home 3 31");
}

TEST_CASE("A limitSpec orders a numeric dimension as text unless told otherwise") {
  Datasource data(visits());
  const std::string sizes = R"("dimensions":[{"dimension":"size","outputType":"LONG"}],"limitSpec":)";
  CHECK(data.values("groupBy", sizes + R"({"limit":4,"columns":["size"]})") == "null | 1 | 10 | 2");
  CHECK(data.values("groupBy",
                    sizes + R"({"limit":4,"columns":[{"dimension":"size","dimensionOrder":"numeric"}]})") ==
        "null | 1 | 2 | 5");
}

TEST_CASE("A limitSpec orders within each bucket, and limits the whole answer") {
  Datasource data(visits());
  const auto largest = kCountAndSize + R"(,"dimensions":["page"],"granularity":"hour",
      "limitSpec":{"limit":3,"columns":[{"dimension":"size","direction":"descending"}]})";
  CHECK(data.values("groupBy", largest) == "home 2 30 | cart 1 5 | null 1 7");
  CHECK(data.values("groupBy", largest + R"(,"context":{"sortByDimsFirst":true})") ==
        "home 2 30 | null 1 7 | cart 1 5");
}

TEST_CASE("A having spec keeps groups, and has no unknown") {
  Datasource data(visits());
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"type":"greaterThan","aggregation":"size","value":7})", "home 3 31"},
      {R"({"type":"lessThan","aggregation":"size","value":7.5})", "null 1 7 | cart 2 7"},
      {R"({"type":"equalTo","aggregation":"rows","value":2.0})", "cart 2 7"},
      {R"({"type":"equalTo","aggregation":"size","value":null})", "help 1 null"},
      {R"({"type":"not","havingSpec":{"type":"lessThan","aggregation":"size","value":8}})",
       "help 1 null | home 3 31"},
      {R"({"type":"dimSelector","dimension":"page","value":null})", "null 1 7"},
      {R"({"type":"and","havingSpecs":[{"type":"always"},{"type":"equalTo","aggregation":"rows","value":3}]})",
       "home 3 31"},
      {R"({"type":"or","havingSpecs":[{"type":"never"},{"type":"equalTo","aggregation":"rows","value":3}]})",
       "home 3 31"},
      {R"({"type":"filter","filter":{"type":"like","dimension":"page","pattern":"h%"}})",
       "help 1 null | home 3 31"},
      {R"({"type":"filter","filter":{"type":"bound","dimension":"size","upper":7,"ordering":"numeric"}})",
       "null 1 7 | cart 2 7"},
  };
  const auto pages = kCountAndSize + R"(,"dimensions":["page"],"having":)";
  for (const auto& [having, expected] : cases) {
    CAPTURE(having);
    CHECK(data.values("groupBy", pages + having) == expected);
  }
  CHECK(data.values("groupBy", pages + R"({"type":"filter","filter":
          {"type":"equals","column":"__time","matchValueType":"LONG","matchValue":1704078000000}},
          "granularity":"hour","limitSpec":{"limit":1})") == "cart 1 2");
}

TEST_CASE("Groups and their leaders are exact where there are too many for one table or one chunk") {
  Datasource data({numbered(70'000), numbered(40'000)});
  const std::string sums = R"("aggregations":[{"type":"longSum","name":"sum","fieldName":"id"}],)";
  CHECK(data.values("topN", sums + R"("dimension":"id","metric":"sum","threshold":2)") ==
        "39999 79998 | 39998 79996");
  CHECK(data.values("groupBy", sums + R"("dimensions":[{"dimension":"id","outputType":"DOUBLE"}],
          "limitSpec":{"offset":69999})") == "69999.0 69999");
}

}  // namespace henge::test
