// Decoded values of one column: a batch in the engine, or a whole column in memory.
#pragma once

#include <cstdint>
#include <span>

#include "base/bytes.hpp"
#include "base/value.hpp"

namespace henge {

/// In every dictionary, this id stands for null.
inline constexpr std::uint32_t kNullId = 0;

struct Vector {
  ValueType type = ValueType::Long;

  // The values are in one of these three, by type. Ids refer to the dictionary of the column they came from.
  Buffer<std::int64_t> longs{};
  Buffer<double> doubles{};
  Buffer<std::uint32_t> ids{};

  /// For numbers: 1 where the value is null and means nothing. Empty if none is.
  Buffer<std::uint8_t> nulls{};

  /// Where each row's values end, if a row may have several; else empty. Every row has at least one.
  Buffer<std::uint32_t> rowEnds{};

  static Vector ofNulls(ValueType type, std::size_t rows);

  [[nodiscard]] bool isMultiValue() const { return !rowEnds.empty(); }
  [[nodiscard]] std::size_t valueCount() const { return longs.size() + doubles.size() + ids.size(); }
  [[nodiscard]] std::size_t rows() const { return isMultiValue() ? rowEnds.size() : valueCount(); }
  [[nodiscard]] std::size_t heapBytes() const;

  /// The first value of that row; the end of the values for one row past the last.
  [[nodiscard]] std::uint32_t rowStart(std::size_t row) const {
    if (!isMultiValue() || row == 0) {
      return static_cast<std::uint32_t>(row);
    }
    return rowEnds[row - 1];
  }

  [[nodiscard]] bool isNullAt(std::size_t value) const {
    return isNumeric(type) ? !nulls.empty() && nulls[value] != 0 : ids[value] == kNullId;
  }

  /// Calls visit(&Vector::longs), or the same for whichever array this type uses.
  template <class Visit>
  void withValues(Visit visit) const {
    if (type == ValueType::Long) {
      visit(&Vector::longs);
    } else if (isFloating(type)) {
      visit(&Vector::doubles);
    } else {
      visit(&Vector::ids);
    }
  }

  /// Those rows, in that order. They may repeat.
  [[nodiscard]] Vector take(std::span<const std::uint32_t> rows) const;
  /// Those values, each as a row of its own.
  [[nodiscard]] Vector takeValues(std::span<const std::uint32_t> values) const;
  [[nodiscard]] Vector slice(std::size_t firstRow, std::size_t count) const;

  /// `other` has the same type and dictionary.
  void append(const Vector& other);
};

/// The array that holds values of type `T`.
template <class T, class AnyVector>
auto& valuesOf(AnyVector& vector) {
  if constexpr (std::is_same_v<T, std::int64_t>) {
    return vector.longs;
  } else if constexpr (std::is_same_v<T, double>) {
    return vector.doubles;
  } else {
    return vector.ids;
  }
}

/// first, first + 1, and so on.
Buffer<std::uint32_t> sequence(std::size_t count, std::size_t first = 0);

/// The places of `parts`, in the stable order of their values. `ends` has zeros, one more than there are
/// parts, and gets where each part ends after the first of them.
Buffer<std::uint32_t> orderByPart(std::span<const std::uint32_t> parts, std::span<std::uint32_t> ends);

/// from[index] for each index.
template <class T>
Buffer<T> gather(const Buffer<T>& from, std::span<const std::uint32_t> indexes) {
  Buffer<T> gathered(indexes.size());
  for (std::size_t at = 0; at < indexes.size(); ++at) {
    gathered[at] = from[indexes[at]];
  }
  return gathered;
}

}  // namespace henge
