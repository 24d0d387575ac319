// Arrays and multi-value rows with their elements laid end to end, so that a lambda runs over a whole batch.
#pragma once

#include "query/expression/node.hpp"

namespace henge::expression {

struct Lists {
  Batch elements;
  /// Where each row's elements start, then where the last row's end.
  Buffer<std::uint32_t> starts{0};
  /// 1 for a null array.
  Buffer<std::uint8_t> nulls{};

  static Lists ofArrays(const Batch& arrays, Frame& frame);
  /// Of rows with one value or several.
  static Lists ofRows(Batch rows);
  /// The same, but a row of only null is a null array, though it keeps that element.
  static Lists ofRowsAsArrays(Batch rows);

  [[nodiscard]] std::size_t rows() const { return nulls.size(); }
  [[nodiscard]] Range rangeOf(std::size_t row) const { return {starts[row], starts[row + 1]}; }

  /// Only the elements whose verdict is true.
  [[nodiscard]] Lists where(const Vector& verdicts) const;

  [[nodiscard]] Batch toArrays(Frame& frame) const;
  /// A row without elements holds one null.
  [[nodiscard]] Batch toRows() const;
};

/// For each row, every way to pick one element of each list; the last list varies fastest.
struct Combinations {
  /// Null where any of the lists is. Its elements are left to the caller.
  Lists layout;
  /// The row of each combination.
  Buffer<std::uint32_t> rows;
  /// For each list, its element in each combination.
  std::vector<Batch> picks;

  Combinations(std::span<const Lists> lists, Frame& frame);
};

struct Lambda {
  std::vector<VariablePtr> variables;
  NodePtr body;

  /// The body's value for each combination of elements of the lists.
  [[nodiscard]] Lists apply(std::span<const Lists> lists, Frame& frame) const;
};

/// Druid's implicit mapping: a multi-value result, of the lambda for each combination of the rows' values.
NodePtr mapValues(std::vector<NodePtr> multiValues, Lambda lambda);

/// Each multi-value row as one array. A row of only null is the null array.
NodePtr packValues(NodePtr multiValues);
/// The reverse.
NodePtr unpackArrays(NodePtr arrays);

}  // namespace henge::expression
