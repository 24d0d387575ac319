// One output of a query, read from a table of its rows as the type that it was declared with.
#pragma once

#include "query/expression/batch.hpp"
#include "query/sql/planner/planner.hpp"

namespace henge::sql {

/// One value a row, of valueTypeOf(the field's type). As in Druid, a text with several values becomes their
/// JSON, and a complex value becomes text too: its JSON, which for a sketch is Base64 within quotes.
ColumnPtr readAsDeclared(ColumnPtr column, const Field& field);

/// `type` is the array's.
std::string arrayAsJson(std::string_view bytes, ValueType type);

/// For those who want the values of readAsDeclared one by one.
class OutputCells {
 public:
  OutputCells(const Table& table, const Output& output);

  /// Booleans and times are longs, as TypeKind says. An array is the text of its JSON.
  [[nodiscard]] Value at(std::size_t row) const;
  /// Of an array that is not null.
  [[nodiscard]] std::vector<Value> elementsAt(std::size_t row) const;

 private:
  expression::Batch cells_;
};

}  // namespace henge::sql
