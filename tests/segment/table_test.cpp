#include "segment/table.hpp"

#include <cmath>

#include "tests/segment/stored_segment.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

/// Knows no bounds, as a computed column may not.
class UnboundedColumn final : public Column {
 public:
  explicit UnboundedColumn(ColumnPtr values)
      : Column(values->shape(), values->rows()), values_(std::move(values)) {}

  [[nodiscard]] Vector read(const Selection& selection) const override { return values_->read(selection); }

 private:
  ColumnPtr values_;
};

Table mixedTable() {
  return {3,
          {{"long", columnOf(ValueType::Long, {INT64_MIN, Value(), INT64_MAX})},
           {"double", columnOf(ValueType::Double, {std::nan(""), -0.0, HUGE_VAL})},
           {"tags", listColumnOf(ValueType::String, {{"b", ""}, {Value()}, {"a"}})},
           {"state", columnOf(ValueType::State, {std::string(2, '\0'), Value(), "x"})}}};
}

TEST_CASE("Rows are found by time wherever equal times cross blocks") {
  const auto values =
      makeValues((3 * kBlockRows) + 9, [](auto row, auto) -> Value { return row / 1024 / 3 * 2; });
  const auto plain = columnOf(ValueType::Long, values);
  const StoredCopy stored(plain);
  const auto times = plain->readAll().longs;
  const auto firstAt = [&](std::int64_t millis) {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(times, millis) - times.begin());
  };
  for (const auto& column : {plain, stored.column, ColumnPtr(std::make_shared<UnboundedColumn>(plain))}) {
    const Table table{times.size(), {{std::string(kTimeColumn), column}}};
    for (std::int64_t start = -1; start < 6; ++start) {
      CAPTURE(start);
      CHECK(rowsWithin(table, {fromMillis(start), fromMillis(start + 2)}) ==
            Range{firstAt(start), firstAt(start + 2)});
    }
    CHECK(rowsWithin(table, {fromMillis(4), fromMillis(0)}).size() == 0);
    for (const auto row : {0U, 2 * kBlockRows, static_cast<std::uint32_t>(times.size() - 1)}) {
      CHECK(toMillis(timeAt(table, row)) == times[row]);
    }
  }
}

TEST_CASE("Setting a column replaces one of the same name") {
  auto table = mixedTable();
  const auto ones = constantColumn(1.0, ValueType::Double, table.rows);
  CHECK_FALSE(table.find("new"));
  table.set("long", ones);
  table.set("new", ones);
  CHECK(table.columns.size() == 5);
  CHECK(table.find("long") == ones);
}

TEST_CASE("A table travels between nodes unchanged") {
  const auto sent = mixedTable().take(sequence(GENERATE(0, 1, 3)));
  const auto received = codec::decode<Table>(codec::encode(sent));
  CHECK(received.rows == sent.rows);
  REQUIRE(received.columns.size() == sent.columns.size());
  for (const auto& [name, column] : sent.columns) {
    CAPTURE(name);
    CHECK(received.find(name)->type() == column->type());
    CHECK(identical(rowsOf(*received.find(name)), rowsOf(*column)));
  }
}

TEST_CASE("A table garbled on the wire is corrupt or still safe to read") {
  const auto bytes = codec::encode(mixedTable());
  for (std::size_t offset = 0; offset < bytes.size(); ++offset) {
    CAPTURE(offset);
    CHECK_FAILS(codec::decode<Table>(bytes.substr(0, offset)), Corrupt, "");
    for (const int bits : {0x01, 0x04, 0x40}) {
      auto garbled = bytes;
      garbled[offset] = static_cast<char>(garbled[offset] ^ bits);
      auto table = attempt([&] { return codec::decode<Table>(garbled); });
      if (!table.ok()) {
        REQUIRE(table.error().kind() == ErrorKind::Corrupt);
        continue;
      }
      for (const auto& [name, column] : table.value().columns) {
        REQUIRE(rowsOf(*column).size() == table.value().rows);
      }
    }
  }
}

}  // namespace
}  // namespace henge::test
