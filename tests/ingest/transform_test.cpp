#include "ingest/parse/transform_lookups.hpp"
#include "tests/ingest/loading.hpp"

namespace henge::test {
namespace {

using Catch::Contains;
using Transforms = std::initializer_list<std::pair<const char*, const char*>>;

std::string transformSpecOf(Transforms transforms, std::string_view filter = "null") {
  std::string list;
  for (const auto& [name, expression] : transforms) {
    list += fmt::format(R"({}{{"type": "expression", "name": "{}", "expression": "{}"}})",
                        list.empty() ? "" : ",", name, expression);
  }
  return fmt::format(R"("transformSpec": {{"transforms": [{}], "filter": {}}})", list, filter);
}

std::string withDimensions(std::string_view dimensions, const std::string& members) {
  return fmt::format(R"("dimensionsSpec": {{"dimensions": [{}]}}, {})", dimensions, members);
}

TEST_CASE_METHOD(Loader, "transforms read the event's own fields, and feed dimensions and metrics") {
  const auto schema = withDimensions(R"("a", "b", "old")",
                                     transformSpecOf({{"a", "upper(a)"}, {"old", "a"}, {"n", "n * 3"}})) +
                      R"(, "metricsSpec": [{"type": "longSum", "name": "n", "fieldName": "n"},
                          {"type": "longMax", "name": "more", "expression": "n + 1"}])";
  CHECK(load(schema,
             R"({"t": 0, "a": "x", "b": "y", "n": 1} {"n": "2", "b": "y", "a": "x", "t": 0} {"t": 1})") ==
        Lines{"__time=0 a=X b=y old=x n=9 more=7", "__time=1"});
  CHECK(report.processed == 3);
}

TEST_CASE_METHOD(Loader, "a transform sees each value as its JSON spells it") {
  CHECK(
      load(withDimensions(R"("half", "on", "size", "each")", transformSpecOf({{"half", "n / 2"},
                                                                              {"on", "flag + 1"},
                                                                              {"size", "array_length(tags)"},
                                                                              {"each", "upper(tags)"}})),
           R"({"t": 0, "n": 7, "flag": true, "tags": ["b", "a"]} {"t": 1, "n": 7.0, "tags": "c"}
                {"t": 2, "n": "7", "flag": false})") == Lines{"__time=0 half=3 on=2 size=2 each=A|B",
                                                              "__time=1 half=3.5 size=1 each=C",
                                                              "__time=2 half=3.5 on=1"});
  CHECK(load(withDimensions(R"("x")", transformSpecOf({{"x", "string_to_array(x, ',')"}})),
             R"({"t": 0, "x": "b,a"})") == Lines{"__time=0 x=a|b"});
}

TEST_CASE_METHOD(Loader, "a transform changes a discovered dimension, but adds none") {
  CHECK(load(transformSpecOf({{"a", "concat(a, b)"}, {"new", "1 / 0"}}),
             R"({"t": 0, "a": "x", "b": "y"} {"t": 1, "b": "z"})") ==
        Lines{"__time=0 a=xy b=y", "__time=1 b=z"});
  CHECK(report.processed == 2);
}

TEST_CASE_METHOD(Loader, "the filter sees what the transforms give, and its rejects are thrown away") {
  const auto* filter = R"({"type": "or", "fields": [{"type": "selector", "dimension": "a", "value": "X"},
                                                   {"type": "selector", "dimension": "tags", "value": "hot"}]})";
  CHECK(load(withDimensions(R"("a")", transformSpecOf({{"a", "upper(a)"}}, filter)),
             R"({"t": 0, "a": "x"} {"t": 1, "a": "y"} {"t": 2, "tags": ["new", "hot"]} {"t": 3})") ==
        Lines{"__time=0 a=X", "__time=2"});
  CHECK(report.processed == 2);
  CHECK(report.thrownAway == 2);
}

TEST_CASE_METHOD(Loader, "a boolean is text to a selector and a number to an expression") {
  for (const auto* filter : {R"({"type": "selector", "dimension": "on", "value": "true"})",
                             R"({"type": "expression", "expression": "on == 1"})"}) {
    CHECK(load(transformSpecOf({}, filter), R"({"t": 0, "on": true} {"t": 1, "on": false})") ==
          Lines{"__time=0 on=true"});
  }
}

