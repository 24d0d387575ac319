#include "tests/segment/stored_segment.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

Buffer<std::uint32_t> markedRows(const Column& column, std::uint32_t id) {
  std::vector<RowMask> blocks(blocksFor(column.rows()));
  column.index()->markRows(id, blocks);
  Buffer<std::uint32_t> rows;
  for (std::uint32_t block = 0; block < blocks.size(); ++block) {
    blocks[block].forEach([&](std::uint32_t row) { rows.push_back((block * kBlockRows) + row); });
  }
  return rows;
}

ColumnPtr distinctStrings(std::size_t rows) {
  return columnOf(ValueType::String,
                  makeValues(rows, [](auto row, auto) -> Value { return std::to_string(row); }));
}

TEST_CASE("A rare value's bitmap holds its rows and a common value has none") {
  std::vector<ValueList> rows(70'000, {"common"});
  rows[0] = {"rare"};
  rows[kBlockRows] = {Value()};
  rows[5000] = {"rare", "common", "rare"};
  rows[69'999] = {"common", "rare"};
  const StoredCopy stored(listColumnOf(ValueType::String, rows));
  const auto& column = *stored.column;
  const auto rare = column.dictionary()->lowerBound("rare");
  REQUIRE(column.index() != nullptr);
  CHECK(markedRows(column, rare) == Buffer<std::uint32_t>{0, 5000, 69'999});
  CHECK(column.index()->rowCount(rare) == 3U);
  CHECK(markedRows(column, kNullId) == Buffer<std::uint32_t>{kBlockRows});
  CHECK_FALSE(column.index()->rowCount(column.dictionary()->lowerBound("common")));
}

TEST_CASE("In a column without nulls the null id has no rows") {
  const StoredCopy stored(distinctStrings(kBlockRows + 1));
  REQUIRE(stored.column->index() != nullptr);
  CHECK(stored.column->index()->rowCount(kNullId) == 0U);
  CHECK(markedRows(*stored.column, kNullId).empty());
}

TEST_CASE("Bitmaps are left out where they do not pay") {
  CHECK(StoredCopy(distinctStrings(kBlockRows)).column->index() == nullptr);
  CHECK(StoredCopy(distinctStrings(10'001)).column->index() == nullptr);
  CHECK(StoredCopy(distinctStrings(3000), SegmentWriter::Bitmaps::Skip).column->index() == nullptr);
}

}  // namespace
}  // namespace henge::test
