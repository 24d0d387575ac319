#include "tests/ingest/loading.hpp"

namespace henge::test {
namespace {

using Catch::Contains;

std::string dimensionOf(std::string_view members) {
  return fmt::format(R"("dimensionsSpec": {{"dimensions": [{{"name": "x", {}}}]}})", members);
}

/// What a JSON value becomes in the dimension x.
std::string stored(std::string_view dimension, std::string_view json) {
  Loader loader;
  const auto row = loader.load(dimensionOf(dimension), fmt::format(R"({{"t": 0, "x": {} }})", json)).at(0);
  const auto value = row.find(" x=");
  if (loader.report.processed == 0) {
    return loader.report.unparseable == 0 && value == std::string::npos ? "bad value" : row;
  }
  return value == std::string::npos ? "null" : row.substr(value + 3);
}

TEST_CASE("scalars and lists become strings") {
  const auto* text = R"("type": "string")";
  CHECK(stored(text, R"("caf\u00e9 \"\ud83d\ude00\"")") == "café \"😀\"");
  CHECK(stored(text, R"("")").empty());
  CHECK(stored(text, "true") == "true");
  CHECK(stored(text, "123456789012345678901234567890") == "123456789012345678901234567890");
  CHECK(stored(text, "15e-1") == "1.5");
  CHECK(stored(text, "[]") == "null");
  CHECK(stored(text, R"(["b", 1, null, "b"])") == "null|1|b|b");
  CHECK(stored(R"("multiValueHandling": "sorted_set")", R"(["b", "a", "b"])") == "a|b");
  CHECK(stored(R"("multiValueHandling": "array")", R"(["b", "a", "b"])") == "b|a|b");
  for (const auto* nested : {"{}", R"({"a": 1})", R"(["a", ["b"]])", R"([{"a": 1}, "b"])"}) {
    CHECK(stored(text, nested) == "bad value");
  }
}

TEST_CASE("numbers are read exactly, also from text, or else are bad values") {
  const auto* whole = R"("type": "long")";
  CHECK(stored(whole, "9007199254740993") == "9007199254740993");
  CHECK(stored(whole, "-9223372036854775808") == "-9223372036854775808");
  CHECK(stored(whole, R"(" -1.8 ")") == "-1");
  CHECK(stored(whole, "true") == "1");
  CHECK(stored(whole, R"("")") == "null");
  for (const auto* bad : {"9223372036854775808", "-9223372036854775809", R"("NaN")", R"("x")", "[1, 2]"}) {
    CHECK(stored(whole, bad) == "bad value");
  }
  CHECK(stored(R"("type": "float")", "16777217") == "1.6777216E7");
  CHECK(stored(R"("type": "double")", "1e400") == "bad value");
}

TEST_CASE("commas in a number are dropped only where they group thousands") {
  const auto* floating = R"("type": "double")";
  CHECK(stored(floating, R"("1,234")") == "1234.0");
  CHECK(stored(floating, R"("-1,234,567.5")") == "-1234567.5");
  for (const auto* bad : {R"("1,5")", R"("1,50")", R"("0,125")", R"("1.234,567")", R"("1,2,3")", R"(",")"}) {
    CAPTURE(bad);
    CHECK(stored(floating, bad) == "bad value");
  }
}

TEST_CASE_METHOD(Loader, "a bad row is counted and described by its line, and spoils no other") {
  const std::string tooDeep = R"({"t": 1, "y": )" + std::string(201, '[') + std::string(201, ']') + "}";
  for (const auto& [line, problem] : std::initializer_list<std::pair<std::string, const char*>>{
           {R"({"t": 1, "x": "bad")", "cut short"},
           {R"({"t": 1, "x": "bad)", "Malformed JSON"},
           {R"({"t": 1, "x": "bad", "unread": {"a": tru}})", "Malformed JSON"},
           {R"({"t": 1, "x": "bad", "unread": [1.2.3]})", "Malformed JSON"},
           {R"({"t": 1, "x": "it's \"NaN", })", "a comma must not"},
           {R"({"t": 1, "x": NaN})", "write null instead"},
           {R"({"t": 1, "x": -Infinity})", "write null instead"},
           {"{'t': 1}", "need double quotes"},
           {"{\"t\": 1, \"x\": \"caf\xE9\"}", "not UTF-8"},
           {tooDeep, "nests deeper"},
           {"t,x", "must be a JSON object"},
           {R"({"x": "bad"})", "[t] is missing"},
           {R"({"t": "soon", "x": "bad"})", "[t] holds [soon]"},
           {R"({"t": [1, 2], "x": "bad"})", "[t] holds [a list or object]"},
           {R"({"t": {}, "x": "bad"})", "[t] holds [a list or object]"},
       }) {
    CAPTURE(line);
    CHECK(load(dimensionOf(R"("type": "string")"), "{\"t\": 0, \"x\": \"a\"}\n\n" + line + "\n{\"t\": 2}") ==
          Lines{"__time=0 x=a", "__time=2"});
    CHECK(report.processed == 2);
    CHECK(report.unparseable == 1);
    CHECK(report.samples.at(0).place == "inline data, line 3");
    CHECK_THAT(report.samples.at(0).problem, Contains(problem));
  }
}

TEST_CASE_METHOD(Loader, "texts keep their rows among nulls, lists and texts longer than a batch") {
  std::string events;
  Lines expected;
  for (int row = 0; row < 6000; ++row) {
    const std::string text(row % 1000 == 999 ? 40'000 : row % 37, static_cast<char>('a' + (row % 26)));
    const bool isList = row == 4500;
    const bool isNull = row % 11 == 0;
    const auto value = fmt::format(R"("{}")", text);
    events += fmt::format(R"({{"t": {}, "x": {}}})", row, isNull ? "null" : isList ? R"(["a", "b"])" : value);
    expected.push_back(fmt::format("__time={}{}", row, isNull ? "" : " x=" + (isList ? "a|b" : text)));
  }
  CHECK((load(dimensionOf(R"("type": "string")"), events) == expected));
}

TEST_CASE_METHOD(Loader, "a repeated key has its last value") {
  CHECK(load("", R"({"t": 9, "x": ["a", "b"], "y": 1, "x": "c", "y": null, "t": 0}
                    {"t": 1, "x": {}, "x": "d"})") == Lines{"__time=0 x=c", "__time=1 x=d"});
  CHECK(report.processed == 2);
}

TEST_CASE_METHOD(Loader, "marks, line ends and several objects on a line change nothing") {
  CHECK(load("",
             "\xEF\xBB\xBF{\"t\": 0}\r\n \t\r\xEF\xBB\xBF{\"t\": 1}{\"t\": 2, \"x\": \"}\\\"{\"} {\"t\": "
             "3}\r") == Lines{"__time=0", "__time=1", "__time=2 x=}\"{", "__time=3"});
  CHECK(report.unparseable == 0);
}

TEST_CASE_METHOD(Loader, "missingValue stands in for an absent time, but not for a bad one") {
  CHECK(load(R"("timestampSpec": {"column": "t", "missingValue": "1970-01-01T00:00:01"})",
             R"({"x": 1}
                {"x": 2, "t": null}
                {"x": 3, "t": "soon"})") == Lines{"__time=1000 x=1", "__time=1000 x=2"});
}

TEST_CASE_METHOD(Loader, "without a list of dimensions, every other flat field is one") {
  const auto* events = R"({"t": 0, "a": 1, "skip": 1, "size": 5, "total": 1, "deep": {"b": 1}, "__time": 7}
                          {"late": [2, 1], "t": 1, "": 1})";
  const std::string metrics =
      R"("metricsSpec": [{"type": "longSum", "name": "total", "fieldName": "size"}],)";
  CHECK(load(metrics + R"("dimensionsSpec": {"dimensionExclusions": ["skip"]})", events) ==
        Lines{"__time=0 a=1 total=5", "__time=1 late=1|2"});
  CHECK(load(metrics + R"("dimensionsSpec": {"dimensions": ["size"], "includeAllDimensions": true})",
             events) == Lines{"__time=0 size=5 a=1 skip=1 total=5", "__time=1 late=1|2"});
  CHECK(load(R"("dimensionsSpec": {"dimensions": ["__time"]})", events) == Lines{"__time=0", "__time=1"});
}

TEST_CASE_METHOD(Loader, "a metric's filter reads fields that are not stored") {
  const auto* schema = R"("dimensionsSpec": {"dimensions": ["a"]}, "metricsSpec": [
      {"type": "filtered", "aggregator": {"type": "count", "name": "failed"},
       "filter": {"type": "range", "column": "status", "matchValueType": "LONG", "lower": 500}},
      {"type": "filtered", "aggregator": {"type": "longMin", "name": "least", "fieldName": "size"},
       "filter": {"type": "selector", "dimension": "tags", "value": "hot"}}])";
  CHECK(load(schema, R"({"t": 0, "a": "x", "status": 503, "size": 7, "tags": ["hot", "new"]}
                        {"t": 0, "a": "x", "status": 1000, "size": 3}
                        {"t": 0, "a": "y", "status": 60, "size": 1})") ==
        Lines{"__time=0 a=x failed=2 least=7", "__time=0 a=y failed=0"});
}

TEST_CASE_METHOD(Loader, "metrics and their filters see an event's own time as __time") {
  const auto* schema = R"("granularitySpec": {"queryGranularity": "hour"}, "metricsSpec": [
      {"type": "longMax", "name": "last", "fieldName": "__time"},
      {"type": "doubleMin", "name": "first", "fieldName": "__time"},
      {"type": "filtered", "aggregator": {"type": "count", "name": "late"},
       "filter": {"type": "range", "column": "__time", "matchValueType": "LONG", "lower": 20}}])";
  CHECK(load(schema, R"({"t": 30} {"t": 10} {"t": 20})") == Lines{"__time=0 last=30 first=10.0 late=2"});
}

}  // namespace
}  // namespace henge::test