TEST_CASE_METHOD(Loader, "a transform of __time sets the time that the filter and the intervals see") {
  const auto schema =
      withDimensions(
          R"("was")",
          transformSpecOf({{"__time", "timestamp_parse(concat(day, 'T', clock))"}, {"was", "__time"}},
                          R"({"type": "expression", "expression": "__time > 1000"})")) +
      R"(, "timestampSpec": {"missingValue": "2000-01-01"},
           "granularitySpec": {"intervals": ["1970-01-01/1970-01-02"]})";
  CHECK(load(schema, R"({"day": "1970-01-01", "clock": "00:00:02"} {"day": "1970-01-01", "clock": "00:00:01"}
                        {"day": "1970-01-02", "clock": "00:00:02"} {"day": "today", "clock": "00:00"})") ==
        Lines{"__time=2000 was=946684800000"});
  CHECK(report.thrownAway == 2);
  CHECK(report.unparseable == 1);
  CHECK_THAT(report.samples.at(0).problem, Contains("Transform [__time] gives [null]"));
}

TEST_CASE_METHOD(Loader, "an event for which an expression fails is a bad row, in its turn") {
  const auto* events = R"({"t": 0, "n": 2}
                          {"t": 1, "n": 0}
                          {"t": "soon"}
                          {"t": 3, "n": {"deep": 1}})";
  const Transforms share{{"share", "6 / n"}};
  CHECK(load(withDimensions(R"("share")", transformSpecOf(share)), events) ==
        Lines{"__time=0 share=3", "__time=1", "__time=3"});
  CHECK(report.processedWithError == 2);
  REQUIRE(report.samples.size() == 3);
  CHECK(report.samples[0].place == "inline data, line 2");
  CHECK(report.samples[0].input == R"({"t": 1, "n": 0})");
  CHECK_THAT(report.samples[0].problem, Contains("Transform [share]"));
  CHECK_THAT(report.samples[1].problem, Contains("[soon]"));
  CHECK_THAT(report.samples[2].problem, Contains("field [n] holds nested JSON"));

  const auto* positive = R"({"type": "expression", "expression": "share > 0"})";
  CHECK(load(withDimensions(R"("share")", transformSpecOf(share, positive)), events) ==
        Lines{"__time=0 share=3"});
  CHECK(report.unparseable == 3);

  const auto* guard = R"({"type": "expression", "expression": "n != 0"})";
  CHECK(load(withDimensions(R"("share")", transformSpecOf(share, guard)),
             R"({"t": 0, "n": 2} {"t": 1, "n": 0})") == Lines{"__time=0 share=3"});
  CHECK(report.samples.empty());
}

TEST_CASE_METHOD(Loader, "many events are transformed as few are") {
  constexpr int kEvents = 20'000;
  std::string events;
  Lines expected;
  for (int number = 0; number < kEvents; ++number) {
    events += fmt::format("{{\"t\": {0}, \"n\": {0}, \"s\": \"v{0}\"}}\n", number);
    if (number % 3 != 0) {
      expected.push_back(fmt::format("__time={0} n={1} s=v{0}", number, number * 2));
    }
  }
  CHECK(load(transformSpecOf({{"n", "n * 2"}}, R"({"type": "expression", "expression": "n % 3 != 0"})"),
             events) == expected);
  CHECK(report.thrownAway == kEvents - expected.size());
}

TEST_CASE_METHOD(Loader, "now() is the time of reading, not that of the spec") {
  auto spec = SpecParts{withDimensions(R"("at")", transformSpecOf({{"at", "now()"}}))}.batch();
  spec.schema.transform.transforms.at(0).expr.value = std::int64_t{0};
  spec.input = inlineSource(R"({"t": 0})");
  const auto before = toMillis(clock.now());
  const auto row = read(run(spec).segments).at(0);
  CHECK(parseLong(row.substr(row.find("at=") + 3)).value() >= before);
}

