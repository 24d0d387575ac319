#include "tests/query/filtering.hpp"

namespace henge::test {
namespace {

using TextPairs = std::vector<std::pair<std::string, std::string>>;

std::string extractionSpec(std::string_view function, std::string_view column = "x") {
  return fmt::format(R"({{"type":"extraction","dimension":"{}","extractionFn":{{"type":{}}}}})", column,
                     function);
}

/// Each row's values under the spec, such as "a,b;null".
std::string valuesByRow(Datasource& data, const std::string& spec) {
  const auto answer = data.ask(queryOf("groupBy", R"("dimensions":["id",)" + spec + ']'));
  const JsonDocument document(R"({"rows":)" + answer + '}');
  std::string text;
  std::string lastId;
  for (const auto& row : document.root()["rows"].items()) {
    const auto event = row["event"];
    const auto id = event["id"].text();
    text += std::exchange(lastId, id) == id ? ',' : ';';
    text += textOf(event[event.keys().back()].scalar());
  }
  return text.substr(1);
}

void checkExtractions(const std::vector<Table>& segments, const TextPairs& cases) {
  Datasource data(segments);
  for (const auto& [function, expected] : cases) {
    CAPTURE(function);
    CHECK(valuesByRow(data, extractionSpec(function)) == expected);
  }
}

}  // namespace

TEST_CASE("Extraction functions map each value of a text") {
  const std::string lookup = R"("lookup","lookup":{"type":"map","map":{"":"none","a":"A","b1":null}})";
  checkExtractions(
      {cellsOfType("STRING", 1, {R"("Éa😀2")", R"("")", "null", R"(["a","b1"])"})},
      {{R"("identity")", "Éa😀2;;null;a,b1"},
       {R"("upper")", "ÉA😀2;;null;A,B1"},
       {R"("lower","locale":"fr")", "éa😀2;;null;a,b1"},
       {R"("strlen")", "5;0;null;1,2"},
       {R"("substring","index":1,"length":1)", "a;null;null;null,1"},
       {R"("substring","index":2)", "😀2;null;null;null"},
       {R"("regex","expr":"(\\d)$")", "2;;null;1,a"},
       {R"("regex","expr":"(\\d)$","replaceMissingValue":true,"replaceMissingValueWith":"?")", "2;?;?;1,?"},
       {R"("regex","expr":"^(b)?")", "null;null;null;null,b"},
       {R"("regex","expr":"^b?","index":0)", ";;null;,b"},
       {R"("partial","expr":"\\d")", "Éa😀2;null;null;null,b1"},
       {R"("searchQuery","query":{"type":"contains","value":"A"})", "Éa😀2;null;null;null,a"},
       {R"("stringFormat","format":"[%s]")", "[Éa😀2];[];[null];[a],[b1]"},
       {R"("stringFormat","format":"[%s]","nullHandling":"emptyString")", "[Éa😀2];[];[];[a],[b1]"},
       {R"("stringFormat","format":"[%s]","nullHandling":"returnNull")", "[Éa😀2];[];null;[a],[b1]"},
       {lookup, "null;none;null;null,A"},
       {lookup + R"(,"retainMissingValue":true)", "Éa😀2;none;null;A,b1"},
       {lookup + R"(,"replaceMissingValueWith":"?")", "?;none;?;?,A"},
       {R"("cascade","extractionFns":[{"type":"strlen"},{"type":"bucket","size":2},{"type":"stringFormat","format":"%s+"}])",
        "4+;0+;null+;0+,2+"},
       {R"("cascade","extractionFns":[])", "null;null;null;null"}});
}

TEST_CASE("Extraction functions read numbers as their column writes them") {
  checkExtractions(
      {cellsOfType("LONG", 1, {"-3", "null"}), cellsOfType("FLOAT", 3, {"0.1"}),
       cellsOfType("DOUBLE", 4, {"12"}), cellsOfType("STRING", 5, {R"("7.5")", R"("x")"})},
      {{R"("identity")", "-3;null;0.1;12.0;7.5;x"},
       {R"("strlen")", "2;null;3;4;3;1"},
       {R"("stringFormat","format":"%s.","nullHandling":"returnNull")", "-3.;null;0.1.;12.0.;7.5.;x."},
       {R"("bucket")", "-3;null;0;12;7;null"},
       {R"("bucket","size":5,"offset":2.5)", "-7.5;null;-2.5;7.5;7.5;null"}});
}

TEST_CASE("timeFormat floors a time, then writes it in a zone") {
  checkExtractions({cellsOfType("LONG", 1, {"1710053999999", "1710054000000", "1710054059000", "null"}),
                    cellsOfType("STRING", 5, {R"("2024-07-01T12:00+02:00")"})},
                   {{R"("timeFormat")",
                     "2024-03-10T06:59:59.999Z;2024-03-10T07:00:00.000Z;2024-03-10T07:00:59.000Z;null;2024-"
                     "07-01T10:00:00.000Z"},
                    {R"("timeFormat","format":"EEE HH:mm","timeZone":"America/New_York","locale":"en-US")",
                     "Sun 01:59;Sun 03:00;Sun 03:00;null;Mon 06:00"},
                    {R"("timeFormat","format":"mm:ss","locale":"fr")", "59:59;00:00;00:59;null;00:00"},
                    {R"("timeFormat","format":"MM-dd HH","granularity":"month")",
                     "03-01 00;03-01 00;03-01 00;null;07-01 00"},
                    {R"("timeFormat","asMillis":true,"granularity":"hour")",
                     "1710050400000;1710054000000;1710054000000;null;1719828000000"}});
  Datasource data({cellsOfType("STRING", 1, {R"("86400000")", R"("soon")"})});
  CHECK_FAILS(valuesByRow(data, extractionSpec(R"("timeFormat","asMillis":true)")), InvalidInput, "[soon]");
  CHECK(data.values("groupBy", R"("filter":{"type":"selector","dimension":"id","value":1},"dimensions":[)" +
                                   extractionSpec(R"("timeFormat","asMillis":true,"format":"d")") + ',' +
                                   extractionSpec(R"("timeFormat","format":"y")", "id") + ']') == "2 1970");
}

TEST_CASE("The time extraction rewrites a date, and leaves other text alone") {
  checkExtractions(
      {cellsOfType("STRING", 1, {R"("12/31/2012")", R"("soon")", "null"})},
      {{R"("time","timeFormat":"MM/dd/yyyy","resultFormat":"QQQ/yyyy")", "Q4/2012;soon;null"},
       {R"("time","timeFormat":"MM/dd/yyyy","resultFormat":"xxxx-ww","joda":true)", "2013-01;soon;null"}});
}

TEST_CASE("Filtered dimension specs drop values, and the others name and convert them") {
  Datasource data({cellsOfType("STRING", 1, {R"(["a","ab","b"])", R"([null,"b"])", R"("c")"}),
                   cellsOfType("STRING", 4, {R"("ab")", "null"}), cellsOfType("LONG", 6, {"12"})});
  for (
      const auto& [spec, expected] : TextPairs{
          {R"("listFiltered","delegate":"x","values":["a","b",12])", "a,b;b;null;null;null;12"},
          {R"("listFiltered","delegate":"x","values":["b",null])", "b;null,b;null;null;null;null"},
          {R"("listFiltered","delegate":"x","values":["a"],"isWhitelist":false)", "ab,b;null,b;c;ab;null;12"},
          {R"("listFiltered","delegate":"x","values":["a",null],"isWhitelist":false)", "ab,b;b;c;ab;null;12"},
          {R"("regexFiltered","delegate":"x","pattern":"a|c|1")", "a;null;c;null;null;null"},
          {R"("prefixFiltered","delegate":"x","prefix":"a")", "a,ab;null;null;ab;null;null"},
          {R"("prefixFiltered","prefix":"A","delegate":)" + extractionSpec(R"("upper")"),
           "A,AB;null;null;AB;null;null"},
          {R"("lookup","dimension":"x","outputName":"y","lookup":{"type":"map","map":{"b":"B","12":"dozen"}})",
           "null,B;null,B;null;null;null;dozen"},
          {R"("extraction","dimension":"x","outputType":"DOUBLE","dimExtractionFn":{"type":"strlen"})",
           "1.0,2.0;null,1.0;1.0;2.0;null;2.0"}}) {
    CAPTURE(spec);
    CHECK(valuesByRow(data, R"({"type":)" + spec + '}') == expected);
  }
}

TEST_CASE("A topN does not rank the rows that a filtered spec leaves without a value") {
  Datasource data({cellsOfType("STRING", 1, {R"(["a","b"])", R"("a")", R"("a")", R"("b")", "null"})});
  const auto top =
      kCount + R"(,"metric":"rows","threshold":5,"dimension":{"type":"listFiltered","delegate":"x",)";
  CHECK(data.values("topN", top + R"("values":["b"]})") == "b 2");
  CHECK(data.values("topN", top + R"("values":["a"],"isWhitelist":false})") == "b 2 | null 1");
}

TEST_CASE("A dimension spec or extraction function that cannot work is refused by name") {
  Datasource data({numbered(1)});
  std::string steps = R"({"type":"lower"})";
  for (int step = 0; step < 64; ++step) {
    steps += R"(,{"type":"lower"})";
  }
  for (const auto& [spec, phrase] : TextPairs{
           {extractionSpec(R"("javascript")"), "extractionFn.type]: [javascript] is not supported"},
           {extractionSpec(R"("regex","expr":"a")"), "has no group 1"},
           {extractionSpec(R"("substring","length":0)"), "extractionFn.length]"},
           {extractionSpec(R"("upper","locale":"tr-TR")"), "extractionFn.locale]"},
           {extractionSpec(R"("timeFormat","format":"EEEE","locale":"fr")"), "extractionFn.locale]"},
           {extractionSpec(R"("timeFormat","format":"yyyy-b")"), "extractionFn.format]"},
           {extractionSpec(R"("timeFormat","timeZone":"Mars")"), "extractionFn.timeZone]"},
           {extractionSpec(R"("time","timeFormat":"yyyy","resultFormat":"ww")"),
            "extractionFn.resultFormat]"},
           {extractionSpec(R"("lookup","lookup":{"type":"namespace"})"), "lookup.type]"},
           {extractionSpec(
                R"("registeredLookup","lookup":"a","retainMissingValue":true,"replaceMissingValueWith":"b")"),
            "cannot be given together"},
           {extractionSpec(R"("cascade","extractionFns":[)" + steps + ']'), "limit of 64 functions"},
           {R"({"type":"lookup","dimension":"x"})", "either a [name] or a [lookup]"},
           {R"({"type":"listFiltered","delegate":"x","values":[]})", "values]: must not be empty"},
           {R"({"type":"prefixFiltered","prefix":"a"})", "delegate]: is required"}}) {
    CHECK_FAILS(valuesByRow(data, spec), InvalidInput, phrase);
  }
}

}  // namespace henge::test
