#include "base/codec.hpp"
#include "ingest/transfer/contents.hpp"
#include "segment/segment_writer.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

TEST_CASE("An import refuses a metric that nests deeply enough to overflow the stack") {
  // Of each level: four fields, a call without a name or a value, and one argument.
  const std::string level("\x04\x02\x00\x00\x01", 5);
  const RollupSpec rollup{.metrics = {{"m", "longSum", Expr::column("mark")}}};
  const auto deepened = [&](std::string bytes) {
    const auto at = bytes.find(codec::encode(*rollup.metrics[0].input));
    std::string levels;
    for (int depth = 0; depth < 200'000; ++depth) {
      levels += level;
    }
    return bytes.insert(at, levels);
  };
  const auto contents =
      writeContents({.name = "events",
                     .segments = {{.file = {}, .datasource = "events", .interval = {}, .rollup = rollup}}});
  CHECK(readContents(contents).segments.size() == 1);
  CHECK_FAILS(readContents(deepened(contents)), InvalidInput, "nests more than 1000 levels");

  const auto fileWith = [](std::string description) {
    SegmentWriter writer("id", 1, SegmentWriter::Bitmaps::Skip);
    writer.add("__time", *constantColumn(INT64_C(0), ValueType::Long, 1));
    return Blob(writer.finish(std::move(description)));
  };
  const auto description = codec::encode(SegmentDescription{{}, rollup});
  CHECK_NOTHROW(checkImportedSegment(fileWith(description), "file"));
  CHECK_FAILS(checkImportedSegment(fileWith(deepened(description)), "file"), InvalidInput, "nests more than");
}

}  // namespace
}  // namespace henge::test