TEST_CASE("a transformSpec that is wrong is refused by its field") {
  const auto batch = [](Transforms transforms) { return SpecParts{transformSpecOf(transforms)}.batch(); };
  CHECK_FAILS(batch({{"a", "1 +"}}), InvalidInput, "transforms[0].expression]");
  CHECK_FAILS(batch({{"a", "1"}, {"a", "2"}}), InvalidInput, "[a] is used twice");
  CHECK_FAILS(batch({{"__time", "now() - 1"}}), InvalidInput, "cannot call now()");

  const SpecParts looking{transformSpecOf({{"a", "lookup(a, 'names')"}})};
  auto transform = looking.batch().schema.transform;
  CHECK(transform.lookups == std::set<std::string>{"names"});
  CHECK_FAILS(fillLookups(transform, {}), InvalidInput, "no lookup [names]");
  CHECK_FAILS(looking.stream(), InvalidInput, "transformSpec]: names the lookup [names]");
}

TEST_CASE_METHOD(Loader, "text that is computed with is read as a numeric column reads it") {
  const auto* events =
      R"({"t": 0, "n": "8,000"} {"t": 1, "n": " 16"} {"t": 2, "n": "n/a"} {"t": 3, "n": ""})";
  CHECK(load(withDimensions(R"("bytes", "n")", transformSpecOf({{"bytes", "nvl(n / 8, 0.0)"}})), events) ==
        Lines{"__time=0 bytes=1000.0 n=8,000", "__time=1 bytes=2.0 n= 16", "__time=2 bytes=0.0 n=n/a",
              "__time=3 bytes=0.0 n="});
  CHECK(report.processedWithError == 1);
  CHECK(report.samples.at(0).problem == "Transform [bytes]: Field [n] holds [n/a], which is no number");

  CHECK(load(R"("metricsSpec": [{"type": "longSum", "name": "n", "expression": "n * 2"}])", events) ==
        Lines{"__time=0 n=16000", "__time=1 n=32", "__time=2", "__time=3"});
  CHECK(report.processedWithError == 1);

  for (const auto* filter : {R"({"type": "bound", "dimension": "n", "lower": "10", "ordering": "numeric"})",
                             R"({"type": "range", "column": "n", "matchValueType": "LONG", "lower": 10})",
                             R"({"type": "expression", "expression": "n >= 10"})"}) {
    CHECK(load(transformSpecOf({}, filter), events) == Lines{"__time=0 n=8,000", "__time=1 n= 16"});
  }
  load(withDimensions(R"("x")", transformSpecOf({{"x", "if(n == 'n/a', 0.0, n / 8)"}})),
       R"({"t": 0, "n": "n/a"})");
  CHECK(report.processed == 1);
  load(withDimensions(R"("x")", transformSpecOf({{"x", "n * n"}})), R"({"t": 0, "n": "2"})");
  CHECK_THAT(report.samples.at(0).problem, Contains("cast the text to a number"));
}

TEST_CASE_METHOD(Loader, "a transform parses times as carefully as a timestampSpec") {
  CHECK_THAT(load(transformSpecOf({{"__time", "timestamp_parse(day, 'dd/MM/yyyy')"}}),
                  R"({"t": 0, "day": "01/02/24"})")
                 .at(0),
             Contains("[01/02/24] does not fit [dd/MM/yyyy]"));
  CHECK_FAILS(SpecParts{transformSpecOf({{"a", "timestamp_parse(day, 'yyyy-mm-dd')"}})}.batch(), InvalidInput,
              "write MM");
}

TEST_CASE_METHOD(Loader, "with dropExisting a filter may leave no row, but the intervals may not") {
  const SpecParts parts{transformSpecOf({}, R"({"type": "false"})") +
                            R"(, "granularitySpec": {"intervals": ["1970-01-01/1970-01-02"]})",
                        R"("dropExisting": true)"};
  const auto emptied = run(parts, R"({"t": 0} {"t": "2024-01-01"})");
  CHECK(emptied.error.value_or("").empty());
  CHECK(emptied.replaced == Intervals{{fromMillis(0), fromMillis(86'400'000)}});
  CHECK_THAT(run(parts, R"({"t": "2024-01-01"})").error.value_or(""), Contains("No row was loaded"));
  CHECK_THAT(run({parts.schema}, R"({"t": 0})").error.value_or(""), Contains("No row was loaded"));
}

}  // namespace
}  // namespace henge::test
