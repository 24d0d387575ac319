#include "base/codec.hpp"
#include "ingest/transfer/contents.hpp"
#include "ingest/transfer/export_folder.hpp"
#include "segment/segment_writer.hpp"
#include "storage/stored_file.hpp"
#include "tests/ingest/loading.hpp"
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

  Loader loader;
  const ExportManifest manifest{1, readContents(contents)};
  createStoredFile(*loader.deepStorage, "henge-export.manifest", 1, deepened(codec::encode(manifest)));
  CHECK_FAILS(readExportManifest(*loader.deepStorage), Conflict, "nests more than 1000 levels");
}

TEST_CASE("An import refuses a manifest that does not describe its files") {
  Loader loader;
  const auto loaded = loader.run({R"("dimensionsSpec": {"dimensions": ["a"]})"},
                                 R"({"t": "2024-01-01T01:00", "a": ["x", "y"]} {"t": "2024-01-01T02:00"})");
  auto& storage = *loader.deepStorage;
  ExportManifest manifest{1, {.name = "events", .segments = loaded.segments}};
  writeExport(storage, manifest,
              [&](const SegmentFile& file) { return std::string(storage.read(file.key).value().bytes()); });
  CHECK_NOTHROW(readExportedSegment(storage, manifest, 0));

  const auto [change, words] = GENERATE(table<std::function<void(SegmentEntry&)>, std::string>({
      {[](SegmentEntry& entry) { ++entry.rows; }, "in its number of rows"},
      {[](SegmentEntry& entry) { entry.interval.end += 1h; }, "in its interval"},
      {[](SegmentEntry& entry) { entry.rowTimes->start += 1ms; }, "in its rows' times"},
      {[](SegmentEntry& entry) { entry.rowTimes->end -= 1ms; }, "in its rows' times"},
      {[](SegmentEntry& entry) { entry.columns.pop_back(); }, "in its columns"},
      {[](SegmentEntry& entry) { entry.columns.back().second.nullable = false; }, "in its columns"},
      {[](SegmentEntry& entry) { entry.columns.back().second.multiValue = false; }, "in its columns"},
      {[](SegmentEntry& entry) { entry.columns.back().second.type = ValueType::Long; }, "in its columns"},
      {[](SegmentEntry& entry) { entry.rollup.enabled = !entry.rollup.enabled; }, "in its rollup"},
  }));
  change(manifest.contents.segments.at(0));
  CHECK_FAILS(readExportedSegment(storage, manifest, 0), Corrupt, words);
}

}  // namespace
}  // namespace henge::test
