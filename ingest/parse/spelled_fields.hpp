// Events as a metric's expression or filter sees them: each value has the type that its JSON spells, so that
// 7 / 2 is 3 in one event and 7.0 / 2 is 3.5 in the next.
#pragma once

#include <functional>
#include <map>

#include "base/error.hpp"
#include "query/expression/expr.hpp"
#include "segment/table.hpp"

namespace henge {

class SpelledFields {
 public:
  using Rows = std::span<const std::uint32_t>;
  /// Gets a table of just those rows. If it throws, it must have changed nothing.
  using Evaluate = std::function<void(const Table&, Rows)>;
  using OnFailure = std::function<void(std::uint32_t row, const Error&)>;

  /// In each row, at most one of the columns is not null.
  void add(const std::string& name, std::vector<ColumnPtr> columns);

  /// Evaluates the rows in sets within which each field of `expr` has one type. A set that fails is halved
  /// until the rows at fault are found. Text that it computes with is read as a numeric column reads it; a
  /// row in which that is no number is evaluated too, but told to `onNoNumber`.
  void forEachAlike(const Expr& expr, Rows rows, const Evaluate& evaluate, const OnFailure& onFailure,
                    const OnFailure& onNoNumber = nullptr) const;

 private:
  struct Field {
    /// A null pointer stands last, for the rows that have no value.
    std::vector<ColumnPtr> columns;
    Buffer<std::uint8_t> columnOfRow;
  };

  /// Columns to take the place of the fields' own columns of text.
  using Tidied = std::map<const Column*, ColumnPtr>;

  [[nodiscard]] Tidied tidyNumbers(const Expr& expr, Rows rows, const OnFailure& onNoNumber) const;
  [[nodiscard]] Table tableOf(const ColumnNames& names, Rows alike, const Tidied& tidied) const;

  std::map<std::string, Field> fields_;
};

}  // namespace henge
