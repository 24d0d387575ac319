#include "ingest/stream/stream_ingest.hpp"

#include "base/iso_time.hpp"
#include "ingest/build/generation_layout.hpp"
#include "ingest/build/segment_builder.hpp"
#include "ingest/format/json/json_events.hpp"
#include "ingest/stream/indexed_parts.hpp"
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

TEST_CASE_METHOD(Stream, "persisted parts are indexed into few, which roll up as a naive model does") {
  spec = SpecParts{RollupModel::kSchema}.stream();
  RollupModel model;
  std::size_t indexed = 0;
  for (int count = 1; count <= 64; ++count) {
    ingest({model.nextEvent(), model.nextEvent(), model.nextEvent()});
    CHECK(!nextToIndex(parts, indexed, context()));
    persistParts(parts, context());
    const auto first = nextToIndex(parts, indexed, context()).value().first;
    parts[first] = indexParts(std::span(parts).subspan(first), spec.schema.rollup, context());
    parts.resize(indexed = first + 1);
  }
  CHECK(parts.size() <= 8);
  auto rows = read(publish());
  std::ranges::sort(rows);
  CHECK((rows == model.rows()));
}

TEST_CASE_METHOD(Stream, "an indexed part has bitmaps, and the columns of all that went into it") {
  Lines rows{"__time=0 y=b|c"};
  Lines events;
  for (std::uint32_t time = 1; time <= kBlockRows; ++time) {
    events.push_back(fmt::format(R"({{"t": {0}, "x": "a{0}"}})", time));
    rows.push_back(fmt::format("__time={0} x=a{0}", time));
  }
  ingest(events);
  persistParts(parts, context());
  ingest({R"({"t": 0, "y": ["b", "c"]})"});
  persistParts(parts, context());
  const auto merged = indexParts(parts, spec.schema.rollup, context());
  CHECK(!merged.inMemory());
  CHECK(merged.table.find("x")->index() != nullptr);
  CHECK((linesOf(merged.table) == rows));
}

TEST_CASE_METHOD(Stream, "a merge of parts keeps to the share of memory, and rewrites no much larger part") {
  const auto tenth = context().memoryShare() / 10;
  const auto next = [&](const std::vector<std::size_t>& tenths, std::size_t indexed) {
    std::vector<Part> frozen;
    frozen.reserve(tenths.size());
    for (const auto size : tenths) {
      frozen.push_back({{1}, size * tenth});
    }
    const auto range = nextToIndex(frozen, indexed, context()).value();
    return std::vector{range.first, range.count};
  };
  using Numbers = std::vector<std::size_t>;
  CHECK(next({4, 4, 4}, 0) == Numbers{0, 2});
  CHECK(next({20, 1}, 0) == Numbers{0, 1});
  CHECK(next({4, 1, 1}, 2) == Numbers{1, 2});
  CHECK(next({4, 2, 1, 1}, 3) == Numbers{0, 4});
  CHECK(next({6, 6}, 1) == Numbers{1, 1});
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

TEST_CASE_METHOD(Stream, "a generation that spans too many time chunks is published in coarser ones") {
  const auto [hours, segments] =
      GENERATE(table<std::size_t, std::size_t>({{kMaxChunksOfGeneration, kMaxChunksOfGeneration},
                                                {kMaxChunksOfGeneration + 1, 42},
                                                {24 * (kMaxChunksOfGeneration + 1), 33}}));
  spec = SpecParts{R"("granularitySpec": {"segmentGranularity": "hour"})"}.stream();
  std::array<Lines, 2> events;
  Lines rows;
  for (std::size_t hour = 0; hour < hours; ++hour) {
    events.at(hour % 2).push_back(fmt::format(R"({{"t": {}}})", hour * 3'600'000));
    rows.push_back(fmt::format("__time={}", hour * 3'600'000));
  }
  for (const auto& some : events) {
    ingest(some);
    persistParts(parts, context());
  }
  const auto published = publish();
  CHECK(published.size() == segments);
  CHECK((read(published) == rows));
}

TEST_CASE_METHOD(Stream, "events from all over the calendar are published, in any zone") {
  const auto* zone = GENERATE("UTC", "America/Los_Angeles", "Pacific/Kiritimati");
  spec = SpecParts{fmt::format(
                       R"("granularitySpec": {{"segmentGranularity":
                            {{"type": "period", "period": "P1W", "timeZone": "{}"}}}})",
                       zone)}
             .stream();
  Lines events{R"({"t": "9999-12-31T23:59:59.999Z"})"};
  for (int year = 0; year < 10'000; year += 4) {
    events.push_back(fmt::format(R"({{"t": "{:04}-01-01T00:00:00Z"}})", year));
  }
  ingest(events);
  const auto published = publish();
  CHECK(published.size() <= kMaxChunksOfGeneration);
  CHECK(read(published).size() == events.size());
  CHECK(published.front().interval.contains(*tryParseTime("0000-01-01T00:00:00Z", TimeZone::named("UTC"))));
}

TEST_CASE_METHOD(Stream, "keys that are data make several segments, none wider than a datasource may be") {
  Lines rows;
  for (int time = 0; time < 3; ++time) {
    auto event = fmt::format(R"({{"t": {})", time);
    rows.push_back(fmt::format("__time={}", time));
    for (int key = 0; key < 1500; ++key) {
      event += fmt::format(R"(, "k{}_{}": "x")", time, key);
      rows.back() += fmt::format(" k{}_{}=x", time, key);
    }
    ingest({event + "}"});
    persistParts(parts, context());
  }
  const auto published = publish();
  REQUIRE(published.size() == 2);
  CHECK(published[0].columns.size() == 3001);
  CHECK(published[0].file.id != published[1].file.id);
  CHECK((read(published) == rows));
}

TEST_CASE_METHOD(Stream, "long column names are not repeated for many time chunks") {
  Lines events{fmt::format(R"({{"t": 0, "{}": "x"}})", std::string(kMiB, 'k'))};
  for (std::int64_t day = 1; day < 59; ++day) {
    events.push_back(fmt::format(R"({{"t": {}}})", day * 86'400'000));
  }
  ingest(events);
  CHECK(publish().size() == 2);
}

TEST_CASE_METHOD(Stream, "a long part is not padded with the columns of a wide one") {
  std::string wide = R"({"t": 0)";
  for (int key = 0; key < 1000; ++key) {
    wide += fmt::format(R"(, "k{}": "x")", key);
  }
  Lines narrow;
  for (int time = 0; time < 20'000; ++time) {
    narrow.push_back(fmt::format(R"({{"t": {}}})", time));
  }
  ingest({wide + "}"});
  ingest(narrow);
  CHECK(totalsOf(parts).bytesInMemory < kMiB);
}

TEST_CASE_METHOD(Stream, "a field is published whatever types it had in different parts") {
  spec = SpecParts{R"("dimensionsSpec": {"useSchemaDiscovery": true})"}.stream();
  const Lines values{"1",     "9007199254740993", "1.5", R"("a")", "true",        "[1, 2]",
                     "[1.5]", R"(["a", null])",   "[]",  "[[1]]",  R"({"b": 1})", "null"};
  for (const auto& first : values) {
    for (const auto& second : values) {
      CAPTURE(first, second);
      ingest({fmt::format(R"({{"t": 1, "x": {}}})", first)});
      persistParts(parts, context());
      ingest({fmt::format(R"({{"t": 2, "x": {}}})", second)});
      CHECK(read(publish()).size() == 2);
    }
  }
}

}  // namespace
}  // namespace henge::test
