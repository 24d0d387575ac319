#include "base/array.hpp"
#include "query/expression/cast.hpp"
#include "tests/query/filtering.hpp"

namespace henge::test {
namespace {

using Cell = std::optional<std::vector<Value>>;

Table arrayCells(ValueType elementType, int firstId, const std::vector<Cell>& cells) {
  std::vector<Value> arrays;
  arrays.reserve(cells.size());
  for (const auto& cell : cells) {
    arrays.push_back(cell ? Value(encodeArray(*cell, elementType)) : Value());
  }
  auto table = cellsOfType("LONG", firstId, std::vector<std::string_view>(cells.size(), "null"));
  table.set("x", columnOfValues(arrays, arrayTypeOf(elementType)));
  return table;
}

std::string searchFor(std::string_view spec) {
  return fmt::format(R"({{"type":"search","dimension":"x","query":{{"type":{}}}}})", spec);
}

std::string expressionFilter(std::string_view source) {
  return fmt::format(R"({{"type":"expression","expression":"{}"}})", source);
}

}  // namespace

TEST_CASE("Regex and search filters look anywhere in the text, of numbers too") {
  checkFilters({cellsOfType("STRING", 1, {R"("Été 1")", R"("a.b")", R"("")", "null", R"(["ab","b1"])"}),
                cellsOfType("DOUBLE", 6, {"1", "null"})},
               {{R"({"type":"regex","dimension":"x","pattern":"a.b|1$"})", "125", "36"},
                {R"({"type":"regex","dimension":"x","pattern":"^1\\.0$"})", "6", "1235"},
                {R"({"type":"regex","dimension":"x","pattern":""})", "12356", ""},
                {searchFor(R"("contains","value":"éTÉ")"), "1", "2356"},
                {searchFor(R"("contains","value":"été","caseSensitive":"true")"), "", "12356"},
                {searchFor(R"("insensitive_contains","value":".")"), "26", "135"},
                {searchFor(R"("fragment","values":["B","a"])"), "25", "136"},
                {searchFor(R"("fragment","values":["a","1"],"caseSensitive":true)"), "", "12356"},
                {searchFor(R"("regex","pattern":"^b")"), "5", "1236"},
                {searchFor(R"("all")"), "12356", ""}});
}

TEST_CASE("Regular expressions take Java's spellings, and refuse those that would mean something else") {
  const auto regex = [](std::string_view pattern) {
    return fmt::format(R"({{"type":"regex","dimension":"x","pattern":"{}"}})", pattern);
  };
  const std::vector segments{cellsOfType("STRING", 1, {R"("a1")", R"("é")", R"("[&&]")", R"("(?<")"})};
  checkFilters(segments, {{regex(R"(^(?<letter>\\p{Alpha})[\\p{Digit}_]$)"), "1", "234"},
                          {regex(R"(^\\P{Punct}+$)"), "12", "34"},
                          {regex(R"([\\u00e0-\\u00FF])"), "2", "134"},
                          {regex(R"(\\Q[&&\\E[]])"), "3", "124"},
                          {regex("(?iu)É"), "2", "134"},
                          {regex(R"(^\\p{IsLatin}$)"), "2", "134"},
                          {regex(R"(^[(?<\\[]+$)"), "4", "123"}});
  for (const auto* pattern :
       {"(?U)a+", "[a-z&&b]", "[a[b]]", "(?<=a)b", "a++", R"((a)\\1)", R"(\\uD83D)", R"(a\\)"}) {
    CHECK_FAILS(Datasource(segments).values("scan", R"("filter":)" + regex(pattern)), InvalidInput,
                "is not supported");
  }
}

TEST_CASE("A typed list compares as its type, and istrue and isfalse have no unknown") {
  const std::string isTen = R"("field":{"type":"selector","dimension":"x","value":"10"}})";
  checkFilters(
      {cellsOfType("STRING", 1, {R"("10")", R"("010")", "null"}), cellsOfType("LONG", 4, {"10", "7"}),
       cellsOfType("FLOAT", 6, {"0.1"})},
      {{R"({"type":"inType","column":"x","matchValueType":"STRING","values":["10","x"]})", "14", "256"},
       {R"({"type":"inType","column":"x","matchValueType":"LONG","sortedValues":[null,10]})", "1234", "56"},
       {R"({"type":"inType","column":"x","matchValueType":"FLOAT","values":[0.1,7]})", "56", "124"},
       {R"({"type":"istrue",)" + isTen, "14", "2356"},
       {R"({"type":"isfalse",)" + isTen, "256", "134"}});
  checkFilters({cellsOfType("DOUBLE", 1, {"0.1", "0.2"})},
               {{R"({"type":"equals","column":"x","matchValueType":"FLOAT","matchValue":0.1})", "1", "2"}});
}

TEST_CASE("An interval filter reads milliseconds, and leaves out each interval's end") {
  const std::string seconds = R"("intervals":["1970-01-01T00:00:01/PT1S","1970-01-01T00:00:03/PT1S"]})";
  checkFilters({cellsOfType("LONG", 1, {"999", "1000", "2000", "3999", "null"}),
                cellsOfType("STRING", 6, {R"("3000")", R"("4000")", R"("word")", "null"})},
               {{R"({"type":"interval","dimension":"x",)" + seconds, "246", "13789"},
                {R"({"type":"interval","dimension":"__time","intervals":["2024/2025"]})", "123456789", ""}});
}

TEST_CASE("Columns compare as text, null equals null, and multi-value rows need one value in common") {
  const auto comparing = [](std::string_view dimensions) {
    return fmt::format(R"({{"type":"columnComparison","dimensions":[{}]}})", dimensions);
  };
  checkFilters(
      {tableOf("id:LONG x:STRING y:STRING", R"(["2024",1,"a","a"], ["2024",2,"A","a"], ["2024",3,null,null],
                    ["2024",4,"",null], ["2024",5,["a","b"],["b","c"]], ["2024",6,["a","b"],"c"])"),
       tableOf("id:LONG x:LONG y:STRING", R"(["2024",7,7,"7"], ["2024",8,8,"8.0"])")},
      {{comparing(R"("x","y")"), "1357", "2468"},
       {comparing(R"("x","y","id")"), "7", "1234568"},
       {comparing(R"("y","absent")"), "34", "125678"},
       {comparing(R"({"type":"extraction","dimension":"x","extractionFn":{"type":"lower"}},"y")"), "12357",
        "468"}});
}

TEST_CASE("An array is one value to equals, range and null, and a list to arrayContainsElement") {
  const auto typed = [](std::string_view filter, std::string_view type, std::string_view fields) {
    return fmt::format(
        R"({{"type":"{0}","column":"x","matchValueType":"{1}","elementMatchValueType":"{1}",{2}}})", filter,
        type, fields);
  };
  const Value one = std::int64_t{1};
  const Value two = std::int64_t{2};
  const std::vector segments{
      arrayCells(ValueType::Long, 1,
                 {Cell({one, two}), Cell({two}), Cell(std::in_place), Cell(), Cell({Value(), one})}),
      arrayCells(ValueType::String, 6, {Cell({Value("1"), Value("2")}), Cell({Value("10")})}),
      cellsOfType("LONG", 8, {"2", "null"})};
  checkFilters(segments,
               {{typed("equals", "ARRAY<LONG>", R"("matchValue":[1,2])"), "16", "23578"},
                {typed("equals", "ARRAY<DOUBLE>", R"("matchValue":[2.0])"), "28", "13567"},
                {typed("equals", "ARRAY<DOUBLE>", R"("matchValue":[2.5])"), "", "1235678"},
                {typed("equals", "ARRAY<STRING>", R"("matchValue":[null,"1"])"), "5", "123678"},
                {typed("equals", "ARRAY<LONG>", R"("matchValue":[])"), "3", "125678"},
                {typed("equals", "LONG", R"("matchValue":2)"), "8", "123567"},
                {typed("range", "ARRAY<LONG>", R"("lower":[1,2],"lowerOpen":true)"), "278", "1356"},
                {typed("range", "ARRAY<STRING>", R"("upper":["10"])"), "123567", "8"},
                {typed("range", "LONG", R"("upper":1)"), "35", "12678"},
                {typed("arrayContainsElement", "LONG", R"("elementMatchValue":2)"), "1268", "357"},
                {typed("arrayContainsElement", "STRING", R"("elementMatchValue":null)"), "5", "123678"},
                {typed("arrayContainsElement", "ARRAY<LONG>", R"("elementMatchValue":[1,2])"), "", "1235678"},
                {R"({"type":"null","column":"x"})", "49", "1235678"},
                {expressionFilter("x"), "1258", "367"}});
  CHECK_FAILS(
      Datasource(segments).values("scan", R"("filter":{"type":"like","dimension":"x","pattern":"1"})"),
      InvalidInput, "cannot test an array");
}

TEST_CASE("An expression filter passes positive numbers and the text true") {
  checkFilters({cellsOfType("LONG", 1, {"2", "0", "-1", "null"}), cellsOfType("DOUBLE", 5, {"0.5"}),
                cellsOfType("STRING", 6, {R"("TRUE")", R"("1")"})},
               {{expressionFilter("x"), "156", "237"},
                {expressionFilter("!x"), "237", "156"},
                {expressionFilter("x || id == 4"), "1456", "237"},
                {expressionFilter("x && id < 4"), "1", "234567"},
                {expressionFilter("null"), "", ""}});
}

TEST_CASE("An expression filter tests each value of a multi-value row as a whole") {
  checkFilters({cellsOfType("STRING", 1, {R"(["a","b"])", R"("a")", R"("c")", "null"})},
               {{expressionFilter("x == 'a'"), "12", "3"},
                {expressionFilter("!(x == 'a')"), "13", "2"},
                {expressionFilter("x == 'a' && x == 'b'"), "", "123"}});
}

TEST_CASE("An expression does not fail for rows that an earlier test has left out") {
  Datasource data({numbered(5000)});
  for (const auto& filter :
       {expressionFilter("id != 0 && 100 / id > 1"),
        R"({"type":"and","fields":[{"type":"range","column":"id","matchValueType":"LONG","lower":1},)" +
            expressionFilter("100 / id > 1") + "]}"}) {
    CHECK(data.values("timeseries", fmt::format(R"({},"filter":{})", kCount, filter)) == "50");
  }
}

TEST_CASE("A filter with an extraction function tests what that gives, also for null") {
  const auto extracting = [](std::string_view fields) {
    return fmt::format(
        R"({{"dimension":"x","type":{},"extractionFn":{{"type":"lookup","replaceMissingValueWith":"5",
        "lookup":{{"type":"map","map":{{"a":"10","7":"20"}}}}}}}})",
        fields);
  };
  checkFilters(
      {cellsOfType("STRING", 1, {R"("a")", R"(["a","b"])", "null"}), cellsOfType("LONG", 4, {"7", "8"}),
       tableOf("id:LONG", R"(["2024",6])")},
      {{extracting(R"("selector","value":"5")"), "2356", "14"},
       {extracting(R"("extraction","value":"10")"), "12", "3456"},
       {extracting(R"("in","values":["20",null])"), "4", "12356"},
       {extracting(R"("bound","lower":"9","ordering":"numeric")"), "124", "356"},
       {extracting(R"("like","pattern":"_0")"), "124", "356"},
       {extracting(R"("regex","pattern":"2")"), "4", "12356"},
       {extracting(R"("search","query":{"type":"contains","value":"1"})"), "12", "3456"},
       {extracting(R"("interval","intervals":["1970/PT0.011S"])"), "12356", "4"},
       {R"({"type":"selector","dimension":"x","value":null,"extractionFn":{"type":"partial","expr":"[b8]"}})",
        "12346", "5"}});
}

