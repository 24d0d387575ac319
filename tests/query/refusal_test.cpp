#include "query/expression/work_scope.hpp"
#include "query/filter/filter.hpp"
#include "query/native/filter_parser.hpp"
#include "query/native/native_query.hpp"
#include "tests/query/samples.hpp"

namespace henge::test {
namespace {

/// Goes forward a second whenever it is read.
class HurriedClock final : public Clock {
 public:
  [[nodiscard]] Timestamp now() const override { return {}; }
  [[nodiscard]] SteadyTime steady() const override { return SteadyTime(1s * ++readings_); }

 private:
  mutable std::atomic<std::int64_t> readings_ = 0;
};

/// Each needs memory for every row, and many steps.
std::vector<std::string> heavyQueries() {
  return {
      queryOf("groupBy", kCount + R"(,"dimensions":["id","key"])"),
      queryOf("topN", kCount + R"(,"dimension":"key","metric":"rows","threshold":1,"granularity":"second")"),
      queryOf("scan", R"("orderBy":[{"columnName":"key"}])")};
}

}  // namespace

TEST_CASE("A query that is malformed or not supported is refused, naming the field") {
  const std::string topN = kCount + R"(,"dimension":"page",)";
  const std::vector<std::array<std::string, 3>> cases{
      {"select", "", "[queryType]: [select] is not supported"},
      {"scan", R"("context":{"bySegment":true})", "[context.bySegment]"},
      {"scan", R"("intervals":null)", "[intervals]: is required"},
      {"scan", R"("intervals":["2024/2025","soon"])", "[intervals[1]]"},
      {"scan", R"("virtualColumns":[{"type":"expression"}])", "[virtualColumns[0]."},
      {"scan", R"("context":{"timeout":-1})", "[context.timeout]"},
      {"scan", R"("resultFormat":"valueVector")", "[resultFormat]"},
      {"scan", R"("order":"sideways")", "[order]"},
      {"scan", R"("limit":-1)", "[limit]"},
      {"scan", R"("legacy":true)", "[legacy]"},
      {"scan", R"("filter":{"type":"not","field":{"type":"nearby"}})", "[filter.field.type]: [nearby]"},
      {"scan", R"("filter":{"type":"not"})", "[filter.field]: is required"},
      {"scan", R"("filter":{"type":"and","fields":[]})", "[filter.fields]"},
      {"scan", R"("filter":{"type":"equals","column":"x","matchValueType":"LONG"})", "[filter.matchValue]"},
      {"scan", R"("filter":{"type":"range","column":"x","matchValueType":"LONG","lower":"a"})",
       "[filter.lower]"},
      {"scan", R"("filter":{"type":"bound","dimension":"x"})", "[filter]: needs a lower or an upper"},
      {"scan", R"("filter":{"type":"like","dimension":"x","pattern":"a","escape":"ab"})", "[filter.escape]"},
      {"timeseries", R"("granularity":"fortnight")", "[granularity]: [fortnight]"},
      {"timeseries", R"("granularity":{"type":"period","period":"P1D","timeZone":"Mars"})",
       "[granularity.timeZone]"},
      {"timeseries", R"("aggregations":[{"type":"javascript"}])", "[aggregations[0].type]: [javascript]"},
      {"timeseries", R"("aggregations":[{"type":"longSum","name":"a"}])", "[aggregations[0].fieldName]"},
      {"timeseries", R"("aggregations":[{"type":"longSum","name":"a","expression":"1 +"}])",
       "[aggregations[0].expression]"},
      {"timeseries", R"("aggregations":[{"type":"count","name":"__bucket"}])", "[aggregations[0]]"},
      {"timeseries", R"("postAggregations":[{"type":"fieldAccess","name":"a","fieldName":"a"}])",
       "[postAggregations[0].fieldName]"},
      {"timeseries", R"("postAggregations":[{"type":"arithmetic","name":"a","fn":"+","fields":[]}])",
       "[postAggregations[0].fields]"},
      {"topN", topN + R"("metric":"rows","threshold":0)", "[threshold]"},
      {"topN", topN + R"("metric":"absent","threshold":1)", "[metric]: [absent]"},
      {"topN", topN + R"("metric":"page","threshold":1)", "[metric]: must name an aggregator"},
      {"groupBy", kCount + R"(,"dimensions":["rows"])", "[aggregations[0]]: the name [rows] is used twice"},
      {"groupBy", R"("dimensions":[{"type":"binned"}])", "[dimensions[0].type]: [binned]"},
      {"groupBy", R"("dimensions":["__time"])", "[dimensions]"},
      {"groupBy", R"("subtotalsSpec":[["absent"]])", "[subtotalsSpec[0]]: [absent]"},
      {"groupBy", R"("limitSpec":{"limit":0})", "[limitSpec.limit]"},
      {"groupBy", R"("limitSpec":{"columns":["absent"]})", "[limitSpec.columns[0]]"},
      {"groupBy", R"("having":{"type":"lessThan","aggregation":"absent","value":1})", "[having.aggregation]"},
      {"timeBoundary", R"("bound":"middle")", "[bound]"},
  };
  for (const auto& [type, fields, phrase] : cases) {
    CAPTURE(type, fields);
    CHECK_FAILS(native::readQuery(queryOf(type, fields)), InvalidInput, phrase);
  }
  CHECK_FAILS(native::readQuery(R"({"queryType":"timeBoundary","dataSource":{"type":"union"}})"),
              InvalidInput, "[dataSource.dataSources]");
}

TEST_CASE("The context gives a query its id and its timeout") {
  const auto read = [](const std::string& context) {
    return native::readQuery(queryOf("scan", R"("unknownField":1,"context":)" + context));
  };
  CHECK(read(R"({"queryId":"mine"})").id == "mine");
  CHECK(read("null").timeout == 5min);
  CHECK(read(R"({"timeout":"250"})").timeout == 250ms);
  CHECK(read(R"({"timeout":0})").timeout == 24h);
}

TEST_CASE("A query past the memory limit fails, and gives its memory back") {
  Datasource data({numbered(50'000), numbered(50'000)});
  MemoryBudget memory(kMiB);
  ThreadPool pool(2);
  const SystemClock clock;
  for (const Layout layout : {Layout{false, 1}, Layout{true, 2}}) {
    for (const auto& query : heavyQueries()) {
      CHECK_FAILS(data.ask(query, layout, {memory, pool, clock}), ResourceLimit, "memory");
      CHECK(memory.usedBytes() == 0);
    }
    CHECK(valuesIn(data.ask(queryOf("timeseries", kCount), layout, {memory, pool, clock})) == "100000");
  }
}

TEST_CASE("Numbers that are grouped as text count towards the memory limit, however few rows match") {
  Datasource data({numbered(100'000)});
  MemoryBudget memory(kMiB);
  InlineExecutor executor;
  const SystemClock clock;
  const auto firstRowAs = [&](const std::string& type) {
    const auto fields =
        R"("intervals":"1970/PT1S","dimensions":[{"dimension":"key","outputType":")" + type + "\"}]";
    return valuesIn(data.ask(queryOf("groupBy", fields), {}, {memory, executor, clock}));
  };
  CHECK(firstRowAs("LONG") == "0");
  CHECK_FAILS(firstRowAs("STRING"), ResourceLimit, "memory");
}

TEST_CASE("A query stops when it is cancelled, or when its deadline passes while it runs") {
  Datasource data({numbered(50'000), numbered(50'000)});
  MemoryBudget memory(kGiB);
  ThreadPool pool(2);
  const HurriedClock clock;
  const std::stop_source cancelled;
  cancelled.request_stop();
  for (const auto& query : heavyQueries()) {
    CHECK_FAILS(data.ask(query, {}, {memory, pool, clock, clock.steady() + 8s}), Timeout, "timeout");
    CHECK_FAILS(data.ask(query, {}, {memory, pool, clock, SteadyTime::max(), cancelled.get_token()}),
                Cancelled, "cancelled");
    CHECK(memory.usedBytes() == 0);
  }
}

TEST_CASE("Binding a filter of many parts heeds the deadline") {
  MemoryBudget memory(kGiB);
  InlineExecutor executor;
  const HurriedClock clock;
  const JsonDocument filter(R"({"type":"or","fields":[{"type":"like","dimension":"page","pattern":"%a%"},
      {"type":"like","dimension":"page","pattern":"%b%"},{"type":"like","dimension":"page","pattern":"%c%"}]})");
  const Condition condition(native::readFilter(filter.root()));
  const WorkContext context{memory, executor, clock, clock.steady() + 2s};
  const expression::WorkScope scope(context);
  CHECK_FAILS(condition.bind(visits()[0]), Timeout, "timeout");
}

}  // namespace henge::test
