// The push log, and what is stored or sent in the codec's form. Each input gets the checksums that it needs.
#include "ingest/stream/push_log.hpp"
#include "ingest/stream/stream_ingest.hpp"
#include "ingest/transfer/contents.hpp"
#include "storage/deep_storage.hpp"
#include "storage/journal.hpp"
#include "storage/schema.hpp"
#include "storage/stored_file.hpp"
#include "tests/fuzz/targets/targets.hpp"
#include "tests/support/columns.hpp"
#include "tests/support/memory_file_system.hpp"

namespace henge::fuzz {
namespace {

/// Parts the frames of a log's input.
constexpr std::string_view kFrameBreak = "|||";

std::string sealedFrame(std::string_view body) {
  ByteWriter frame;
  frame.raw("\xFFHL\x01");
  frame.fixed(static_cast<std::uint32_t>(body.size()));
  frame.fixed(checksum(body));
  frame.fixed(checksum(frame.bytes()));
  frame.raw(body);
  return frame.take();
}

/// Every second frame begins a file. One that starts with the tag is left as it is.
void runLog(std::string_view input) {
  test::MemoryFileSystem files;
  createFolders(files, "/log");
  for (std::size_t frame = 0; !input.empty(); ++frame) {
    const auto body = input.substr(0, input.find(kFrameBreak));
    input.remove_prefix(std::min(input.size(), body.size() + kFrameBreak.size()));
    files.append(fmt::format("/log/{:012}.log", frame / 2),
                 body.starts_with('\xFF') ? std::string(body) : sealedFrame(body));
  }
  PushLog log(files, "/log", std::make_shared<PushLog::Turns>());
  const auto range = log.recover();
  for (auto next = range.from; next < range.to;) {
    const auto pushes = log.read(next);
    expect(!pushes.empty(), "A log holds all of its range");
    for (const auto& push : pushes) {
      expect(push.from == std::exchange(next, push.to) && push.from < push.to, "Pushes come in order");
    }
    std::vector<Part> parts;
    ingestBatches(pushes, parts, sampleSpec(), briefWork());
  }
  log.trim(range.to);
}

Inputs logInputs() {
  const auto first = codec::encode(std::vector{samplePush(5), samplePush(6)});
  const auto second = codec::encode(std::vector{samplePush(6)});
  const auto third = codec::encode(std::vector{samplePush(7)});
  return {second, fmt::format("{1}{0}{2}{0}{3}", kFrameBreak, first, second, third),
          fmt::format("{1}{0}{2}", kFrameBreak, second, sealedFrame(third).substr(0, 40))};
}

void runJournal(std::string_view body) {
  test::MemoryFileSystem files;
  const auto storage = openFolderStorage(files, "/deep");
  createStoredFile(*storage, fmt::format("journal/{:020}.record", 1), 1, body);
  const auto entry = readJournal(*storage, {1}).value();
  const auto written = codec::encode(entry);
  expectSame(codec::encode(codec::decode<JournalEntry>(written)), written, "A record reads back");
  Catalog catalog;
  catalog.apply(entry.record);
  Catalog restored;
  restored.apply(catalog.snapshot());
  expectSame(codec::encode(restored.snapshot()), codec::encode(catalog.snapshot()), "A snapshot is complete");
}

void runRecord(std::string_view input) {
  const auto kind = takeHead(input);
  if (kind == "journal") {
    runJournal(input);
  } else if (kind == "export") {
    withoutJavaScript([&] {
      auto contents = checkedForImport(readContents(input));
      nameForImport(contents, {fromMillis(1)});
      Catalog catalog;
      catalog.apply({.segments = contents.segments});
      schemasOf(catalog);
    });
  } else {
    for (const auto& [name, column] : codec::decode<Table>(input).columns) {
      test::rowsOf(*column);
    }
  }
}

Inputs recordInputs() {
  const auto& spec = sampleSpec();
  const SegmentEntry segment{.file = {{"id"}, "key"},
                             .datasource = "events",
                             .interval = {fromMillis(0), fromMillis(1000)},
                             .columns = {{"a", {ValueType::String}}, {"theta", {ValueType::State}}},
                             .rollup = spec.schema.rollup,
                             .hidden = {{fromMillis(5), fromMillis(9)}}};
  const Record record{.position = {1},
                      .segments = {segment},
                      .streams = {StreamEntry()},
                      .tasks = {TaskEntry()},
                      .lookups = {LookupEntry()},
                      .settings = {{"key", "value"}},
                      .garbage = {{"path"}}};
  const Table rows{2,
                   {{"a", test::listColumnOf(ValueType::String, {{"x", "y"}, {Value()}})},
                    {"b", test::columnOf(ValueType::Long, {INT64_C(1), Value()})}}};
  return {"journal\n" + codec::encode(JournalEntry{{"id"}, 1, record}),
          "export\n" + writeContents({.name = "events", .segments = {segment}}),
          "rows\n" + codec::encode(rows)};
}

}  // namespace

Target logTarget() {
  return {"log", Target::Form::Bytes, runLog, logInputs};
}

Target recordTarget() {
  return {"record", Target::Form::Bytes, runRecord, recordInputs};
}

}  // namespace henge::fuzz
