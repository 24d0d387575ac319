// The values of one expression for some rows, and the ways to put such a batch together.
#pragma once

#include "segment/column.hpp"

namespace henge::expression {

struct Batch {
  Vector values;
  /// Null for numbers. Unlike a column's, it may hold a value twice.
  DictionaryPtr dictionary{};

  static Batch of(const Column& column) { return {column.readAll(), column.dictionary()}; }

  [[nodiscard]] bool isNullAt(std::size_t at) const { return values.isNullAt(at); }
  [[nodiscard]] std::string_view textAt(std::size_t at) const { return (*dictionary)[values.ids[at]]; }
  /// An array is its bytes.
  [[nodiscard]] Value valueAt(std::size_t at) const;

  [[nodiscard]] Batch take(std::span<const std::uint32_t> rows) const {
    return {values.take(rows), dictionary};
  }
};

/// Starts as nulls, and is filled in any order.
class BatchBuilder {
 public:
  BatchBuilder(ValueType type, std::size_t rows) : values_(Vector::ofNulls(type, rows)) {}

  /// `value` is null or of the batch's type.
  void set(std::size_t row, const Value& value);
  void setAsRowBefore(std::size_t row);
  void set(std::span<const std::uint32_t> rows, const Batch& part);

  Batch finish();

 private:
  std::uint32_t store(std::string_view text);

  Vector values_;
  Dictionary::Storage texts_;
};

}  // namespace henge::expression
