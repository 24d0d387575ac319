#include <fmt/format.h>

#include "tests/query/aggregating.hpp"

namespace henge::test {
namespace {

/// Sketches of that type over the ids 0 to 99: `low` has 0 to 59, `high` 40 to 99, and `none` nothing.
std::string overlappingSketches(std::string_view type, std::string_view more = "") {
  const auto sketch = [&](std::string_view name, std::string_view test) {
    return fmt::format(R"({{"type":"filtered","name":"{}","aggregator":{},
        "filter":{{"type":"range","column":"id","matchValueType":"LONG",{}}}}})",
                       name, aggregatorOf(type, "id", more), test);
  };
  return aggregations(
      {sketch("low", R"("upper":59)"), sketch("high", R"("lower":40)"), sketch("none", R"("lower":100)")});
}

std::string ofSketches(std::string_view type, const std::string& postAggregators,
                       std::string_view more = "") {
  return postAggregated(Datasource({numbered(100), numbered(50)}), overlappingSketches(type, more),
                        postAggregators);
}

std::string reading(std::string_view type, const std::string& field, std::string_view more = "") {
  return postAggregatorOf(type, fmt::format(R"("field":{}{})", field, more));
}

std::string setOperation(std::string_view func, const std::vector<std::string>& fields) {
  return fmt::format(R"({{"type":"thetaSketchSetOp","name":"set","func":"{}","fields":[{}]}})", func,
                     fmt::join(fields, ","));
}

/// Of the sizes of visits(), which are 1, 2, 5, 7, 10 and 20, and then of none.
std::string ofSizes(std::string_view summary, std::string_view more) {
  const auto sketch = aggregations({aggregatorOf("quantilesDoublesSketch", "size")});
  const auto post =
      reading(fmt::format("quantilesDoublesSketchTo{}", summary), fieldOf("quantilesDoublesSketch"), more);
  return postAggregated(Datasource(visits()), sketch, post) + " | " +
         postAggregated(Datasource(visits()), sketch + R"(,"filter":{"type":"false"})", post);
}

}  // namespace

TEST_CASE("Theta sketches are united, intersected and subtracted, in any nesting") {
  const auto low = fieldOf("low");
  const auto high = fieldOf("high");
  const auto none = fieldOf("none");
  // The long 5, the double 2.5 and the text "a", from Apache DataSketches 5.2 for Python.
  const std::string constant =
      R"({"type":"thetaSketchConstant","value":"AgMDAAAazJMDAAAAAAAAAL0yc3JGkcwUpVQUEue2gxwXwR1ShQcBew=="})";
  for (const auto& [sketch, estimate] :
       {std::pair(low, "60.0"),
        {none, "0.0"},
        {constant, "3.0"},
        {setOperation("UNION", {low, high, none}), "100.0"},
        {setOperation("INTERSECT", {low, high}), "20.0"},
        {setOperation("INTERSECT", {low, none}), "0.0"},
        {setOperation("INTERSECT", {low, constant}), "1.0"},
        {setOperation("NOT", {low, high, constant}), "39.0"},
        {setOperation("NOT", {none, low}), "0.0"},
        {setOperation("UNION", {setOperation("NOT", {low, high}), setOperation("NOT", {high, low})}),
         "80.0"}}) {
    CHECK(ofSketches("thetaSketch", reading("thetaSketchEstimate", sketch)) == estimate);
  }
}

