// Without settings, a compaction changes nothing but the number of stored rows.
#include <random>
#include <sstream>

#include <fmt/format.h>

#include "query/aggregators/registry.hpp"
#include "tests/ingest/compact/stored_datasource.hpp"

namespace henge::test {
namespace {

/// By the text of a row's time and dimensions, the sum of each metric.
using Totals = std::map<std::string, std::map<std::string, std::int64_t>>;

Totals totalsByGroup(const Lines& rows) {
  Totals totals;
  for (const auto& row : rows) {
    std::set<std::string> key;
    std::map<std::string, std::int64_t> metrics;
    std::istringstream cells(row);
    for (std::string cell; cells >> cell;) {
      const auto name = cell.substr(0, cell.find('='));
      if (name == "hits" || name == "sum") {
        metrics[name] = std::stoll(cell.substr(name.size() + 1));
      } else {
        key.insert(cell);
      }
    }
    auto& group = totals[fmt::format("{}", fmt::join(key, " "))];
    for (const auto& [name, value] : metrics) {
      group[name] += value;
    }
  }
  return totals;
}

/// Loads of random schemas over three days, and the events that they leave.
struct RandomHistory {
  struct Event {
    Timestamp time;
    std::string row;
  };

  explicit RandomHistory(std::uint64_t seed) : random(seed) {}

  std::int64_t below(std::uint64_t limit) { return static_cast<std::int64_t>(random() % limit); }

  void load() {
    const std::array chunks{"six_hour", "day", "week", "month", "all"};
    const std::array codeTypes{"long", "string"};
    const auto stepMillis = below(2) == 0 ? 3'600'000 : 6 * 3'600'000;
    const bool hasPage = below(3) > 0;
    const bool hasHits = below(3) > 0;
    const auto schema = fmt::format(
        R"("granularitySpec": {{"segmentGranularity": "{}", "rollup": {},
                                "queryGranularity": {{"type": "duration", "duration": {}}}}},
           "dimensionsSpec": {{"dimensions": [{} {{"name": "code", "type": "{}"}}]}},
           "metricsSpec": [{} {{"type": "longSum", "name": "sum", "fieldName": "size"}}])",
        chunks.at(below(5) < 3 ? below(2) : below(5)), below(4) > 0, stepMillis, hasPage ? R"("page",)" : "",
        codeTypes.at(below(5) / 4), hasHits ? R"({"type": "count", "name": "hits"},)" : "");
    std::string json;
    std::vector<Event> added;
    const auto first = below(48) * 3'600'000;
    for (auto count = 1 + below(60); count > 0; --count) {
      const auto time = first + below(86'400'000);
      const auto page = below(3);
      const auto code = below(3);
      const auto size = below(100);
      json += fmt::format(R"({{"t": {}, "page": "p{}", "code": {}, "size": {}}})"
                          "\n",
                          time, page, code == 0 ? "null" : std::to_string(code),
                          size < 20 ? "null" : std::to_string(size));
      added.push_back({fromMillis(time - (time % stepMillis)),
                       fmt::format("__time={} {} {} {} {}", time - (time % stepMillis),
                                   hasPage ? fmt::format("page=p{}", page) : "",
                                   code == 0 ? "" : fmt::format("code={}", code), hasHits ? "hits=1" : "",
                                   size < 20 ? "" : fmt::format("sum={}", size))});
    }
    if (below(4) > 0) {
      stored.append(schema, json);
    } else {
      const auto replaced = stored.overwrite(schema, json);
      std::erase_if(events, [&](const Event& event) {
        return !intersect(replaced, {{event.time, event.time + 1ms}}).empty();
      });
    }
    events.insert(events.end(), added.begin(), added.end());
  }

  [[nodiscard]] Totals totals() const {
    Lines rows;
    std::ranges::transform(events, std::back_inserter(rows), &Event::row);
    return totalsByGroup(rows);
  }

  std::mt19937_64 random;
  StoredDatasource stored;
  std::vector<Event> events;
};

TEST_CASE("compaction keeps every group's totals, whatever was loaded, appended and overwritten") {
  const auto seed = GENERATE(range(0, 12));
  CAPTURE(seed);
  RandomHistory history(seed);
  for (int step = 0; step < 8; ++step) {
    history.load();
    if (history.below(2) == 0) {
      continue;
    }
    const std::array granularities{"", R"(, "segmentGranularity": "day")",
                                   R"(, "segmentGranularity": "eight_hour")"};
    const auto around = history.events.at(history.below(history.events.size())).time;
    const Interval interval{around - history.below(30) * 1h, around + (1 + history.below(30)) * 1h};
    REQUIRE(history.stored
                .compact(fmt::format(
                    R"("ioConfig": {{"inputSpec": {{"type": "interval", "interval": "{}"}},
                                 "allowNonAlignedInterval": true}} {})",
                    formatInterval(interval), granularities.at(history.below(3))))
                .empty());
    REQUIRE(totalsByGroup(history.stored.rows()) == history.totals());
  }
  REQUIRE(history.stored.compactAll().empty());
  CHECK(totalsByGroup(history.stored.rows()) == history.totals());
}

