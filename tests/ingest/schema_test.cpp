#include "base/iso_time.hpp"
#include "ingest/parse/row_builder.hpp"
#include "tests/ingest/loading.hpp"

namespace henge::test {
namespace {

using Catch::Contains;

constexpr const char* kDiscoverTypes = R"("dimensionsSpec": {"useSchemaDiscovery": true})";

/// The type that a field gets from these values, each in an event of its own, and then its rows.
std::string discoveredFrom(std::initializer_list<const char*> values) {
  std::string events;
  int time = 0;
  for (const auto* value : values) {
    events += fmt::format("{{\"t\": {}, \"x\": {} }}\n", time++, value);
  }
  Loader loader;
  const auto segments = loader.run({kDiscoverTypes}, events).segments;
  std::string found(typeName(segments.at(0).columns.at(1).second.type));
  for (const auto& row : loader.read(segments)) {
    found += " " + (row.find(" x=") == std::string::npos ? "null" : row.substr(row.find(" x=") + 3));
  }
  return found;
}

TEST_CASE("schema discovery gives a field the narrowest type that holds all its values") {
  CHECK(discoveredFrom({"null", "9007199254740993", "true"}) == "LONG null 9007199254740993 1");
  CHECK(discoveredFrom({"true", R"("maybe")", "false"}) == "STRING true maybe false");
  CHECK(discoveredFrom({"false", "1", "true", "2.5"}) == "DOUBLE 0.0 1.0 1.0 2.5");
  CHECK(discoveredFrom({"1", "2.5"}) == "DOUBLE 1.0 2.5");
  CHECK(discoveredFrom({"1", "2.5", R"("n/a")"}) == "STRING 1 2.5 n/a");
  CHECK(discoveredFrom({R"("007")"}) == "STRING 007");
  CHECK(discoveredFrom({"9007199254740993", "0.5"}) == "STRING 9007199254740993 0.5");
  CHECK(discoveredFrom({"1", "1e400", "99999999999999999999"}) == "STRING 1 1e400 99999999999999999999");
  CHECK(discoveredFrom({"[2, 1]"}) == "STRING 2|1");
}

TEST_CASE_METHOD(Loader, "schema discovery reports the nested fields that it leaves out") {
  const auto* events = R"({"t": 0, "a": 1, "deep": {"b": 1}})";
  CHECK(load(kDiscoverTypes, events) == Lines{"__time=0 a=1"});
  CHECK(report.processedWithError == 1);
  CHECK_THAT(report.samples.at(0).problem, Contains("[deep] holds nested JSON"));
  CHECK(load(R"("dimensionsSpec": {"useSchemaDiscovery": true, "dimensionExclusions": ["deep"],
                                   "dimensions": [{"name": "a", "type": "double"}]})",
             events) == Lines{"__time=0 a=1.0"});
  CHECK(report.processed == 1);
}

TEST_CASE_METHOD(Loader, "a listed dimension may find its type, be cast, or be cut") {
  CHECK(load(R"("dimensionsSpec": {"dimensions": [{"name": "a", "type": "auto"},
                  {"name": "b", "type": "auto", "castToType": "DOUBLE"}, {"name": "c", "maxStringLength": "2"}]})",
             R"({"t": 0, "a": 1, "b": "2", "c": "éèe"} {"t": 1, "a": 0.5, "c": ["long", "list"]})") ==
        Lines{"__time=0 a=1.0 b=2.0 c=éè", "__time=1 a=0.5 c=list|long"});
}

TEST_CASE("an older spec has its timestampSpec and dimensionsSpec in the parser") {
  const auto schema = readDataSchema(JsonDocument(R"({"dataSource": "old", "parser": {"parseSpec": {
      "timestampSpec": {"column": "at", "format": "posix"},
      "dimensionsSpec": {"dimensions": [], "dimensionExclusions": ["skip"], "spatialDimensions": []}}},
      "granularitySpec": {"rollup": "false"}})")
                                         .root());
  CHECK(schema.timestamp.field == "at");
  CHECK(schema.timestamp.format == TimestampSpec::Format::Seconds);
  CHECK(schema.discoversDimensions);
  CHECK(schema.notDimensions.contains("skip"));
  CHECK_FALSE(schema.rollup.enabled);
}

