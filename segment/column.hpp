// The one interface through which the engine reads sealed segments, live rows, expressions and results.
// Columns are immutable, and safe to read from many threads.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "base/fields.hpp"
#include "segment/dictionary.hpp"
#include "segment/selection.hpp"
#include "segment/vector.hpp"

namespace henge {

struct ColumnShape {
  ValueType type = ValueType::Long;
  bool nullable = false;  ///< False promises that no value is null.
  bool multiValue = false;
};
HENGE_FIELDS(ColumnShape, type, nullable, multiValue)

/// No value but null lies outside these two, which are of the column's type.
template <class T>
struct Bounds {
  T least{};
  T most{};
};

/// Whole numbers as `base` plus an offset each, which take half the work of their 64 bits.
struct NarrowLongs {
  std::int64_t base = 0;
  Buffer<std::uint32_t> offsets{};
};

struct DictionarySize {
  std::uint32_t entries = 0;
  std::size_t heapBytes = 0;
};

/// For each of some dictionary ids, the rows that hold it.
class BitmapIndex {
 public:
  virtual ~BitmapIndex() = default;

  /// Null if that id has no bitmap.
  [[nodiscard]] virtual std::optional<std::uint32_t> rowCount(std::uint32_t id) const = 0;
  /// Sets the id's rows in `blocks`, which has a mask for each block.
  virtual void markRows(std::uint32_t id, std::span<RowMask> blocks) const = 0;
};

class Column {
 public:
  Column(ColumnShape shape, std::size_t rows) : shape_(shape), rows_(rows) {}
  virtual ~Column() = default;

  [[nodiscard]] const ColumnShape& shape() const { return shape_; }
  [[nodiscard]] ValueType type() const { return shape_.type; }
  [[nodiscard]] std::size_t rows() const { return rows_; }

  /// More than the rows in a multi-value column that knows.
  [[nodiscard]] virtual std::size_t valueCount() const { return rows_; }

  /// The selected rows, in order.
  [[nodiscard]] virtual Vector read(const Selection& selection) const = 0;
  /// Any rows, in the order given.
  [[nodiscard]] virtual Vector take(std::span<const std::uint32_t> rows) const;
  [[nodiscard]] virtual Vector readAll() const;

  /// The same rows as read(), if the block holds single longs without nulls, and in this form.
  [[nodiscard]] virtual std::optional<NarrowLongs> readNarrow(const Selection& /*selection*/) const {
    return std::nullopt;
  }

  /// Null for numbers.
  [[nodiscard]] virtual DictionaryPtr dictionary() const { return nullptr; }
  /// Zero for numbers. A stored column answers without decoding its dictionary.
  [[nodiscard]] virtual DictionarySize dictionarySize() const;

  // What a column may know, to spare the engine from reading it.
  [[nodiscard]] virtual std::optional<Bounds<std::int64_t>> longBounds() const { return std::nullopt; }
  [[nodiscard]] virtual std::optional<Bounds<std::int64_t>> longBoundsOf(std::uint32_t /*block*/) const {
    return longBounds();
  }
  [[nodiscard]] virtual std::optional<Bounds<double>> doubleBoundsOf(std::uint32_t /*block*/) const {
    return std::nullopt;
  }
  template <class T>
  [[nodiscard]] std::optional<Bounds<T>> boundsOf(std::uint32_t block) const {
    if constexpr (std::is_integral_v<T>) {
      return longBoundsOf(block);
    } else {
      return doubleBoundsOf(block);
    }
  }
  [[nodiscard]] virtual const BitmapIndex* index() const { return nullptr; }

 private:
  ColumnShape shape_;
  std::size_t rows_;
};

using ColumnPtr = std::shared_ptr<const Column>;

/// A column of decoded values. `dictionary` is null for numbers.
ColumnPtr makeColumn(Vector values, DictionaryPtr dictionary = nullptr);

/// `values` are null or of that type, as bytes if it is dictionary-coded.
ColumnPtr columnOfValues(std::span<const Value> values, ValueType type);

/// `value` is null or of that type.
ColumnPtr constantColumn(const Value& value, ValueType type, std::size_t rows);

/// Those rows, with a dictionary of only the values that they use.
ColumnPtr copyRows(const Column& column, std::span<const std::uint32_t> rows);

}  // namespace henge
