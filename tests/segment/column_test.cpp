#include "segment/column.hpp"

#include "tests/support/assertions.hpp"
#include "tests/support/columns.hpp"

namespace henge::test {
namespace {

TEST_CASE("A mask of a range holds exactly those rows") {
  const std::array<std::uint32_t, 8> edges{0, 1, 63, 64, 65, 128, kBlockRows - 1, kBlockRows};
  for (const auto begin : edges) {
    for (const auto end : std::span(std::ranges::find(edges, begin), edges.end())) {
      Buffer<std::uint32_t> rows;
      RowMask::of({begin, end}).forEach([&](std::uint32_t row) { rows.push_back(row); });
      CHECK(rows == sequence(end - begin, begin));
    }
  }
}

TEST_CASE("A selection in the last block ends with the table") {
  Selection selection(1, kBlockRows + 3);
  CHECK(selection.isWhole());
  selection.keep(RowMask::of({0, kBlockRows}).without(RowMask::of({1, 2})));
  Buffer<std::uint32_t> rows;
  selection.appendRows(rows);
  CHECK(rows == Buffer<std::uint32_t>{kBlockRows, kBlockRows + 2});
  CHECK(selection.whole().count() == 3);
}

TEST_CASE("Appending joins vectors with and without nulls") {
  const Vector plain{.longs = {7}};
  auto joined = plain;
  joined.append(Vector::ofNulls(ValueType::Long, 2));
  joined.append(plain);
  CHECK(joined.nulls == Buffer<std::uint8_t>{0, 1, 1, 0});
  CHECK(joined.longs.back() == 7);
}

TEST_CASE("Appending and slicing keep the rows of multi-value vectors") {
  const Vector single{.type = ValueType::String, .ids = {1}};
  auto joined = single;
  joined.append({.type = ValueType::String, .ids = {2, 3}, .rowEnds = {2}});
  joined.append(single);
  CHECK(joined.rowEnds == Buffer<std::uint32_t>{1, 3, 4});
  const auto tail = joined.slice(1, 2);
  CHECK(tail.ids == Buffer<std::uint32_t>{2, 3, 1});
  CHECK(tail.rowEnds == Buffer<std::uint32_t>{2, 3});
}

TEST_CASE("A column's shape says only what its values need") {
  const auto plain = listColumnOf(ValueType::String, {{"a"}, {""}})->shape();
  CHECK_FALSE(plain.nullable);
  CHECK_FALSE(plain.multiValue);
  const auto lists = listColumnOf(ValueType::String, {{"a", Value()}})->shape();
  CHECK(lists.nullable);
  CHECK(lists.multiValue);
}

TEST_CASE("A constant column repeats its value") {
  const auto [type, value] = GENERATE(table<ValueType, Value>({{ValueType::Long, INT64_C(-1)},
                                                               {ValueType::Double, 0.5},
                                                               {ValueType::String, ""},
                                                               {ValueType::Long, Value()},
                                                               {ValueType::String, Value()}}));
  const auto column = constantColumn(value, type, kBlockRows + 1);
  CHECK(rowsOf(*column) == std::vector<ValueList>(kBlockRows + 1, {value}));
  CHECK(column->shape().nullable == isNull(value));
}

TEST_CASE("Copied rows take along only their own strings") {
  const auto column = listColumnOf(ValueType::String, {{"a"}, {"b", "c"}, {"d"}, {Value()}});
  const auto copy = copyRows(*column, std::array{3U, 1U, 1U});
  CHECK(rowsOf(*copy) == std::vector<ValueList>{{Value()}, {"b", "c"}, {"b", "c"}});
  CHECK(copy->dictionary()->size() == 3);
}

}  // namespace
}  // namespace henge::test
