// Unless a test says otherwise, its Base64 texts and its estimates come from Apache DataSketches 5.2 for
// Python.
#include "query/aggregators/sketches/data_sketches.hpp"

#include "query/aggregators/sketches/layouts.hpp"
#include "query/aggregators/state.hpp"
#include "tests/query/aggregating.hpp"

namespace henge::test {
namespace {

std::string builtState(std::string_view type, std::string_view options, const ColumnPtr& values) {
  const auto accumulator = accumulated(specOf(aggregatorOf(type, "x", options)), values);
  return std::get<std::string>(onlyValueOf(accumulator->states(sequence(1))));
}

}  // namespace

TEST_CASE("Theta sketches agree with DataSketches, whose sketches can be read") {
  const auto* options = R"(,"size":32)";
  CHECK(importThetaSketch("AQMDAAAazJMXwR1ShQcBew==") ==
        builtState("thetaSketch", options, columnOf(ValueType::String, {"a"})));
  CHECK(importThetaSketch(
            "AwMDAAAazJMgAAAAAAAAAEWlRzOsrN0E1Ynt8rp0KgDerGvh4dllAPp0s0wWsW4Ax8SBhRN/cwD/PttJMfqWAFFnAT7v4t0A"
            "S79+7n5A9QDkx1gSmsQGAa9fFaZJkk4BCiLbtxyHXwGIZVc30Qp0AXt/7GbteH8B+zh5iRMkjwG5v5/q+p6qAXg9RuN9fNMB"
            "76+uz1vd9AGU3tbIoHUqAtHutbEZtJMCbfP7iFWNlgJzR6JuOU2ZAq6a0RmkcCcDpZB75TT5bQO4M7Uaw25yAw9dEZDciLED"
            "OT7rFhPOswPmYjhuPX/TAzhdoPBmO9UDc2Jo3ktr/ANJYruQYrb8A+invWj+C4YEnUP/4lWBoATi2s+fzeq+BA==") ==
        builtState("thetaSketch", options, longsFrom(0, 1000)));
  const auto sketch = sketchIn<ThetaSketch>(
      builtState("thetaSketch", R"(,"size":4096)", longsFrom(0, 100'000)), StateKind::Theta);
  CHECK(sketch.estimate() == Approx(98045.91060164096).epsilon(1e-12));
  CHECK(sketch.bound(-2) == Approx(95079.89637942011).epsilon(1e-12));
  CHECK(sketch.bound(2) == Approx(101104.03886023912).epsilon(1e-12));
  CHECK(importThetaSketch("AQMDAAAezJM=").has_value());
  for (const auto* bad : {"", "word", "AQMDAAAazJMXwR1S", "AQMDAAAazJIXwR1ShQcBew==", "AQMIHAIAAAA="}) {
    CHECK_FALSE(importThetaSketch(bad).has_value());
  }
}

TEST_CASE("HLL sketches agree with DataSketches, in each of its modes and widths") {
  // Python hashes text as UTF-8, so it was given these two letters with a zero byte after each.
  const auto letters = columnOf(ValueType::String, {"ab"});
  for (const auto* list : {"AgEHDAMIAQBLqF0H", "AgEHDAMAAQBLqF0HAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=="}) {
    CHECK(importHllSketch(list) == builtState("HLLSketchBuild", "", letters));
    CHECK(importHllSketch(list) == builtState("HLLSketchBuild", R"(,"stringEncoding":"utf8")",
                                              columnOf(ValueType::String, {std::string("a\0b\0", 4)})));
  }
  CHECK(importHllSketch("AwEHDAUIAAkKAAAAgbxdBoYv+Q3L18IEwekXBdIWcwc0omEOdYFmB/wtQgp7ZeYIK/L7Bg==") ==
        builtState("HLLSketchBuild", "", longsFrom(0, 10)));
  for (const auto* registers :
       {"CgEHBQAIBAIJqCmwlBuQQAAAAAAA6OU/AAAAAAAAAAADAAAAAAAAABJCNBExIQYzFEEUMiACESI=",
        "CgEHBQAIAAYJqCmwlBuQQAAAAAAA6OU/AAAAAAAAAAAAAAAAAAAAAEZhIMhRFMVRGApxHEhRIEhhHIRhEEVhGAA=",
        "CgEHBQAIAAoJqCmwlBuQQAAAAAAA6OU/AAAAAAAAAAAAAAAAAAAAAAYFBggIBwUFBQcFBgoEBwcIBQUICAUGBwQGBgQFBQYG"}) {
    CHECK(importHllSketch(registers) == builtState("HLLSketchBuild", R"(,"lgK":5)", longsFrom(0, 1000)));
  }
  // One of these values has a rank that does not fit in 4 bits.
  for (const auto* withException :
       {"CgEHBAIIAALWCafKnJM1QAAAAAABIB5AAAAAAAAAAAAEAAAAAQAAABIwEQEDIvBRDQAASA==",
        "CgEHBAIAAALWCafKnJM1QAAAAAABIB5AAAAAAAAAAAAEAAAAAQAAABIwEQEDIvBRAAAAAA0AAEgAAAAAAAAAAA=="}) {
    CHECK(importHllSketch(withException) ==
          builtState("HLLSketchBuild", R"(,"lgK":4)", longsFrom(24'320, 20)));
  }
  CHECK(importHllSketch("AgEHDAMMAAg=").has_value());
  for (const auto* bad : {"", "word", "AgEHDAMIAQBLqF0=", "AgEHFgMIAQBLqF0H", "AQMDAAAezJM="}) {
    CHECK_FALSE(importHllSketch(bad).has_value());
  }
}

TEST_CASE("An exported sketch reads back as the same distinct values") {
  for (const std::int64_t count : {1, 7, 8, 24, 25, 96, 97, 5000}) {
    CAPTURE(count);
    const auto theta = builtState("thetaSketch", R"(,"size":64)", longsFrom(0, count));
    CHECK(importThetaSketch(exportState(theta)) == theta);
    const auto hll = builtState("HLLSketchBuild", R"(,"lgK":10)", longsFrom(0, count));
    auto original = sketchIn<HyperLogLog>(hll, StateKind::Hll);
    // DataSketches takes to registers sooner.
    if (count > 96) {
      original.useRegisters(10);
    }
    CHECK(importHllSketch(exportState(hll)) == stateOf(original, StateKind::Hll));
  }
}

TEST_CASE("An exported quantiles sketch keeps its count and extremes, and moves no rank by more than 1/k") {
  for (const std::int64_t count : {1, 255, 256, 1000, 20'000}) {
    CAPTURE(count);
    const auto state = builtState("quantilesDoublesSketch", "", longsFrom(1, count));
    const auto before = sketchIn<QuantileSketch>(state, StateKind::Quantiles);
    const auto after =
        sketchIn<QuantileSketch>(importQuantileSketch(exportState(state)).value(), StateKind::Quantiles);
    CHECK(std::tuple(after.k(), after.count(), after.least(), after.most()) ==
          std::tuple(128U, before.count(), 1.0, static_cast<double>(count)));
    std::vector<double> points(200);
    std::ranges::generate(points, [&, at = 0.0]() mutable { return at++ * count / 200; });
    CHECK_THAT(after.countsUpTo(points),
               Catch::Approx(before.countsUpTo(points)).margin(count < 256 ? 0 : count / 128.0));
  }
}

TEST_CASE("A damaged sketch of DataSketches' is refused or becomes a sound state") {
  for (const auto& [type, import] : {std::pair("HLLSketchBuild", &importHllSketch),
                                     {"thetaSketch", &importThetaSketch},
                                     {"quantilesDoublesSketch", &importQuantileSketch}}) {
    for (const auto count : {3, 20, 100}) {
      const auto bytes =
          fromBase64(exportState(builtState(type, R"(,"lgK":8,"size":16,"k":4)", longsFrom(0, count))))
              .value();
      CHECK_FALSE(import(toBase64(bytes.substr(0, bytes.size() - 1))).has_value());
      for (std::size_t bit = 0; bit < 8 * std::min<std::size_t>(bytes.size(), 48); ++bit) {
        auto damaged = bytes;
        damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1U << (bit % 8)));
        if (const auto state = import(toBase64(damaged))) {
          CHECK_NOTHROW(accumulated(specOf(aggregatorOf(type, "x")), columnOf(ValueType::State, {*state})));
        }
      }
    }
  }
}

}  // namespace henge::test
