// Files that an import may bring, and the aggregator states in them.
#include "base/array.hpp"
#include "ingest/stream/stream_ingest.hpp"
#include "ingest/transfer/contents.hpp"
#include "tests/fuzz/targets/targets.hpp"
#include "tests/query/datasource.hpp"
#include "tests/segment/resealing.hpp"
#include "tests/segment/stored_segment.hpp"

namespace henge::fuzz {
namespace {

std::string fileOf(std::size_t rows, const ColumnPtr& column) {
  SegmentWriter writer("s", rows, SegmentWriter::Bitmaps::Build);
  const auto times = test::makeValues(rows, [](auto row, auto) -> Value { return row * 1000; });
  writer.add(std::string(kTimeColumn), *test::columnOf(ValueType::Long, times));
  writer.add("x", *column);
  return writer.finish(codec::encode(SegmentDescription()));
}

/// Between them they have every encoding and kind of section.
Inputs segmentFiles() {
  const auto of = [](ValueType type, std::size_t rows, test::ValueMaker make) {
    return fileOf(rows, test::columnOf(type, test::makeValues(rows, make)));
  };
  constexpr std::size_t kTwoBlocks = kBlockRows + 3;
  const test::ValueMaker rare = [](auto row, auto) -> Value { return row % 999 == 0 ? "rare" : "usual"; };
  auto lists = test::oneToARow(test::makeValues(kTwoBlocks, rare));
  lists[7] = {"b", Value(), "b"};
  using enum ValueType;
  return {of(Long, 20, [](auto row, auto any) -> Value { return row == 3 ? Value() : Value(any % 100); }),
          of(Long, 6, [](auto, auto any) -> Value { return any; }),
          of(Long, 40, [](auto row, auto) -> Value { return (row % 3) << 50; }),
          of(Long, 40, [](auto row, auto any) -> Value { return (row * 1000) + (any % 9); }),
          of(Double, 20, [](auto, auto any) -> Value { return static_cast<double>(any % 500) / 100; }),
          of(Float, 6, [](auto, auto any) -> Value { return roundToFloat(1 / static_cast<double>(any)); }),
          of(String, 20, [](auto, auto any) -> Value { return fmt::format("text {}", any % 7); }),
          of(LongArray, 4,
             [](auto row, auto) -> Value { return encodeArray(std::vector<Value>{row, {}}, Long); }),
          of(String, kTwoBlocks, rare),
          fileOf(kTwoBlocks, test::listColumnOf(String, lists))};
}

/// What passes the check must answer as a file that Henge wrote from the same rows.
void runSegment(std::string_view input) {
  static MemoryBudget memory(64 * kMiB);
  const Blob file(test::resealed(std::string(input)));
  checkImportedSegment(file, "input");
  const auto table = openSegment(file, "input", memory).table;
  test::Datasource datasource({table});
  const std::string all = R"("intervals":"-146136543/146140482","granularity":"all",)";
  for (const auto& query :
       {test::queryOf("groupBy", all + R"("dimensions":["x"],"limitSpec":{"type":"default","limit":9})"),
        test::queryOf("scan",
                      all + R"("limit":9,"filter":{"type":"in","dimension":"x","values":["rare","b","7"]})"),
        test::queryOf("timeseries",
                      all + R"("filter":{"type":"bound","dimension":"x","lower":"2","ordering":"numeric"},
            "aggregations":[{"type":"longSum","name":"n","fieldName":"x"},{"type":"doubleMax","name":"d","fieldName":"x"}])")}) {
    succeeds([&] {
      const auto imported = datasource.ask(query, {}, briefWork());
      expectSame(imported, datasource.ask(query, {.sealed = true}, briefWork()),
                 "A file means what it holds");
    });
  }
}

const Table& sampleStates() {
  static const auto kStates = [] {
    std::vector<Part> parts;
    const std::array pushes{samplePush(0)};
    return ingestBatches(pushes, parts, sampleSpec(), briefWork()).at(0).tables.at(0);
  }();
  return kStates;
}

Inputs stateInputs() {
  Inputs inputs;
  for (const auto& [name, column] : sampleStates().columns) {
    if (column->type() == ValueType::State) {
      inputs.push_back(name + '\n' + std::get<std::string>(test::rowsOf(*column).at(0).at(0)));
    }
  }
  return inputs;
}

/// The first line names a metric, and the rest is a state that is merged with a good one.
void runState(std::string_view input) {
  static const std::map<std::string_view, std::string_view> kAggregators{
      {"texts", "exactDistinct"}, {"numbers", "exactDistinct"}, {"unique", "hyperUnique"},
      {"hll", "HLLSketchMerge"},  {"theta", "thetaSketch"},     {"quantiles", "quantilesDoublesSketch"},
      {"last", "stringLast"},     {"first", "longFirst"}};
  const auto metric = kAggregators.find(takeHead(input));
  if (metric == kAggregators.end()) {
    fail(ErrorKind::InvalidInput, "There is no such metric");
  }
  const auto good = test::rowsOf(*sampleStates().find(metric->first)).at(1).at(0);
  const Value state = std::string(input);
  test::Datasource datasource(
      {Table{3,
             {{std::string(kTimeColumn), constantColumn(INT64_C(0), ValueType::Long, 3)},
              {"x", test::columnOf(ValueType::State, {state, good, state})}}}});
  const auto aggregations = fmt::format(
      R"("granularity":"all","aggregations":[{{"type":"{}","name":"y","fieldName":"x"}}])", metric->second);
  const auto* quantile = R"(,"postAggregations":[{"type":"quantilesDoublesSketchToQuantile","name":"z",
      "fraction":0.5,"field":{"type":"fieldAccess","fieldName":"y"}}])";
  succeeds([&] { datasource.ask(test::queryOf("scan", ""), {}, briefWork()); });
  datasource.ask(test::queryOf("timeseries", aggregations + (metric->first == "quantiles" ? quantile : "")),
                 {}, briefWork());
}

}  // namespace

Target segmentTarget() {
  return {"segment", Target::Form::InPlace, runSegment, segmentFiles};
}

Target stateTarget() {
  return {"state", Target::Form::Bytes, runState, stateInputs};
}

}  // namespace henge::fuzz
