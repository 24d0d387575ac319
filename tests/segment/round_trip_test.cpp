// Whatever is written to a segment comes back the same, by every way of reading it.
#include <array>
#include <cfloat>
#include <cmath>

#include "segment/format/verification.hpp"
#include "tests/segment/stored_segment.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

using format::Encoding;

struct Pattern {
  const char* name;
  ValueType type;
  Encoding encoding;  ///< Of a whole block without nulls.
  ValueMaker make;
};

constexpr std::array kOddDoubles{
    0.0, -0.0, std::numeric_limits<double>::quiet_NaN(), HUGE_VAL, -HUGE_VAL, DBL_MAX, DBL_TRUE_MIN, 0.1};

std::vector<Pattern> patterns() {
  using enum ValueType;
  using enum Encoding;
  return {
      {"one long", Long, Constant, [](auto, auto) -> Value { return INT64_MIN; }},
      {"runs", Long, RunLength,
       [](auto row, auto) -> Value { return row / 300 % 2 ? INT64_MAX : INT64_MIN; }},
      {"one bit", Long, FrameOfReference, [](auto, auto any) -> Value { return INT64_MAX - (any % 2); }},
      {"32 bits", Long, FrameOfReference, [](auto, auto any) -> Value { return INT64_MIN + (any >> 31); }},
      {"times", Long, Delta, [](auto row, auto any) -> Value { return (row * 1000) + (any % 100); }},
      {"even steps", Long, Delta, [](auto row, auto) -> Value { return row * -(INT64_C(1) << 40); }},
      {"steps that wrap", Long, Delta,
       [](auto row, auto) -> Value { return row % 2 ? INT64_MAX : INT64_MIN; }},
      {"few wide longs", Long, Lz4, [](auto, auto any) -> Value { return (any % 5) << 50; }},
      {"any longs", Long, Plain, [](auto row, auto any) -> Value { return row % 2 ? any : ~any; }},
      {"only NaN", Double, Constant, [](auto, auto) -> Value { return std::nan(""); }},
      {"prices", Double, FrameOfReference,
       [](auto, auto any) -> Value { return static_cast<double>((any % 20'000) - 5000) / 100; }},
      {"32-bit decimals", Double, FrameOfReference,
       [](auto, auto any) -> Value { return static_cast<double>(any >> 31) / 1000; }},
      {"rising decimals", Double, Delta,
       [](auto row, auto) -> Value { return static_cast<double>(row) / 4; }},
      {"odd doubles", Double, Lz4, [](auto, auto any) -> Value { return kOddDoubles.at(any % 8); }},
      {"any doubles", Double, Plain, [](auto, auto any) -> Value { return std::bit_cast<double>(any); }},
      {"float prices", Float, FrameOfReference,
       [](auto, auto any) -> Value { return roundToFloat(static_cast<double>(any % 20'000) / 100); }},
      {"odd floats", Float, FrameOfReference,
       [](auto, auto any) -> Value { return roundToFloat(kOddDoubles.at(any % 8)); }},
      {"the empty string", String, Constant, [](auto, auto) -> Value { return ""; }},
      {"sorted strings", String, RunLength,
       [](auto row, auto) -> Value { return std::to_string(row / 400); }},
      {"some strings", String, FrameOfReference,
       [](auto, auto any) -> Value { return std::to_string(any % 300); }},
      {"strings for several pages", String, Delta,
       [](auto row, auto any) -> Value { return fmt::format("/wiki/{:05}/{}/{}", row, any, ~any); }},
      {"binary states", State, FrameOfReference,
       [](auto row, auto any) -> Value { return std::string(row % 20, static_cast<char>(any)); }},
  };
}

std::vector<ValueList> pickRows(const std::vector<ValueList>& all, std::span<const std::uint32_t> rows) {
  std::vector<ValueList> picked;
  for (const auto row : rows) {
    picked.push_back(all[row]);
  }
  return picked;
}

void checkSelections(const Column& column, const std::vector<ValueList>& expected) {
  std::mt19937 random(1);
  for (std::uint32_t block = 0; block < blocksFor(expected.size()); ++block) {
    for (const unsigned percent : {0, 2, 50}) {
      RowMask mask;
      for (std::uint32_t row = 0; row < kBlockRows; ++row) {
        mask.set(row, random() % 100 < percent);
      }
      Selection selection(block, expected.size());
      selection.keep(mask);
      Buffer<std::uint32_t> rows;
      selection.appendRows(rows);
      CAPTURE(block, percent);
      CHECK(identical(rowsOf(column.read(selection), column), pickRows(expected, rows)));
    }
  }
}

template <class T>
bool isWithin(const ValueList& row, const std::optional<Bounds<T>>& bounds) {
  const auto* value = std::get_if<T>(row.data());
  return value == nullptr || !bounds || (bounds->least <= *value && *value <= bounds->most);
}

void checkBounds(const Column& column, const std::vector<ValueList>& expected) {
  std::size_t outside = 0;
  for (std::uint32_t row = 0; row < expected.size(); ++row) {
    const bool within = isWithin(expected[row], column.longBounds()) &&
                        isWithin(expected[row], column.longBoundsOf(row / kBlockRows)) &&
                        isWithin(expected[row], column.doubleBoundsOf(row / kBlockRows));
    outside += within ? 0 : 1;
  }
  CHECK(outside == 0);
}

void checkRoundTrip(ValueType type, const std::vector<ValueList>& rows) {
  const auto original = listColumnOf(type, rows);
  const StoredCopy stored(original);
  const auto& column = *stored.column;
  CHECK(column.type() == type);
  CHECK(column.shape().nullable == original->shape().nullable);
  CHECK(column.shape().multiValue == original->shape().multiValue);
  CHECK(identical(rowsOf(column), rows));
  checkSelections(column, rows);
  checkBounds(column, rows);
  if (!rows.empty()) {
    const auto last = static_cast<std::uint32_t>(rows.size() - 1);
    const std::array picked{last, 0U, last / 2, last};
    CHECK(identical(rowsOf(column.take(picked), column), pickRows(rows, picked)));
    const auto times = constantColumn(INT64_C(0), ValueType::Long, rows.size());
    const Blob file(segmentBytesOf({rows.size(), {{"__time", times}, {"x", original}}}));
    CHECK_NOTHROW(format::verifySegment(file, "memory"));
  }
}

TEST_CASE("Each pattern of values gets the encoding that suits it") {
  const auto pattern = GENERATE(from_range(patterns()));
  CAPTURE(pattern.name);
  const StoredCopy stored(columnOf(pattern.type, makeValues(kBlockRows, pattern.make)));
  CHECK(stored.firstBlock().encoding == pattern.encoding);
}

TEST_CASE("Every type and encoding comes back at any length") {
  const auto pattern = GENERATE(from_range(patterns()));
  const std::size_t rows = GENERATE(0, 1, 2, 17, kBlockRows, kBlockRows + 1, (2 * kBlockRows) + 777);
  CAPTURE(pattern.name, rows);
  checkRoundTrip(pattern.type, oneToARow(makeValues(rows, pattern.make)));
}

TEST_CASE("Nulls come back from blocks with some and only and none of them") {
  const auto pattern = GENERATE(from_range(patterns()));
  CAPTURE(pattern.name);
  auto values = makeValues((3 * kBlockRows) + 5, pattern.make);
  for (std::size_t row = 0; row < values.size(); ++row) {
    const auto block = row / kBlockRows;
    if (block == 1 || (block != 2 && row % 7 < 2)) {
      values[row] = {};
    }
  }
  checkRoundTrip(pattern.type, oneToARow(values));
  checkRoundTrip(pattern.type, oneToARow(std::vector<Value>(3)));
}

TEST_CASE("Multi-value rows come back with their order and repeats") {
  std::mt19937 random(2);
  std::vector<ValueList> rows(GENERATE(6, (2 * kBlockRows) + 1));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row].resize(row == 5 ? 3 * kBlockRows : 1 + (random() % 4));
    for (auto& value : rows[row]) {
      value = random() % 9 == 0 ? Value() : Value(std::to_string(random() % 20));
    }
  }
  checkRoundTrip(ValueType::String, rows);
}

TEST_CASE("A string longer than a dictionary page comes back") {
  const std::string large(200 * kKiB, 'x');
  checkRoundTrip(ValueType::String, oneToARow({large + "b", "", Value(), large + "a", "y"}));
}

TEST_CASE("Bounds are exact for a block without nulls or NaN") {
  const StoredCopy longs(columnOf(ValueType::Long, {INT64_C(5), INT64_C(-3), INT64_C(9)}));
  const auto ofLongs = longs.column->longBoundsOf(0).value_or(Bounds<std::int64_t>());
  CHECK(std::pair(ofLongs.least, ofLongs.most) == std::pair(INT64_C(-3), INT64_C(9)));
  const StoredCopy doubles(columnOf(ValueType::Double, {0.5, -HUGE_VAL, 2.25}));
  const auto ofDoubles = doubles.column->doubleBoundsOf(0).value_or(Bounds<double>());
  CHECK(std::pair(ofDoubles.least, ofDoubles.most) == std::pair(-HUGE_VAL, 2.25));
}

TEST_CASE("A stored dictionary is sorted and is decoded again after eviction") {
  StoredCopy stored(columnOf(ValueType::String, {"b", "a", "b"}));
  CHECK(stored.column->dictionary()->isSorted());
  CHECK(stored.column->readAll().ids == Buffer<std::uint32_t>{2, 1, 2});
  CHECK(stored.memory.usedBytes() > 0);
  const Reservation everything(stored.memory, "Grouping", stored.memory.limitBytes());
  CHECK(rowsOf(*stored.column) == oneToARow({"b", "a", "b"}));
  CHECK(stored.memory.usedBytes() == stored.memory.limitBytes());
}

TEST_CASE("A segment may have no columns") {
  MemoryBudget memory(0);
  const auto segment = openSegment(Blob(segmentBytesOf({.rows = 3})), "memory", memory);
  CHECK(segment.id == "sample");
  CHECK(segment.table.rows == 3);
  CHECK(segment.table.columns.empty());
}

}  // namespace
}  // namespace henge::test
