#include <random>
#include <set>

#include "ingest/build/row_merger.hpp"
#include "ingest/build/segment_builder.hpp"
#include "ingest/format/json/json_events.hpp"
#include "ingest/stream/stream_ingest.hpp"
#include "tests/ingest/metric_loading.hpp"

namespace henge::test {
namespace {

/// Keeps every event, and computes each metric from all of a group's. They are too few for a sketch to err.
struct EveryMetricModel {
  static constexpr const char* kSchema = R"(
      "granularitySpec": {"queryGranularity": "hour"}, "dimensionsSpec": {"dimensions": ["g"]}, "metricsSpec": [
      {"type": "longFirst", "name": "lf", "fieldName": "n"}, {"type": "longLast", "name": "ll", "fieldName": "n"},
      {"type": "floatFirst", "name": "ff", "fieldName": "n"}, {"type": "floatLast", "name": "fl", "fieldName": "n"},
      {"type": "doubleFirst", "name": "df", "fieldName": "n"}, {"type": "doubleAny", "name": "da", "fieldName": "n"},
      {"type": "doubleLast", "name": "dl", "fieldName": "n", "timeColumn": "n"},
      {"type": "stringFirst", "name": "sf", "fieldName": "u"}, {"type": "stringLast", "name": "sl", "fieldName": "u"},
      {"type": "doubleMean", "name": "mean", "fieldName": "n"}, {"type": "min", "name": "min", "fieldName": "n"},
      {"type": "quantilesDoublesSketch", "name": "q", "fieldName": "n"},
      {"type": "exactDistinct", "name": "numbers", "fieldName": "n"},
      {"type": "exactDistinct", "name": "users", "fieldName": "u"},
      {"type": "hyperUnique", "name": "hu", "fieldName": "u"}, {"type": "thetaSketch", "name": "th", "fieldName": "n"},
      {"type": "HLLSketchBuild", "name": "hll", "fieldName": "u"},
      {"type": "cardinality", "name": "pairs", "fields": ["u", "n"], "byRow": true}])";

  struct Event {
    std::int64_t time;
    std::int64_t number;
    std::optional<std::string> user;
  };

  /// Times are whole minutes, so that many tie.
  std::string nextEvent() {
    const auto below = [&](std::uint64_t limit) { return static_cast<std::int64_t>(random() % limit); };
    const Event event{below(180) * 60'000, below(30) - 10,
                      below(5) == 0 ? std::nullopt : std::optional(fmt::format("u{}", below(40)))};
    const auto group = below(8);
    groups[fmt::format("__time={} g={}", event.time - (event.time % 3'600'000), group)].push_back(event);
    return fmt::format(R"({{"t": {}, "g": {}, "n": {}, "u": {}, "unread": "{:60}"}})", event.time, group,
                       event.number, event.user ? '"' + *event.user + '"' : "null", "");
  }

  static std::string metricsOf(std::vector<Event> events) {
    std::ranges::stable_sort(events, {}, &Event::time);
    std::set<std::int64_t> numbers;
    std::set<std::pair<std::int64_t, std::optional<std::string>>> pairs;
    Lines users;
    double sum = 0;
    for (const auto& event : events) {
      numbers.insert(event.number);
      pairs.emplace(event.number, event.user);
      sum += event.number;
      if (event.user) {
        users.push_back(*event.user);
      }
    }
    return fmt::format(
        " lf={0} ll={1} ff={0}.0 fl={1}.0 df={0}.0 da={0}.0 dl={2}.0 sf={3} sl={4} mean={5} min={6}.0 q={7}"
        " numbers={8} users={9} hu={9}.0 th={8}.0 hll={9}.0 pairs={10}.0",
        events.front().number, events.back().number, *numbers.rbegin(), users.front(), users.back(),
        formatFloating(sum / events.size()), *numbers.begin(), events.size(), numbers.size(),
        std::set(users.begin(), users.end()).size(), pairs.size());
  }

  void check(Lines rows) const {
    std::ranges::sort(rows);
    REQUIRE(rows.size() == groups.size());
    auto row = rows.begin();
    for (const auto& [key, events] : groups) {
      CHECK(*row++ == key + metricsOf(events));
    }
  }

