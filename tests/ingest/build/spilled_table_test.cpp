#include "ingest/build/spilled_table.hpp"

#include "segment/dictionary_order.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/columns.hpp"

namespace henge::test {
namespace {

ColumnPtr spilledCopy(const ColumnPtr& column) {
  return openSpilled(Blob(encodeSpilled({column->rows(), {{"x", column}}}))).find("x");
}

void checkSpilledCopy(ValueType type, const std::vector<ValueList>& rows) {
  const auto original = listColumnOf(type, rows);
  const auto copy = spilledCopy(original);
  CHECK(copy->shape().nullable == original->shape().nullable);
  CHECK(copy->valueCount() == original->valueCount());
  CHECK(identical(rowsOf(*copy), rows));
  const auto last = static_cast<std::uint32_t>(rows.size() - 1);
  CHECK(identical(rowsOf(copy->take(std::array{last, last / 2, last}), *copy),
                  {rows[last], rows[last / 2], rows[last]}));
  const Selection lastBlock(last / kBlockRows, rows.size());
  CHECK(identical(rowsOf(copy->read(lastBlock), *copy), {rows.begin() + lastBlock.firstRow(), rows.end()}));
  CHECK(copy->take({}).rows() == 0);
}

TEST_CASE("spilled numbers come back exactly, on both sides of each width") {
  for (const std::int64_t least : {INT64_MIN, std::int64_t{-3}, std::int64_t{1'700'000'000'000}}) {
    for (const std::int64_t span : {0L, 255L, 256L, 65'535L, 65'536L, 0xFFFF'FFFFL, 0x1'0000'0000L}) {
      CAPTURE(least, span);
      checkSpilledCopy(ValueType::Long, oneToARow({least + span, least, least + (span / 2)}));
    }
  }
  checkSpilledCopy(ValueType::Long, oneToARow({INT64_MAX, {}, INT64_MIN}));
  checkSpilledCopy(ValueType::Double, oneToARow({-0.0, {}, std::nan(""), 1e300}));
  checkSpilledCopy(ValueType::Float, oneToARow({1.5, 0.25}));
}

TEST_CASE("spilled texts and lists come back exactly") {
  checkSpilledCopy(ValueType::String, {{Value()}});
  checkSpilledCopy(ValueType::State, oneToARow({"", {}, std::string(70'000, '\0')}));
  for (const std::size_t distinct : {255, 256, 70'000}) {
    std::vector<ValueList> rows;
    rows.reserve(distinct);
    for (std::size_t row = 0; row < distinct; ++row) {
      rows.emplace_back(1 + (row % 3), std::to_string(row));
    }
    checkSpilledCopy(ValueType::String, rows);
  }
}

TEST_CASE("a spilled dictionary is sorted only if it was") {
  const auto column = columnOf(ValueType::String, {"b", "a"});
  auto values = column->readAll();
  const auto sorted = sortDictionary(column->dictionary(), values.ids);
  CHECK_FALSE(spilledCopy(column)->dictionary()->isSorted());
  CHECK(spilledCopy(makeColumn(values, sorted))->dictionary()->isSorted());
}

TEST_CASE("damage to any byte of spilled rows is found") {
  const auto bytes = encodeSpilled({2, {{"x", columnOf(ValueType::String, {"b", "a"})}}});
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    auto damaged = bytes;
    damaged[at] ^= 1;
    CHECK_FAILS(openSpilled(Blob(damaged)), Corrupt, "damaged");
  }
}

}  // namespace
}  // namespace henge::test
