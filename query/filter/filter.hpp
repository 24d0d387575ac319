// A condition, compiled once for a query and bound to each table. Both forms are safe to share.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "query/expression/expr.hpp"
#include "segment/table.hpp"

namespace henge {

class RowFilter {
 public:
  virtual ~RowFilter() = default;

  /// Leaves only the rows that pass. The selection is not empty.
  virtual void narrow(Selection& selection) const = 0;
  /// False if it knows its rows beforehand, as from a bitmap.
  [[nodiscard]] virtual bool readsRows() const { return true; }

  /// Of its bitmaps and lists.
  [[nodiscard]] virtual std::size_t heapBytes() const { return 0; }

  /// Ascending. `rows` is how many the table has.
  [[nodiscard]] Buffer<std::uint32_t> passingRows(std::size_t rows) const;
};

using RowFilterPtr = std::unique_ptr<const RowFilter>;

RowFilterPtr constantFilter(bool passes);

/// Cheap to copy, however long its lists.
class Condition {
 public:
  /// Without an expression every row passes. Throws InvalidInput.
  explicit Condition(const std::optional<Expr>& expr);

  [[nodiscard]] RowFilterPtr bind(const Table& table) const { return (*bind_)(table); }

 private:
  std::shared_ptr<const std::function<RowFilterPtr(const Table&)>> bind_;
};

}  // namespace henge
