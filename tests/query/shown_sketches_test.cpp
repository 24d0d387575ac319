#include "query/aggregators/sketches/data_sketches.hpp"
#include "query/aggregators/sketches/theta_sketch.hpp"
#include "query/aggregators/state.hpp"
#include "tests/query/aggregating.hpp"

namespace henge::test {
namespace {

constexpr std::string_view kUnfinalized = R"(,"shouldFinalize":false)";

double estimateOfTheta(const std::string& base64) {
  return sketchIn<ThetaSketch>(importThetaSketch(base64).value(), StateKind::Theta).estimate();
}

/// Two groups, of 9 and of 100 ids, which as text would sort the other way.
Table smallAndLargeGroup() {
  auto table = numbered(109);
  ValueList groups(109, "large");
  std::fill_n(groups.begin(), 9, "small");
  table.set("group", columnOf(ValueType::String, groups));
  return table;
}

}  // namespace

// Apache DataSketches 5.2 for Python gives the same coupon and hash, and reads all three.
TEST_CASE("A sketch that is not finalised is given in DataSketches' format") {
  Datasource data({tableOf("x:LONG", R"(["2024",5])")});
  const auto all = [](std::string_view more) {
    return aggregations({aggregatorOf("HLLSketchBuild", "x", more), aggregatorOf("thetaSketch", "x", more),
                         aggregatorOf("quantilesDoublesSketch", "x", more)});
  };
  const auto* sketches =
      "AgEHDAMIAQh7ZeYI AgMDAAAazJMBAAAAAACAP70yc3JGkcwU "
      "AgMIGoAAAAABAAAAAAAAAAAAAAAAABRAAAAAAAAAFEAAAAAAAAAUQA==";
  CHECK(data.values("timeseries", all(kUnfinalized)) == sketches);
  CHECK(data.values("timeseries", all("") + R"(,"context":{"finalize":false})") == sketches);
  CHECK(data.values("timeseries", all(kUnfinalized) + R"(,"filter":{"type":"false"})") == "null null null");
  CHECK_FAILS(data.values("timeseries", aggregations({aggregatorOf("hyperUnique", "x")}) +
                                            R"(,"context":{"finalize":false})"),
              InvalidInput, "cannot be false with aggregator [hyperUnique]");
}

TEST_CASE("A post-aggregator that gives a sketch shows it, and is ranked by its estimate") {
  const auto topBy = [](std::string_view more, const std::string& post) {
    const auto fields = aggregations({aggregatorOf("thetaSketch", "id", more)}) +
                        R"(,"dimension":"group","metric":"p","threshold":1)";
    return postAggregated(Datasource({smallAndLargeGroup()}), fields, post, "topN");
  };
  const auto theta = fieldOf("thetaSketch");
  const auto finalized = postAggregatorOf("finalizingFieldAccess", R"("fieldName":"thetaSketch")");
  CHECK(estimateOfTheta(topBy("", postAggregatorOf("fieldAccess", R"("fieldName":"thetaSketch")"))) == 100);
  CHECK(estimateOfTheta(
            topBy("", postAggregatorOf("thetaSketchSetOp",
                                       fmt::format(R"("func":"UNION","fields":[{0},{0}])", theta)))) == 100);
  CHECK(estimateOfTheta(topBy(kUnfinalized, finalized)) == 100);
  CHECK(topBy("", finalized) == "100.0");
  CHECK_THAT(topBy(R"(,"errorBoundsStdDev":1)", finalized), Catch::StartsWith("{estimate:100.0,"));
  CHECK_THAT(topBy("", postAggregatorOf("thetaSketchEstimate", R"("errorBoundsStdDev":1,"field":)" + theta)),
             Catch::StartsWith("{estimate:100.0,"));
}

TEST_CASE("An outer query's expressions read the sketches that its subquery did not finalise") {
  Datasource data({smallAndLargeGroup()});
  const auto inner = queryOf("groupBy", aggregations({aggregatorOf("HLLSketchBuild", "id", kUnfinalized)}) +
                                            R"(,"dimensions":["group"])");
  CHECK(valuesIn(data.ask(fmt::format(R"json({{"queryType":"timeseries","intervals":"1000/3000",
      "dataSource":{{"type":"query","query":{}}},
      "aggregations":[{{"type":"doubleMin","name":"least","expression":"hll_sketch_estimate(HLLSketchBuild)"}},
                      {{"type":"HLLSketchMerge","name":"all","fieldName":"HLLSketchBuild"}}]}})json",
                                      inner))) == "9.0 109.0");
}

}  // namespace henge::test
