// Columns read as 64-bit hashes of their values, for the sketches that count distinct ones.
#pragma once

#include "segment/column.hpp"

namespace henge {

struct ValueHasher {
  std::uint64_t (*ofLong)(std::int64_t);
  std::uint64_t (*ofDouble)(double);
  std::uint64_t (*ofText)(std::string_view);
  bool skipsEmptyText;
};

/// Hashes a number as its eight bytes and skips empty text, as Apache DataSketches does.
template <std::uint64_t (*kHashOf)(std::string_view)>
constexpr ValueHasher dataSketchesHasher(std::uint64_t (*ofText)(std::string_view) = kHashOf) {
  constexpr auto kOfNumber = [](auto number) {
    return kHashOf(asBytes(std::span(&std::as_const(number), 1)));
  };
  return {kOfNumber, kOfNumber, ofText, true};
}

/// A Long column, null where the source is. Hashes each dictionary entry once, and an array's elements as
/// text. Throws InvalidInput for states.
ColumnPtr hashColumn(ColumnPtr source, const ValueHasher& hasher);

/// Each row has the hashes that it has in all of the columns.
ColumnPtr poolHashes(std::vector<ColumnPtr> hashed);

/// Each row has one hash of all that it has in the columns, nulls included. Order counts between columns, but
/// not between the values of one.
ColumnPtr combineHashes(std::vector<ColumnPtr> hashed);

}  // namespace henge