  std::mt19937_64 random{11};
  std::map<std::string, std::vector<Event>> groups;
};

TEST_CASE("every metric of a batch rolls up as a naive model does") {
  MetricLoader loader(16 * kMiB);
  EveryMetricModel model;
  std::string events;
  for (int count = 0; count < 2500; ++count) {
    events += model.nextEvent() + '\n';
  }
  model.check(loader.finalized(loader.run({EveryMetricModel::kSchema}, events).segments));
}

TEST_CASE_METHOD(MetricLoader,
                 "every metric of a stream rolls up as a naive model does, through many merges") {
  const auto spec = SpecParts{EveryMetricModel::kSchema}.stream();
  EveryMetricModel model;
  std::vector<Part> parts;
  for (std::int64_t offset = 0; offset < 40; ++offset) {
    std::string payload;
    for (int count = 0; count < 20; ++count) {
      payload += model.nextEvent();
    }
    MessageBatch batch{{"t", 0}};
    batch.messages.push_back({{offset}, static_cast<std::uint32_t>(payload.size())});
    batch.payloads = Blob(payload.append(kInputPadding, ' '));
    ingestBatches({&batch, 1}, parts, spec, context().work);
    if (offset == 15) {
      persistParts(parts, context());
    }
  }
  SegmentNumbering numbering{};
  model.check(finalized(buildSegments(parts, spec.schema, spec.tuning, numbering, context())));
}

TEST_CASE_METHOD(MetricLoader,
                 "exactDistinct is stored as the values, and a metric's fields are no dimensions") {
  CHECK(
      load(R"("metricsSpec": [{"type": "exactDistinct", "name": "users", "fieldName": "u"}])",
           R"({"t": 0, "u": ["b", 7]} {"t": 0, "u": "7"} {"t": 0, "u": "a"} {"t": 1} {"t": 1, "u": null})") ==
      Lines{"__time=0 users=7|a|b", "__time=1"});
  CHECK(finalized(R"({"type": "cardinality", "name": "n", "fields": ["a", "b"]},
                     {"type": "longLast", "name": "x", "fieldName": "c", "timeColumn": "at"},
                     {"type": "stringLast", "name": "y", "fieldName": "b"})",
                  R"({"t": 0, "a": 1, "b": [3, 2], "c": 5, "at": 9} {"t": 0, "a": 2, "c": 6} {"t": 1})") ==
        Lines{"__time=0 n=3.0 x=5 y=[3, 2]", "__time=1 n=0.0"});
}

// The Base64 texts come from Apache DataSketches 5.2 for Python.
TEST_CASE_METHOD(MetricLoader,
                 "ready-made sketches are merged, and one that cannot be read makes a bad row") {
  CHECK(finalized(R"({"type": "thetaSketch", "name": "n", "fieldName": "s", "isInputThetaSketch": true})",
                  R"({"t": 0, "s": "AgMDAAAazJMDAAAAAAAAAL0yc3JGkcwUpVQUEue2gxwXwR1ShQcBew=="}
                     {"t": 0, "s": "AQMDAAAazJMXwR1ShQcBew=="} {"t": 0, "s": "AQMDAAAezJM="}
                     {"t": 0, "s": "AQMD"})") == Lines{"__time=0 n=3.0"});
  CHECK(report.processedWithError == 1);
  CHECK(report.samples.at(0).problem == "Field [s] holds [AQMD], which is no sketch that can be read");
  CHECK(
      finalized(
          R"({"type": "quantilesDoublesSketch", "name": "n", "fieldName": "s"})",
          R"({"t": 0, "s": "AgMIGAIAAAAVAAAAAAAAAAAAAAAAAPA/AAAAAAAANUAAAAAAAAA1QAAAAAAAADFAAAAAAAAAM0AAAAAAAAAQQAAAAAAAAChA"}
                     {"t": 0, "s": "AQMIHAIAAAA="} {"t": 0, "s": "1.5"} {"t": 0, "s": 2} {"t": 0, "s": "Any"})") ==
      Lines{"__time=0 n=23"});
  CHECK(report.processedWithError == 1);
  CHECK(finalized(R"({"type": "HLLSketchMerge", "name": "n", "fieldName": "s"})",
                  R"({"t": 0, "s": "AgEHDAMIAwAvgjsEe2XmCEqpKBA="} {"t": 0, "s": "AgEHDAMIAQBLqF0H"}
                     {"t": 0, "s": "AgEHDAMMAAg="} {"t": 0, "s": "AgEH"})") == Lines{"__time=0 n=4.0"});
  CHECK(report.processedWithError == 1);
}

TEST_CASE_METHOD(MetricLoader, "a sketch hashes each value as its JSON type, as DataSketches does") {
  const auto stored = [&](std::string_view members, std::string events) {
    auto lines = load(fmt::format(R"("metricsSpec": [{{"name": "n", "fieldName": "s", {}}}])", members),
                      std::move(events));
    REQUIRE(report.processedWithError == 0);
    return lines;
  };
  const auto* values = R"({"t": 0, "s": "a"} {"t": 0, "s": 5} {"t": 0, "s": 2.5})";
  CHECK(stored(R"("type": "HLLSketchBuild", "stringEncoding": "utf8")", values) ==
        stored(R"("type": "HLLSketchMerge")", R"({"t": 0, "s": "AgEHDAMIAwAvgjsEe2XmCEqpKBA="})"));
  CHECK(stored(R"("type": "thetaSketch")", values) ==
        stored(R"("type": "thetaSketch", "isInputThetaSketch": true)",
               R"({"t": 0, "s": "AgMDAAAazJMDAAAAAAAAAL0yc3JGkcwUpVQUEue2gxwXwR1ShQcBew=="})"));
}

TEST_CASE("a merge converts a metric that some table holds as another type") {
  const auto rollup = SpecParts{R"("metricsSpec": [{"type": "count", "name": "n"},
      {"type": "longLast", "name": "last", "fieldName": "x"}, {"type": "hyperUnique", "name": "u", "fieldName": "x"},
      {"type": "exactDistinct", "name": "exact", "fieldName": "x"}])"}
                          .batch()
                          .schema.rollup;
  const auto allAs = [&](ValueType type, const Value& value) {
    Table table{1, {{std::string(kTimeColumn), columnOf(ValueType::Long, {std::int64_t{0}})}}};
    for (const auto& metric : rollup.metrics) {
      table.set(metric.name, columnOf(type, {value}));
    }
    return table;
  };
  const auto merged =
      RowMerger({allAs(ValueType::Long, std::int64_t{2}), allAs(ValueType::Double, 3.5)}, rollup).table();
  CHECK(finalizedLinesOf(RowMerger({merged, allAs(ValueType::String, "2")}, rollup).table(), rollup) ==
        Lines{"__time=0 n=7 last=2 u=2.0 exact=2"});
}

TEST_CASE_METHOD(MetricLoader, "a metric's expression sees each value as its JSON spells it") {
  CHECK(finalized(R"json({"type": "doubleSum", "name": "half", "expression": "a / 2"},
                     {"type": "doubleSum", "name": "both", "expression": "a + nvl(b, 10)"},
                     {"type": "longMax", "name": "at", "expression": "__time * 2"},
                     {"type": "exactDistinct", "name": "sizes", "expression": "strlen(concat(a, ''))"})json",
                  R"({"t": 0, "a": 7, "b": 1} {"t": 1, "a": 7.0} {"t": 2, "a": "7", "b": "1"} {"t": 3, "b": 1}
                     {"t": 0, "a": 11, "b": 0.5})") ==
        Lines{"__time=0 half=8.0 both=19.5 at=0 sizes=2", "__time=1 half=3.5 both=17.0 at=2 sizes=1",
              "__time=2 half=3.5 both=71.0 at=4 sizes=1", "__time=3 at=6 sizes=0"});
  CHECK(report.processedWithError == 0);
}

