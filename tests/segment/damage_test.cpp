// A damaged segment gives an error or the right data: never wrong data, and never a crash.
#include "segment/verification_period.hpp"
#include "tests/segment/stored_segment.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

/// Has every kind of section, in few bytes.
std::string smallSegment() {
  constexpr std::size_t kRows = kBlockRows + 40;
  auto tags = oneToARow(makeValues(kRows, [](auto row, auto) -> Value { return row % 999 ? "a" : "rare"; }));
  tags[7] = {"b", Value()};
  const auto times = makeValues(kRows, [](auto row, auto) -> Value { return row * 1000; });
  const auto prices = makeValues(kRows, [](auto row, auto any) {
    return row == 3 ? Value() : Value(static_cast<double>(any % 2) / 10);
  });
  const auto wide = makeValues(kRows, [](auto row, auto) -> Value { return (row % 3) << 50; });
  return segmentBytesOf({kRows,
                         {{"__time", columnOf(ValueType::Long, times)},
                          {"tags", listColumnOf(ValueType::String, tags)},
                          {"price", columnOf(ValueType::Double, prices)},
                          {"wide", columnOf(ValueType::Long, wide)}}});
}

/// Has a column in each encoding, and one of floats.
std::string segmentOfEachEncoding() {
  constexpr std::size_t kRows = 64;
  using enum format::Encoding;
  const std::map<format::Encoding, ValueMaker> makers{
      {Constant, [](auto, auto) -> Value { return std::int64_t{7}; }},
      {RunLength, [](auto row, auto) -> Value { return (row / 32) << 40; }},
      {FrameOfReference, [](auto, auto any) -> Value { return any % 100; }},
      {Delta, [](auto row, auto any) -> Value { return (row * 1000) + (any % 4); }},
      {Lz4, [](auto row, auto) -> Value { return (row % 3) << 50; }},
      {Plain, [](auto, auto any) -> Value { return any; }}};
  Table table{kRows, {}};
  for (const auto& [encoding, make] : makers) {
    const auto column = columnOf(ValueType::Long, makeValues(kRows, make));
    REQUIRE(StoredCopy(column).firstBlock().encoding == encoding);
    table.columns.emplace_back(std::to_string(table.columns.size()), column);
  }
  const auto sevenths = makeValues(
      kRows, [](auto row, auto) -> Value { return static_cast<double>(static_cast<float>(row) / 7); });
  table.columns.emplace_back("float", columnOf(ValueType::Float, sevenths));
  return segmentBytesOf(table);
}

void writeIndexOf(ByteWriter& out, const Column& column) {
  for (std::uint32_t id = 0; column.index() != nullptr && id < column.dictionary()->size(); ++id) {
    const auto rows = column.index()->rowCount(id);
    codec::write(out, rows);
    if (rows) {
      std::vector<RowMask> blocks(blocksFor(column.rows()));
      column.index()->markRows(id, blocks);
      out.raw(asBytes<RowMask>(blocks));
    }
  }
}

/// Everything that a reader can learn from the file, as one string.
std::string readEverything(std::string bytes) {
  MemoryBudget memory(kMiB);
  const auto segment = openSegment(Blob(std::move(bytes)), "some/file", memory);
  ByteWriter out;
  out.sized(segment.id);
  segment.table.encodeTo(out);
  for (const auto& [name, column] : segment.table.columns) {
    writeIndexOf(out, *column);
    for (std::uint32_t block = 0; block < blocksFor(column->rows()); ++block) {
      out.fixed(column->longBoundsOf(block).value_or(Bounds<std::int64_t>()));
      out.fixed(column->doubleBoundsOf(block).value_or(Bounds<double>()));
    }
  }
  return out.take();
}

TEST_CASE("A changed byte anywhere is corrupt or harmless padding") {
  const auto bytes = GENERATE(true, false) ? smallSegment() : segmentOfEachEncoding();
  const auto expected = readEverything(bytes);
  const int bits = GENERATE(0x01, 0x80, 0xFF);
  for (std::size_t offset = 0; offset < bytes.size(); ++offset) {
    CAPTURE(offset, bits);
    auto damaged = bytes;
    damaged[offset] = static_cast<char>(damaged[offset] ^ bits);
    auto read = attempt([&] { return readEverything(damaged); });
    REQUIRE((read.ok() ? bytes[offset] == 0 && read.value() == expected
                       : read.error().kind() == ErrorKind::Corrupt));
  }
}

TEST_CASE("A segment that lost either end is corrupt") {
  const auto bytes = smallSegment();
  for (std::size_t lost = 1; lost <= bytes.size(); ++lost) {
    CAPTURE(lost);
    CHECK_FAILS(readEverything(bytes.substr(0, bytes.size() - lost)), Corrupt, "[some/file] is damaged");
    CHECK_FAILS(readEverything(bytes.substr(lost)), Corrupt, "[some/file] is damaged");
  }
}

TEST_CASE("Damage to one block fails every read of it and no other") {
  auto bytes = smallSegment();
  bytes[0] = static_cast<char>(~bytes[0]);
  MemoryBudget memory(kMiB);
  const auto times = openSegment(Blob(bytes), "some/file", memory).table.find(kTimeColumn);
  CHECK_FAILS(times->read(Selection(0, times->rows())), Corrupt, "Segment [sample] is damaged");
  CHECK_FAILS(times->read(Selection(0, times->rows())), Corrupt, "checksum");
  CHECK(times->read(Selection(1, times->rows())).longs.at(0) == INT64_C(1000) * kBlockRows);
}

TEST_CASE("Damage to a block that has been read is found in the next period") {
  const Blob bytes(smallSegment());
  MemoryBudget memory(kMiB);
  const auto times = openSegment(bytes, "some/file", memory).table.find(kTimeColumn);
  CHECK(times->read(Selection(0, times->rows())).longs.at(1) == 1000);
  *const_cast<char*>(bytes.bytes().data()) ^= 1;
  beginVerificationPeriod();
  CHECK_FAILS(times->read(Selection(0, times->rows())), Corrupt, "checksum");
}

TEST_CASE("A segment of another format version is refused as such") {
  auto bytes = smallSegment();
  bytes[bytes.size() - sizeof(format::Trailer) + offsetof(format::Trailer, version)] = 2;
  CHECK_FAILS(readEverything(bytes), Corrupt, "has format version 2");
}

}  // namespace
}  // namespace henge::test
