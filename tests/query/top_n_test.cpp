#include "tests/query/samples.hpp"

namespace henge::test {
namespace {

std::string topPages(Datasource& data, std::string_view metric, int threshold = 10) {
  return data.values("topN", fmt::format(R"({},"dimension":"page","metric":{},"threshold":{})", kCountAndSize,
                                         metric, threshold));
}

}  // namespace

TEST_CASE("A topN lists each bucket's leaders, and nothing for an empty bucket") {
  Datasource data(visits());
  const auto hourly = kCount + R"(,"granularity":"hour","metric":"rows","threshold":1,
      "dimension":{"type":"default","dimension":"page","outputName":"p"})";
  CHECK(data.ask(queryOf("topN", hourly)) ==
        R"([{"timestamp":"2024-01-01T00:00:00.000Z","result":[{"p":"home","rows":2}]},)"
        R"({"timestamp":"2024-01-01T01:00:00.000Z","result":[{"p":null,"rows":1}]},)"
        R"({"timestamp":"2024-01-01T02:00:00.000Z","result":[]},)"
        R"({"timestamp":"2024-01-01T03:00:00.000Z","result":[{"p":"cart","rows":1}]}])"
        "\n");
  CHECK(data.timedValues("topN", kCount + R"(,"dimension":"page","metric":"rows","threshold":1,
          "filter":{"type":"false"})") == "2024-01-01T00:10:00.000Z");
}

TEST_CASE("A topN breaks ties by ascending key, and puts a null metric last either way") {
  Datasource data(visits());
  CHECK(topPages(data, R"("size")") == "home 3 31 | null 1 7 | cart 2 7 | help 1 null");
  CHECK(topPages(data, R"({"type":"numeric","metric":"size"})", 2) == "home 3 31 | null 1 7");
  CHECK(topPages(data, R"({"type":"inverted","metric":"size"})") ==
        "null 1 7 | cart 2 7 | home 3 31 | help 1 null");
}

TEST_CASE("A topN finds a leader that leads in no segment") {
  const auto segment = [](const char* local) {
    return tableOf("page:STRING size:LONG", fmt::format(R"(["2024","{}",5], ["2024","steady",2])", local));
  };
  Datasource data({segment("a"), segment("b"), segment("c")});
  CHECK(topPages(data, R"("size")", 1) == "steady 3 6");
}

TEST_CASE("A topN by dimension puts null first either way, and pages with previousStop") {
  Datasource data(visits());
  CHECK(topPages(data, R"({"type":"dimension"})", 2) == "null 1 7 | cart 2 7");
  CHECK(topPages(data, R"({"type":"lexicographic","previousStop":"cart"})", 1) == "help 1 null");
  CHECK(topPages(data, R"({"type":"inverted","metric":{"type":"dimension"}})", 3) ==
        "null 1 7 | home 3 31 | help 1 null");
}

TEST_CASE("A dimension can be ranked in each ordering") {
  Datasource data({tableOf("x:STRING", R"(["2024","10"], ["2024","a10"], ["2024","B"])"),
                   tableOf("x:STRING", R"(["2024","9"], ["2024","a9"], ["2024","-1.5"])")});
  const auto ranked = [&](const std::string& metric) {
    return data.values("topN", R"("dimension":"x","threshold":9,"metric":)" + metric);
  };
  CHECK(ranked(R"({"type":"dimension","ordering":"lexicographic"})") == "-1.5 | 10 | 9 | B | a10 | a9");
  CHECK(ranked(R"({"type":"dimension","ordering":"numeric"})") == "B | a10 | a9 | -1.5 | 9 | 10");
  CHECK(ranked(R"({"type":"dimension","ordering":"strlen"})") == "9 | B | 10 | a9 | a10 | -1.5");
  CHECK(ranked(R"({"type":"alphaNumeric"})") == "9 | 10 | -1.5 | a9 | a10 | B");
  CHECK(ranked(R"({"type":"dimension","ordering":"numeric","previousStop":"-1.5"})") == "9 | 10");
}

TEST_CASE("Versions are ordered as Maven orders them") {
  const std::array ascending{"1-a2",     "1-alpha10", "1.0-beta", "1-M1", "1.0.0-RC1", "1-SNAPSHOT",
                             "1",        "1-sp",      "1-a",      "1-2",  "1.0.1",     "1.9",
                             "1.10-rc1", "1.10",      "9.0",      "10.0"};
  for (std::size_t at = 1; at < ascending.size(); ++at) {
    CAPTURE(ascending[at]);
    CHECK(std::is_lt(compareText(ascending[at - 1], ascending[at], Ordering::Version)));
  }
  CHECK(std::is_eq(compareText("1.0.Final", "01", Ordering::Version)));
  Datasource data({tableOf("app:STRING", R"(["2024","1.10"], ["2024","1.9"], ["2024","1.10-rc1"])")});
  CHECK(data.values("topN", R"("dimension":"app","threshold":3,
                               "metric":{"type":"dimension","ordering":"version"})") ==
        "1.9 | 1.10-rc1 | 1.10");
}

TEST_CASE("numericFirst ranks finite values, then NaN, then the infinities") {
  Datasource data({tableOf("page:STRING size:LONG", R"(["2024","a",1], ["2024","b",0], ["2024","c",-1])"),
                   tableOf("page:STRING size:LONG one:LONG", R"(["2024","d",-4,1])")});
  const auto ranked = [&](std::string_view ordering) {
    return data.values("topN", fmt::format(R"("dimension":"page","threshold":9,"metric":"ratio",
        "aggregations":[{{"type":"longSum","name":"size","fieldName":"size"}},
          {{"type":"filtered","filter":{{"type":"selector","dimension":"one","value":1}},
           "aggregator":{{"type":"count","name":"ones"}}}}],
        "postAggregations":[{{"type":"arithmetic","name":"ratio","fn":"quotient","ordering":{},"fields":[
          {{"type":"fieldAccess","fieldName":"size"}},{{"type":"fieldAccess","fieldName":"ones"}}]}}])",
                                           ordering));
  };
  CHECK(ranked("null") == "b 0 0 NaN | a 1 0 Infinity | d -4 1 -4.0 | c -1 0 -Infinity");
  CHECK(ranked(R"("numericFirst")") == "d -4 1 -4.0 | b 0 0 NaN | a 1 0 Infinity | c -1 0 -Infinity");
}

}  // namespace henge::test