TEST_CASE("A test of a function of one column finds its rows in a dictionary of several blocks") {
  auto table = numbered(5000);
  table.set("x", castColumn(table.find("key"), ValueType::String));
  Datasource data({table});
  for (
      const auto& [filter, rows] : std::vector<std::pair<std::string, std::string>>{
          {expressionFilter("x == '4999' || x == '7'"), "2"},
          {expressionFilter("strlen(x) == 3 && id >= 0"), "900"},
          {R"({"type":"selector","dimension":"x","value":"99","extractionFn":{"type":"substring","index":2}})",
           "40"},
          {R"({"type":"selector","dimension":"key","extractionFn":{"type":"substring","index":2}})",
           "100"}}) {
    CHECK(data.values("timeseries", fmt::format(R"({},"filter":{})", kCount, filter)) == rows);
  }
}

TEST_CASE("A dimSelector having spec compares text, and takes null for the empty string") {
  Datasource data({cellsOfType("STRING", 1, {R"("a")", R"("")", "null", R"("B")"})});
  for (const auto& [fields, expected] : std::vector<std::pair<std::string, std::string>>{
           {R"("x","value":"a")", "1 a"},
           {R"("x","value":"")", "2  | 3 null"},
           {R"("x")", "2  | 3 null"},
           {R"("id","value":4)", "4 B"},
           {R"("x","value":"b","extractionFn":{"type":"lower"})", "4 B"}}) {
    CHECK(data.values("groupBy", R"("dimensions":["id","x"],"having":{"type":"dimSelector","dimension":)" +
                                     fields + '}') == expected);
  }
}