TEST_CASE("a pattern with the letters of another language is refused") {
  for (const auto& [format, remedy] :
       std::initializer_list<std::pair<const char*, const char*>>{{"yyyy-mm-dd", "write MM"},
                                                                  {"yyyy-MM-dd HH:MM", "write mm"},
                                                                  {"YYYY-MM-DD", "write dd"},
                                                                  {"yyyy-MM-dd HH:mm:SS", "write ss"},
                                                                  {"MMM dd HH:mm", "has no year"},
                                                                  {"unix", "use auto, iso"}}) {
    CAPTURE(format);
    CHECK_FAILS(SpecParts{fmt::format(R"("timestampSpec": {{"format": "{}"}})", format)}.batch(),
                InvalidInput, remedy);
  }
}

TEST_CASE_METHOD(Loader, "a time that does not parse fails with the option to set") {
  for (const auto& [event, remedy] : std::initializer_list<std::pair<const char*, const char*>>{
           {R"({"t": "31/01/2024 12:00"})", "set timestampSpec.format to [dd/MM/yyyy HH:mm]"},
           {R"({"t": "01/02/2024"})", "could be [dd/MM/yyyy] or [MM/dd/yyyy]"},
           {R"({"t": 1700000000000000})", "set timestampSpec.format to [micro]"},
           {R"({"t": "20240131.0"})", "[yyyyMMdd.0]"},
           {R"({"t": "1/31/2024 1:05\u202fPM"})", "[MM/dd/yyyy hh:mm a]"},
           {R"({"t": "1.70671E+12"})", "has lost digits"},
           {R"({" T": 0})", "there is [ T]; set timestampSpec.column"},
           {R"({"when": 0})", "the event has [when]"}}) {
    CHECK_THAT(load("", event).at(0), Contains(remedy));
  }
}

TEST_CASE_METHOD(Loader, "auto reads seconds and compact dates as Druid does, but counts them as errors") {
  for (const auto& [time, format] : std::initializer_list<std::pair<const char*, const char*>>{
           {"1700000001", "[posix]"}, {"20240131", "[yyyyMMdd]"}, {"20240131120005", "[yyyyMMddHHmmss]"}}) {
    const auto event = fmt::format(R"({{"t": "{}"}})", time);
    CHECK(load("", event) == Lines{fmt::format("__time={}", time)});
    CHECK(report.processedWithError == 1);
    CHECK_THAT(report.samples.at(0).problem, Contains(format));
    load(R"("timestampSpec": {"column": "t", "format": "millis"})", event);
    CHECK(report.processed == 1);
  }
  load("", R"({"t": 1700000000000} {"t": 1700000000} {"t": 5} {"t": 20240131})");
  CHECK(report.processedWithError == 2);
  load("",
       R"({"t": 0} {"t": "1970-01-01"} {"t": -1} {"t": 0} {"t": "9999-12-31"} {"t": 0} {"t": 1700000000})");
  CHECK(report.processedWithError == 1);
  load("", R"({"t": 1} {"t": 2} {"t": 3} {"t": 4} {"t": 5} {"t": 20240131})");
  CHECK(report.processedWithError == 0);
}

TEST_CASE_METHOD(Loader, "a year, a month or a spreadsheet's day in a CSV file is not misread in silence") {
  const SpecParts csv{.io = R"("inputFormat": {"type": "csv", "columns": ["t"]})"};
  for (const auto& [time, remedy] :
       std::initializer_list<std::pair<const char*, const char*>>{{"2024", "[yyyy]"},
                                                                  {"202401", "[yyyyMM]"},
                                                                  {"45322", "count of days"},
                                                                  {"45322.5", "count of days"}}) {
    CHECK_THAT(run(csv, time).rows.samples.at(0).problem, Contains(remedy));
  }
  CHECK(run(csv, "1000").rows.processed == 1);
}

