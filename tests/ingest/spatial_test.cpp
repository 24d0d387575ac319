#include "tests/ingest/loading.hpp"

namespace henge::test {
namespace {

constexpr const char* kPlace =
    R"("dimensionsSpec": {"spatialDimensions": [{"dimName": "at", "dims": ["x", "y"]}]})";

TEST_CASE_METHOD(Loader, "a spatial dimension is its coordinates joined by commas") {
  CHECK(load(kPlace, R"({"t": 0, "y": 13.40, "x": 52, "other": 1} {"t": 1, "x": "-1.50", "y": 2e0}
                        {"t": 2, "x": 1} {"t": 3, "x": null, "y": 1} {"t": 4, "x": 1, "y": ""}
                        {"t": 5, "at": "7,8.0", "x": 1, "y": 1} {"t": 6, "at": [9, 1.50]}
                        {"t": 7, "at": null, "x": 3, "y": 4})") ==
        Lines{"__time=0 at=52,13.4", "__time=1 at=-1.50,2.0", "__time=2", "__time=3", "__time=4",
              "__time=5 at=7,8.0", "__time=6 at=9,1.5", "__time=7 at=3,4"});
  CHECK(report.processed == 8);
}

TEST_CASE_METHOD(Loader, "a coordinate that is no number gives null and a bad row") {
  const auto [fields, name] = GENERATE(table<std::string, std::string>({{R"("x": 1, "y": "north")", "[y]"},
                                                                        {R"("x": [1, 2], "y": 3)", "[x]"},
                                                                        {R"("x": true, "y": 3)", "[x]"},
                                                                        {R"("at": "1,")", "[at]"},
                                                                        {R"("at": [1, null])", "[at]"},
                                                                        {R"("at": {"x": 1})", "[at]"}}));
  CHECK(load(kPlace, R"({"t": 0, "at": "1,2"} {"t": 1, )" + fields + "}") ==
        Lines{"__time=0 at=1,2", "__time=1"});
  CHECK(report.processedWithError == 1);
  CHECK_THAT(report.samples.at(0).problem, Catch::Contains(name) && Catch::Contains("spatial"));
}

TEST_CASE_METHOD(Loader,
                 "a point's coordinates are dimensions only if listed, and may come from transforms") {
  CHECK(load(R"("dimensionsSpec": {"includeAllDimensions": true, "dimensions": [{"name": "x", "type": "long"},
                  {"type": "spatial", "name": "at", "dims": ["x", "y", "z"]}]},
                "transformSpec": {"transforms": [{"name": "z", "expression": "x + y"}]})",
             R"({"t": 0, "x": 1, "y": 2, "other": "o"})") == Lines{"__time=0 x=1 at=1,2,3 other=o"});
}

TEST_CASE_METHOD(Loader, "a spatial dimension reads CSV cells with a decimal comma") {
  const auto outcome = run(
      {kPlace, R"("inputFormat": {"type": "tsv", "findColumnsFromHeader": true, "decimalSeparator": ","})"},
      "t\tx\ty\n0\t52,5\t13\n");
  CHECK(read(outcome.segments) == Lines{"__time=0 at=52.5,13"});
}

TEST_CASE("a compaction cannot make a spatial dimension") {
  DataSchema schema;
  CHECK_FAILS(readCompactedColumns(JsonDocument(fmt::format("{{{}}}", kPlace)).root(), schema), InvalidInput,
              "list [at] as a string dimension");
}

}  // namespace
}  // namespace henge::test