TEST_CASE("A later post-aggregator reads the sketch that an earlier one gave") {
  const auto earlier = setOperation("NOT", {fieldOf("low"), fieldOf("high")}) +
                       R"(,{"type":"fieldAccess","name":"alias","fieldName":"set"},)";
  CHECK(ofSketches("thetaSketch", earlier + reading("thetaSketchEstimate", fieldOf("alias"))) == "40.0");
  CHECK(ofSketches("thetaSketch", earlier + reading("thetaSketchToString", fieldOf("set"))) ==
        "Theta sketch: estimate 40.0, from 40.0 to 40.0 at two standard deviations; 40 hashes, theta 1.0");
  CHECK(ofSketches("thetaSketch", earlier + postAggregatorOf("expression", R"json("expression":
      "theta_sketch_estimate(alias) + high + theta_sketch_estimate(none)")json")) == "100.0");
}

TEST_CASE("A theta estimate comes with its bounds on request") {
  const auto* bounds = R"({"estimate":60.0,"highBound":60.0,"lowBound":60.0,"numStdDev":2})";
  Datasource data({numbered(100)});
  const auto answer = data.ask(queryOf(
      "timeseries", overlappingSketches("thetaSketch", R"(,"errorBoundsStdDev":2)") +
                        R"(,"postAggregations":[)" +
                        reading("thetaSketchEstimate", fieldOf("high"), R"(,"errorBoundsStdDev":2)") + "]"));
  CHECK_THAT(answer, Catch::Contains(fmt::format(R"("low":{})", bounds)));
  CHECK_THAT(answer, Catch::Contains(fmt::format(R"("p":{})", bounds)));
}

TEST_CASE("HLL sketches are estimated, bounded and united") {
  const auto united = [](std::string_view more) {
    return fmt::format(R"({{"type":"HLLSketchUnion","fields":[{},{},{}]{}}})", fieldOf("low"),
                       fieldOf("high"), fieldOf("none"), more);
  };
  const auto ofHll = [](const std::string& post) { return ofSketches("HLLSketchBuild", post); };
  CHECK(ofHll(reading("HLLSketchEstimate", fieldOf("low"))) == "60.0");
  CHECK(ofHll(reading("HLLSketchEstimate", united(""), R"(,"round":true)")) == "100");
  CHECK(ofHll(reading("HLLSketchEstimateWithBounds", fieldOf("none"))) == "[0.0,0.0,0.0]");
  CHECK_THAT(ofHll(reading("HLLSketchToString", united(R"(,"lgK":4)"))), Catch::EndsWith("16 registers"));
  CHECK(ofHll(postAggregatorOf("expression", R"json("expression":"hll_sketch_estimate(low, 1)")json")) ==
        "60.0");

  const JsonDocument answer(
      fmt::format(R"({{"p":{}}})",
                  ofHll(reading("HLLSketchEstimateWithBounds", united(R"(,"lgK":6)"), R"(,"numStdDev":3)"))));
  const auto numberAt = [&](std::size_t at) {
    return std::get<double>(answer.root()["p"].items().at(at).number());
  };
  CHECK(numberAt(0) == Approx(100).epsilon(3 * 0.13));
  CHECK(numberAt(1) == Approx(numberAt(0) / (1 + (3 * 0.13))));
  CHECK(numberAt(2) == Approx(numberAt(0) / (1 - (3 * 0.13))));
}

TEST_CASE("hyperUniqueCardinality rounds only if it names an aggregator that does") {
  const auto cardinality = [](std::string_view name) {
    return postAggregatorOf("hyperUniqueCardinality", fmt::format(R"("fieldName":"{}")", name));
  };
  const auto* rounds = R"(,"round":true)";
  CHECK(ofSketches("hyperUnique", cardinality("low")) == "60.0");
  CHECK(ofSketches("hyperUnique", cardinality("low"), rounds) == "60");
  CHECK(ofSketches("hyperUnique",
                   R"({"type":"fieldAccess","name":"a","fieldName":"low"},)" + cardinality("a"),
                   rounds) == "60.0");
  CHECK(ofSketches("hyperUnique", postAggregatorOf("expression", R"json("expression":
      "hyper_unique_round_estimate(low) / 7 + hyper_unique_estimate(high)")json")) == "68.0");
}

TEST_CASE("Quantiles, ranks and histograms count a value that equals a point as below it") {
  CHECK(ofSizes("Quantile", R"(,"fraction":0.5)") == "5.0 | NaN");
  CHECK(ofSizes("Quantiles", R"(,"fractions":[0,0.51,1])") == "[1.0,7.0,20.0] | [NaN,NaN,NaN]");
  CHECK(ofSizes("Rank", R"(,"value":5)") == "0.5 | NaN");
  CHECK(ofSizes("CDF", R"(,"splitPoints":[0,5])") == "[0.0,0.5,1.0] | [NaN,NaN,NaN]");
  CHECK(ofSizes("Histogram", R"(,"splitPoints":[2,10])") == "[2.0,3.0,1.0] | [NaN,NaN,NaN]");
  CHECK(ofSizes("Histogram", R"(,"numBins":3)") == "[4.0,1.0,1.0] | [NaN,NaN,NaN]");
  CHECK_THAT(ofSizes("Histogram", ""), Catch::StartsWith("[2.0,0.0,1.0,1.0,1.0,0.0,0.0,0.0,0.0,1.0]"));
  CHECK(ofSizes("String", "") ==
        "Quantiles sketch: 6 values from 1.0 to 20.0; 6 kept | Quantiles sketch: no values");
}

TEST_CASE("A histogram of one value has it all in the first bin") {
  CHECK(postAggregated(Datasource({tableOf("x:LONG", R"(["2024",4], ["2024",4])")}),
                       aggregations({aggregatorOf("quantilesDoublesSketch", "x")}),
                       reading("quantilesDoublesSketchToHistogram", fieldOf("quantilesDoublesSketch"),
                               R"(,"numBins":3)")) == "[2.0,0.0,0.0]");
}

TEST_CASE("A sketch's post-aggregator refuses what is no such sketch, and numbers out of range") {
  for (const auto& [post, phrase] :
       {std::pair(reading("HLLSketchEstimate", fieldOf("low")), "field]: must give a [HLLSketch]"),
        {reading("thetaSketchEstimate", R"({"type":"finalizingFieldAccess","fieldName":"low"})"),
         "must give a [thetaSketch]"},
        {postAggregatorOf("thetaSketchEstimate", R"("size":1)"), "[0].field]"},
        {setOperation("XOR", {fieldOf("low"), fieldOf("high")}), "[XOR] is not supported"},
        {setOperation("NOT", {fieldOf("low")}), "must list 2 to"},
        {postAggregatorOf("thetaSketchConstant", R"("value":"AQMD")"), "value]: must be a theta sketch"},
        {postAggregatorOf("expression", R"json("expression":"hll_sketch_estimate(low)")json"),
         "[thetaSketch] states cannot be read as [HLLSketch]"},
        {postAggregatorOf("expression",
                          R"json("expression":"theta_sketch_estimate_with_error_bounds(low, 4)")json"),
         "must be 1, 2 or 3"}}) {
    CHECK_FAILS(ofSketches("thetaSketch", post), InvalidInput, phrase);
  }
  for (const auto& [summary, more, phrase] :
       {std::tuple("Quantile", R"(,"fraction":1.5)", "fraction]: must be from 0 to 1"),
        {"Quantiles", "", "fractions]"},
        {"CDF", R"(,"splitPoints":[2,2])", "greater than the one before"},
        {"Histogram", R"(,"numBins":1)", "numBins]"},
        {"Histogram", R"(,"numBins":10001)", "must be from 2 to 10000"},
        {"Histogram", R"(,"numBins":2,"splitPoints":[1])", "together with [splitPoints]"}}) {
    CHECK_FAILS(ofSizes(summary, more), InvalidInput, phrase);
  }
}

}  // namespace henge::test