TEST_CASE("A filter that cannot work is refused by name") {
  Datasource data({numbered(1)});
  for (const auto& [filter, phrase] : std::vector<std::pair<std::string, std::string>>{
           {R"("javascript")", "[filter.type]: [javascript] is not supported"},
           {R"("spatial")", "[filter.type]: [spatial] is not supported"},
           {R"("regex","dimension":"x","pattern":"a(?=b).")", "[filter.pattern]"},
           {R"("search","dimension":"x")", "[filter.query]: is required"},
           {R"("expression","expression":"x +")", "[filter.expression]"},
           {R"("extraction","dimension":"x")", "[filter.extractionFn]: is required"},
           {R"("interval","dimension":"x","intervals":[])", "[filter.intervals]"},
           {R"("columnComparison","dimensions":["x"])", "at least two"},
           {R"("inType","column":"x","matchValueType":"LONG")", "[values] or [sortedValues]"},
           {R"("inType","column":"x","matchValueType":"ARRAY<LONG>","values":[])", "[filter.matchValueType]"},
           {R"("null","column":"x","extractionFn":{"type":"lower"})", "[filter.extractionFn]"}}) {
    CHECK_FAILS(data.values("scan", R"("intervals":"0/1","filter":{"type":)" + filter + '}'), InvalidInput,
                phrase);
  }
}

}  // namespace henge::test
