#include "storage/schema.hpp"

#include "tests/storage/samples.hpp"

namespace henge::test {
namespace {

using TypedNames = std::vector<std::pair<std::string, ValueType>>;

SegmentEntry segmentWithColumns(int hour, const TypedNames& columns,
                                std::vector<AggregatorSpec> metrics = {}) {
  auto segment = segmentOf(fmt::format("wiki-{}", hour), hours(hour, hour + 1));
  for (const auto& [name, type] : columns) {
    segment.columns.emplace_back(name, ColumnShape{type});
  }
  segment.rollup.metrics = std::move(metrics);
  return segment;
}

/// As name:TYPE, with a star after a mixed one.
std::string mergedColumnsOf(std::vector<SegmentEntry> segments) {
  Catalog catalog;
  catalog.apply({.segments = std::move(segments)});
  const auto schemas = schemasOf(catalog);
  std::string text;
  for (const auto& column : schemas.at("wiki")) {
    text += fmt::format("{}{}:{}{}", text.empty() ? "" : " ", column.name,
                        column.complexName.empty() ? typeName(column.type) : column.complexName,
                        column.isMixed ? "*" : "");
  }
  return text;
}

}  // namespace

TEST_CASE("a datasource's columns come in the order of its latest segment") {
  using enum ValueType;
  CHECK(mergedColumnsOf({segmentWithColumns(9, {{"old", Long}, {"a", String}, {"b", String}}),
                         segmentWithColumns(10, {{"b", String}, {"__time", Long}, {"a", String}})}) ==
        "__time:LONG b:STRING a:STRING old:LONG");
}

TEST_CASE("a column gets the least restrictive of its types") {
  using enum ValueType;
  const auto [older, newer, merged] =
      GENERATE(table<ValueType, ValueType, std::string>({{Long, Long, "LONG"},
                                                         {Float, Float, "FLOAT"},
                                                         {Long, Float, "DOUBLE*"},
                                                         {Double, Float, "DOUBLE*"},
                                                         {String, Long, "STRING*"},
                                                         {Double, String, "STRING*"},
                                                         {LongArray, Double, "ARRAY<DOUBLE>*"}}));
  CHECK(mergedColumnsOf({segmentWithColumns(0, {{"x", older}}), segmentWithColumns(1, {{"x", newer}})}) ==
        "__time:LONG x:" + merged);
}

TEST_CASE("where no type holds both, a column has its latest") {
  const auto sketch = [](int hour, const std::string& function) {
    return segmentWithColumns(hour, {{"x", ValueType::State}}, {{"x", function}});
  };
  const auto number = segmentWithColumns(1, {{"x", ValueType::Long}});
  CHECK(mergedColumnsOf({sketch(0, "thetaSketch"), number}) == "__time:LONG x:LONG*");
  CHECK(mergedColumnsOf({number, sketch(2, "thetaSketch")}) == "__time:LONG x:thetaSketch*");
  CHECK(mergedColumnsOf({sketch(0, "thetaSketch"), sketch(1, "HLLSketchBuild")}) ==
        "__time:LONG x:HLLSketch");
}

}  // namespace henge::test