TEST_CASE_METHOD(Loader, "an arbitrary granularitySpec makes each interval a segment") {
  const auto outcome = run({R"("granularitySpec": {"type": "arbitrary",
                                "intervals": ["1970-01-01T01/1970-01-01T03", "1970-01-01T05/1970-01-01T07"]})"},
                           R"({"t": "1970-01-01T02"} {"t": "1970-01-01T04"} {"t": "1970-01-01T05"})");
  REQUIRE(outcome.segments.size() == 2);
  CHECK(outcome.segments[0].interval == parseInterval("1970-01-01T01/1970-01-01T03"));
  CHECK(outcome.rows.thrownAway == 1);
}

TEST_CASE("a format may doubt an event, and keep a field from discovery") {
  for (const auto* members : {"", R"("transformSpec": {"filter": {"type": "true"}})"}) {
    const auto spec = SpecParts{members}.batch();
    Lines lines;
    RowBuilder rows(spec.schema, [&](const Table& table) { lines = linesOf(table); });
    for (const auto* time : {"1", "2"}) {
      rows.namedField("t")->values.push_back({Scalar::Kind::Cell, time});
      CHECK(rows.namedField("hidden") == nullptr);
      if (time[0] == '1') {
        rows.doubtEvent("A cell is missing");
      }
      rows.endEvent({"line", 1}, "");
    }
    const auto report = rows.finish();
    CHECK(lines == Lines{"__time=1", "__time=2"});
    CHECK(report.processed == 1);
    CHECK(report.processedWithError == 1);
    CHECK(report.samples.at(0).problem == "A cell is missing");
  }
}

TEST_CASE_METHOD(Loader, "a count of seconds may have a decimal comma") {
  const SpecParts parts{R"("timestampSpec": {"column": "t", "format": "posix"})",
                        R"("inputFormat": {"type": "tsv", "columns": ["t"], "decimalSeparator": ","})"};
  CHECK(read(run(parts, "1704103200,5").segments) == Lines{"__time=1704103200500"});
}

TEST_CASE_METHOD(Loader, "a no-break space in a time fits a pattern's plain one") {
  CHECK(load(R"("timestampSpec": {"column": "t", "format": "M/d/yyyy h:mm a"})",
             R"({"t": "1/1/1970 12:01\u202fAM"} {"t": "1/1/1970\u00a012:02 AM"})") ==
        Lines{"__time=60000", "__time=120000"});
}

TEST_CASE_METHOD(Loader, "a field that no event has fails a load if one has it in another case or spacing") {
  const auto* events = R"({"t": 0, "Page": "x", "Size ": 1, "user": "a"} {"t": 1, "User": "b"})";
  for (const auto& [schema, problem] : std::initializer_list<std::pair<const char*, const char*>>{
           {R"("dimensionsSpec": {"dimensions": ["page"]})", "no field [page], but has [Page]"},
           {R"("metricsSpec": [{"type": "longSum", "name": "n", "fieldName": "size"}])", "has [Size ]"},
           {R"("metricsSpec": [{"type": "longSum", "name": "n", "expression": "size * 2"}])", "has [Size ]"},
           {R"("transformSpec": {"transforms": [{"name": "user", "expression": "page"}]})", "has [Page]"},
           {R"("timestampSpec": {"column": "T", "missingValue": "2000"})", "no field [T], but has [t]"}}) {
    CHECK_THAT(load(schema, events).at(0), Contains(problem));
  }
  CHECK(load(R"("dimensionsSpec": {"dimensions": ["user", "absent", "page"]},
                "transformSpec": {"transforms": [{"name": "page", "expression": "Page"}]})",
             events) == Lines{"__time=0 user=a page=x", "__time=1"});
}

}  // namespace
}  // namespace henge::test
