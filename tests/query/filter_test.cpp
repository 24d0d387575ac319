#include "tests/query/filtering.hpp"

namespace henge::test {

TEST_CASE("Filters on text treat null and a missing column alike, and the empty string as a value") {
  checkFilters(
      {cellsOfType("STRING", 1, {R"("b")", "null", R"("")", R"("a")"}), cellsOfType("STRING", 5, {R"("c")"}),
       tableOf("id:LONG", R"(["2024",6])")},
      {{R"({"type":"selector","dimension":"x","value":"a"})", "4", "135"},
       {R"({"type":"selector","dimension":"x","value":""})", "3", "145"},
       {R"({"type":"selector","dimension":"x","value":null})", "26", "1345"},
       {R"({"type":"equals","column":"x","matchValueType":"STRING","matchValue":"c"})", "5", "134"},
       {R"({"type":"null","column":"x"})", "26", "1345"},
       {R"({"type":"in","dimension":"x","values":["a","c","z"]})", "45", "13"},
       {R"({"type":"in","dimension":"x","values":["a",null]})", "246", "135"},
       {R"({"type":"in","dimension":"x","values":[]})", "", "1345"},
       {R"({"type":"range","column":"x","matchValueType":"STRING","upper":"b","upperOpen":true})", "34",
        "15"},
       {R"({"type":"range","column":"x","matchValueType":"STRING","lower":"c","upper":"a"})", "", "1345"},
       {R"({"type":"bound","dimension":"x","upper":"a"})", "2346", "15"},
       {R"({"type":"bound","dimension":"x","lower":"a","lowerStrict":true,"upper":"c"})", "15", "2346"},
       {R"({"type":"like","dimension":"x","pattern":"%"})", "1345", ""},
       {R"({"type":"true"})", "123456", ""},
       {R"({"type":"false"})", "", "123456"}});
}

TEST_CASE("Filters on numbers compare exactly, and a null number is unknown even to a bound") {
  checkFilters(
      {cellsOfType("LONG", 1, {"-3", "null", "10", "9007199254740993"}), cellsOfType("LONG", 5, {"null"})},
      {{R"({"type":"selector","dimension":"x","value":"10.0"})", "3", "14"},
       {R"({"type":"selector","dimension":"x","value":"word"})", "", "134"},
       {R"({"type":"selector","dimension":"x","value":9007199254740992})", "", "134"},
       {R"({"type":"null","column":"x"})", "25", "134"},
       {R"({"type":"in","dimension":"x","values":[1,2,3,4,-3,9007199254740993]})", "14", "3"},
       {R"({"type":"equals","column":"x","matchValueType":"DOUBLE","matchValue":10.5})", "", "134"},
       {R"({"type":"range","column":"x","matchValueType":"DOUBLE","lower":-2.5,"upper":10.5})", "3", "14"},
       {R"({"type":"range","column":"x","matchValueType":"LONG","lower":10,"lowerOpen":true})", "4", "13"},
       {R"({"type":"bound","dimension":"x","upper":"9","ordering":"numeric"})", "1", "34"},
       {R"({"type":"bound","dimension":"x","lower":"9","ordering":"numeric"})", "34", "1"},
       {R"({"type":"bound","dimension":"x","upper":"9"})", "13", "4"},
       {R"({"type":"like","dimension":"x","pattern":"%3"})", "14", "3"}});
}

TEST_CASE("A filter's numbers are rounded as the column's were") {
  checkFilters({cellsOfType("FLOAT", 1, {"0.1", "0.2", "null"}), cellsOfType("DOUBLE", 4, {"0.1", "0.2"})},
               {{R"({"type":"selector","dimension":"x","value":"0.1"})", "14", "25"},
                {R"({"type":"bound","dimension":"x","lower":0.1,"lowerStrict":true,"ordering":"numeric"})",
                 "25", "14"},
                {R"({"type":"like","dimension":"x","pattern":"0.2"})", "25", "14"}});
}

TEST_CASE("No number lies beyond an infinity") {
  const auto rangeOf = [](std::string_view edge) {
    return fmt::format(R"({{"type":"range","column":"x","matchValueType":"DOUBLE",{}}})", edge);
  };
  checkFilters({cellsOfType("DOUBLE", 1, {R"("-Infinity")", "0", R"("Infinity")"})},
               {{rangeOf(R"("lower":"Infinity","lowerOpen":true)"), "", "123"},
                {rangeOf(R"("lower":"Infinity")"), "3", "12"},
                {rangeOf(R"("upper":"-Infinity","upperOpen":true)"), "", "123"},
                {rangeOf(R"("upper":"-Infinity")"), "1", "23"}});
}

TEST_CASE("Filters follow a column whose type differs between segments") {
  checkFilters({cellsOfType("STRING", 1, {R"("10")", R"("10.0")", R"("9")", R"("word")"}),
                cellsOfType("LONG", 5, {"10", "9"}), cellsOfType("DOUBLE", 7, {"10", "9.5"})},
               {{R"({"type":"selector","dimension":"x","value":10})", "157", "23468"},
                {R"({"type":"equals","column":"x","matchValueType":"LONG","matchValue":10})", "1257", "3468"},
                {R"({"type":"range","column":"x","matchValueType":"DOUBLE","lower":9.5})", "12578", "346"},
                {R"({"type":"range","column":"x","matchValueType":"LONG","upper":9})", "346", "12578"},
                {R"({"type":"range","column":"x","matchValueType":"STRING","lower":"9"})", "3468", "1257"},
                {R"({"type":"bound","dimension":"x","upper":9,"ordering":"numeric"})", "346", "12578"},
                {R"({"type":"or","fields":[{"type":"selector","dimension":"x","value":"10"},
                    {"type":"equals","column":"x","matchValueType":"LONG","matchValue":9}]})",
                 "13567", "248"}});
}