TEST_CASE_METHOD(MetricLoader, "a filtered metric takes only the events that pass, whatever it reads") {
  const auto ifLarge = [](std::string_view aggregator) {
    return fmt::format(R"({{"type": "filtered", "aggregator": {{{}}},
        "filter": {{"type": "range", "column": "a", "matchValueType": "LONG", "lower": 9}}}})",
                       aggregator);
  };
  const auto metrics = ifLarge(R"("type": "count", "name": "n")") + "," +
                       ifLarge(R"("type": "longSum", "name": "sum", "expression": "a * 2")") + "," +
                       ifLarge(R"("type": "stringLast", "name": "last", "fieldName": "u")") + "," +
                       ifLarge(R"("type": "HLLSketchBuild", "name": "users", "fieldName": "u")");
  CHECK(finalized(metrics,
                  R"({"t": 0, "a": 10.5, "u": "x"} {"t": 0, "a": 9, "u": "y"} {"t": 0, "a": 2, "u": "z"}
                              {"t": 0, "u": "w"} {"t": 1, "a": 8, "u": "x"})") ==
        Lines{"__time=0 n=2 sum=39 last=y users=2.0", "__time=1 n=0 users=0.0"});
}

TEST_CASE_METHOD(MetricLoader, "an event for which a metric's expression fails is a bad row, counted once") {
  std::string events;
  for (int line = 1; line <= 5000; ++line) {
    events += fmt::format("{{\"t\": 0, \"a\": {}}}\n", line % 2000 == 0 ? 0 : 3);
  }
  CHECK(finalized(R"({"type": "count", "name": "n"}, {"type": "longSum", "name": "x", "expression": "6 / a"},
                     {"type": "longMin", "name": "y", "expression": "7 % a"})",
                  events) == Lines{"__time=0 n=5000 x=9996 y=1"});
  CHECK(std::pair(report.processed, report.processedWithError) == std::pair(4998UL, 2UL));
  REQUIRE(report.samples.size() == 2);
  CHECK_THAT(report.samples[0].place, Catch::EndsWith("line 2000"));
  CHECK(report.samples[0].problem == "Metric [x]: An expression divides a whole number by zero");
}

TEST_CASE("a metric that cannot be ingested is refused by name") {
  for (const auto& [members, phrase] :
       {std::pair(R"("type": "expression", "fold": "__acc + 1")", "[0].type]: [expression] is not supported"),
        {R"("type": "hyperUnique", "fieldName": "x", "isInputHyperUnique": true)", "[0].isInputHyperUnique]"},
        {R"("type": "filtered", "filter": {"type": "true"},
            "aggregator": {"type": "longSum", "name": "n", "expression": "1 +"})",
         "[0].aggregator.expression]"}}) {
    CHECK_FAILS(SpecParts{fmt::format(R"("metricsSpec": [{{"name": "n", {}}}])", members)}.batch(),
                InvalidInput, phrase);
  }
}

}  // namespace
}  // namespace henge::test
