// One output of a query, read from a table of its rows as the type that it was declared with.
#pragma once

#include "query/sql/planner/planner.hpp"

namespace henge::sql {

/// One value a row, of valueTypeOf(the field's type). A cell with several values becomes their JSON, and a
/// sketch becomes text too: Base64.
ColumnPtr readOutput(const Table& table, const Output& output);

/// For those who want the values of readOutput one by one.
class OutputCells {
 public:
  OutputCells(const Table& table, const Output& output);

  /// Booleans and times are longs, as TypeKind says. An array is the text of its JSON.
  [[nodiscard]] Value at(std::size_t row) const;
  /// Of an array that is not null.
  [[nodiscard]] std::vector<Value> elementsAt(std::size_t row) const;

 private:
  Type type_;
  Vector values_;
  DictionaryPtr dictionary_;
};

}  // namespace henge::sql