TEST_CASE("compaction reads inputs that are larger than its memory in pieces") {
  StoredDatasource stored(8 * kMiB);
  for (int load = 0; load < 3; ++load) {
    std::string events;
    for (int number = 0; number < 10'000; ++number) {
      events += fmt::format(R"({{"t": {}, "id": "{:0>100}"}})"
                            "\n",
                            number * 7919 % 10'000, (number * 3) + load);
    }
    stored.append(R"("dimensionsSpec": {"dimensions": ["id"]})", events);
  }
  const auto before = stored.rows();
  REQUIRE(stored.compactAll().empty());
  CHECK(stored.report.processed == 30'000);
  CHECK((stored.rows() == before));
}

TEST_CASE("compaction keeps a column of two types or aggregators in separate segments") {
  const auto [one, other] = GENERATE(table<std::string, std::string>({
      {R"("dimensionsSpec": {"dimensions": [{"name": "x", "type": "long"}]})",
       R"("dimensionsSpec": {"dimensions": [{"name": "x", "type": "double"}]})"},
      {R"("dimensionsSpec": {"dimensions": [{"name": "x", "type": "long"}]})",
       R"("metricsSpec": [{"type": "longSum", "name": "x", "fieldName": "x"}])"},
      {R"("metricsSpec": [{"type": "longMax", "name": "x", "fieldName": "x"}])",
       R"("metricsSpec": [{"type": "longSum", "name": "x", "fieldName": "x"}])"},
      {R"("metricsSpec": [{"type": "HLLSketchBuild", "name": "x", "fieldName": "x", "lgK": 4}])",
       R"("metricsSpec": [{"type": "HLLSketchBuild", "name": "x", "fieldName": "x"}])"},
  }));
  CAPTURE(one, other);
  StoredDatasource stored;
  for (const auto& schema : {one, other, other}) {
    stored.append(schema, fmt::format(R"({{"t": {}, "x": 9007199254740993}})", stored.segments.size() / 2));
  }
  const auto before = stored.rows();
  REQUIRE(stored.compactAll().empty());
  CHECK(stored.rows() == before);
  REQUIRE(stored.segments.size() == 2);
  CHECK(stored.segments[0].file.id != stored.segments[1].file.id);
}

TEST_CASE("compaction keeps the order of a row's values, and tells null from empty text") {
  StoredDatasource stored;
  for (int load = 0; load < 2; ++load) {
    stored.append(R"("dimensionsSpec": {"dimensions": [{"name": "tags", "multiValueHandling": "array"}]},
                     "metricsSpec": [{"type": "count", "name": "hits"}])",
                  "{\"t\": 1, \"tags\": [\"b\", \"a\", \"b\"]}\n{\"t\": 1, \"tags\": [\"a\", \"b\", \"b\"]}\n"
                  "{\"t\": 1, \"tags\": \"\"}\n{\"t\": 1}");
  }
  REQUIRE(stored.compactAll().empty());
  CHECK(stored.rows() == Lines{"__time=1 hits=2", "__time=1 tags= hits=2", "__time=1 tags=a|b|b hits=2",
                               "__time=1 tags=b|a|b hits=2"});
}

TEST_CASE("compaction merges the states of first, last and sketches") {
  const std::string schema = R"("granularitySpec": {"queryGranularity": "day"}, "metricsSpec": [
      {"type": "stringFirst", "name": "first", "fieldName": "user"},
      {"type": "stringLast", "name": "last", "fieldName": "user"},
      {"type": "thetaSketch", "name": "theta", "fieldName": "user"},
      {"type": "exactDistinct", "name": "exact", "fieldName": "user"},
      {"type": "doubleMean", "name": "mean", "fieldName": "t"}])";
  StoredDatasource stored;
  stored.append(schema, "{\"t\": 5, \"user\": \"b\"}\n{\"t\": 9, \"user\": \"c\"}");
  stored.append(schema, "{\"t\": 3, \"user\": \"a\"}\n{\"t\": 7, \"user\": \"b\"}");
  stored.append(R"("granularitySpec": {"queryGranularity": "day"})", R"({"t": 1})");
  REQUIRE(stored.compactAll().empty());

  const auto table = stored.tables().at(0);
  Table results{1};
  REQUIRE(table.rows == 1);
  for (const auto& metric : stored.segments.at(0).rollup.metrics) {
    const auto accumulator = makeAggregator(metric)->makeAccumulator(true);
    const auto states = table.find(metric.name);
    accumulator->resize(1);
    accumulator->merge(states->readAll(), states->dictionary(), sequence(1));
    results.set(metric.name, accumulator->results(sequence(1)));
  }
  CHECK(linesOf(results) == Lines{"first=a last=c theta=3.0 exact=3 mean=6.0"});
}

TEST_CASE("compaction rolls up only if all its inputs do, and keeps the finest query granularity") {
  StoredDatasource stored;
  stored.append(R"("granularitySpec": {"queryGranularity": "hour"})", R"({"t": 5})");
  stored.append(R"("granularitySpec": {"queryGranularity": "second", "rollup": false})",
                "{\"t\": 1}\n{\"t\": 2}\n{\"t\": 1001}");
  REQUIRE(stored.compactAll().empty());
  CHECK(stored.rows() == Lines{"__time=0", "__time=0", "__time=0", "__time=1000"});
  REQUIRE(stored.segments.size() == 1);
  CHECK_FALSE(stored.segments[0].rollup.enabled);
  CHECK(stored.segments[0].rollup.granularity == Granularity::every(1s));
}

TEST_CASE("compaction keeps each time chunk, and joins those that overlap") {
  StoredDatasource stored;
  stored.append(R"("granularitySpec": {"segmentGranularity": "hour"})",
                "{\"t\": \"1970-01-01T05\"}\n{\"t\": \"1970-03-01T05\"}");
  stored.append(R"("granularitySpec": {"segmentGranularity": "month"})", R"({"t": "1970-01-20"})");
  stored.append(R"("granularitySpec": {"segmentGranularity": "week"})", R"({"t": "1970-01-31"})");
  REQUIRE(stored.compactAll().empty());
  CHECK(stored.intervals() ==
        std::vector{parseInterval("1970-01-01/1970-02-02"), parseInterval("1970-03-01T05/PT1H")});
}

}  // namespace
}  // namespace henge::test