TEST_CASE("A multi-value row passes a test if any of its values does") {
  checkFilters(
      {cellsOfType("STRING", 1, {R"(["a","b"])", R"(["b","c"])", "null", R"([null,"c"])", R"("a")"})},
      {{R"({"type":"selector","dimension":"x","value":"a"})", "15", "2"},
       {R"({"type":"null","column":"x"})", "34", "125"},
       {R"({"type":"bound","dimension":"x","lower":"c"})", "24", "135"},
       {R"({"type":"like","dimension":"x","pattern":"b%"})", "12", "5"},
       {R"({"type":"and","fields":[{"type":"selector","dimension":"x","value":"a"},
                                            {"type":"selector","dimension":"x","value":"b"}]})",
        "1", "25"}});
}

TEST_CASE("And, or and not have three values") {
  const std::string parts = R"("fields":[{"type":"selector","dimension":"x","value":"y"},
                                         {"type":"selector","dimension":"z","value":"y"}]})";
  checkFilters({tableOf("id:LONG x:STRING z:STRING",
                        R"(["2024",1,"y","y"], ["2024",2,"y","n"], ["2024",3,"y",null], ["2024",4,"n","n"],
                           ["2024",5,"n",null], ["2024",6,null,null])")},
               {{R"({"type":"and",)" + parts, "1", "245"}, {R"({"type":"or",)" + parts, "123", "4"}});
}

TEST_CASE("Like takes wildcards, an escape and letters of several bytes") {
  const auto like = [](std::string_view pattern) {
    return fmt::format(R"({{"type":"like","dimension":"x","pattern":"{}","escape":"§"}})", pattern);
  };
  checkFilters({cellsOfType("STRING", 1, {R"("aba")", R"("a")", R"("a%")", R"("aé")", R"("a\n.")"})},
               {{like("a"), "2", "1345"},
                {like("a%a"), "1", "2345"},
                {like("%b%"), "1", "2345"},
                {like("a_"), "34", "125"},
                {like("a§%"), "3", "1245"},
                {like("__."), "5", "1234"},
                {like("A%"), "", "12345"}});
}

TEST_CASE("A list spelled as many selectors filters as one test") {
  Datasource data({numbered(5000)});
  std::string selectors;
  std::string negations;
  for (int id = 0; id < 2000; id += 2) {
    const auto selector = fmt::format(R"({{"type":"selector","dimension":"id","value":{}}})", id);
    selectors += selector + ',';
    negations += R"({"type":"not","field":)" + selector + "},";
  }
  CHECK(data.values("timeseries", kCount + R"(,"filter":{"type":"or","fields":[)" + selectors +
                                      R"({"type":"selector","dimension":"key","value":2919}]})") == "1001");
  CHECK(data.values("timeseries", kCount + R"(,"filter":{"type":"and","fields":[)" + negations +
                                      R"({"type":"true"}]})") == "4000");
}

}  // namespace henge::test
