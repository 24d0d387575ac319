#include "ingest/stream/stream_ingest.hpp"

#include "ingest/build/segment_builder.hpp"
#include "ingest/format/json_events.hpp"
#include "tests/ingest/rollup_model.hpp"

namespace henge::test {
namespace {

struct Stream : Loader {
  RowReport ingest(const Lines& messages) {
    MessageBatch batch{{"t", 3}};
    std::string payloads;
    for (const auto& message : messages) {
      batch.messages.push_back({{nextOffset++}, static_cast<std::uint32_t>(message.size())});
      payloads += message;
    }
    batch.payloads = Blob(payloads.append(kInputPadding, ' '));
    return reportOf(ingestBatches({&batch, 1}, parts, spec, context().work));
  }

  std::vector<SegmentEntry> publish() {
    return buildSegments(std::exchange(parts, {}), spec.schema, spec.tuning, numbering, context());
  }

  StreamSpec spec = SpecParts().stream();
  std::vector<Part> parts;
  SegmentNumbering numbering{};
  std::int64_t nextOffset = 100;
};

TEST_CASE_METHOD(Stream, "a message holds any number of objects, which may span lines") {
  report = ingest({"{\n\"t\": 1\n}\n{\"t\": 2}{\"t\": 3}", "", R"({"t": 4} {"t": 5)", "}", R"({"t": 6})"});
  CHECK(read(publish()) == Lines{"__time=1", "__time=2", "__time=3", "__time=4", "__time=6"});
  CHECK(report.unparseable == 2);
  CHECK(report.samples.at(0).place == "partition 3, offset 102");
}

TEST_CASE_METHOD(Stream, "with assumeNewlineDelimited, a broken line spoils no other") {
  spec = SpecParts{.io = R"("inputFormat": {"type": "json", "assumeNewlineDelimited": true})"}.stream();
  report = ingest({"{\"t\": 1}\n{\"t\": 2\n{\"t\": 3}"});
  CHECK(read(publish()) == Lines{"__time=1", "__time=3"});
  CHECK(report.samples.at(0).place == "partition 3, offset 100");
}

TEST_CASE_METHOD(Stream, "with useJsonNodeReader, objects span lines and those before a broken one stay") {
  spec = SpecParts{.io = R"("inputFormat": {"type": "json", "useJsonNodeReader": true})"}.stream();
  report = ingest({"{\"t\":\n1}\n{\"t\":\n2}\n{\"t\": 3"});
  CHECK(read(publish()) == Lines{"__time=1", "__time=2"});
  CHECK(report.unparseable == 1);
}

TEST_CASE_METHOD(Stream, "a trickle makes few parts, which roll up as a naive model does") {
  spec = SpecParts{RollupModel::kSchema}.stream();
  RollupModel model;
  for (int count = 1; count <= 1000; ++count) {
    ingest({model.nextEvent(), model.nextEvent(), model.nextEvent()});
    if (count == 400) {
      persistParts(parts, context());
      CHECK(totalsOf(parts).rowsInMemory == 0);
    }
  }
  CHECK(parts.size() < 20);
  auto rows = read(publish());
  std::ranges::sort(rows);
  CHECK((rows == model.rows()));
}

TEST_CASE_METHOD(Stream, "a list of parts is a snapshot, also across a persist") {
  ingest({R"({"t": 1, "x": "a"})"});
  const auto snapshot = parts;
  ingest({R"({"t": 0, "y": ["b", "c"]})", R"({"t": 1, "x": "a"})"});
  persistParts(parts, context());
  CHECK(totalsOf(parts).bytesInMemory == 0);
  CHECK(linesOf(snapshot.at(0).table) == Lines{"__time=1 x=a"});
  CHECK(read(publish()) == Lines{"__time=0 y=b|c", "__time=1 x=a"});
}

TEST_CASE_METHOD(Stream, "generations never share an id or a file, and may have no rows") {
  ingest({R"({"t": 1})"});
  const auto first = publish();
  ingest({"junk"});
  CHECK(publish().empty());
  ingest({R"({"t": 2})"});
  const auto second = publish();
  CHECK(second.at(0).file.id.value == first.at(0).file.id.value + "_1");
  CHECK(read({first.at(0), second.at(0)}) == Lines{"__time=1", "__time=2"});
}

}  // namespace
}  // namespace henge::test
