// Columns made from lists of values and turned back into them, so that a test can state both as data.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "segment/column.hpp"

namespace henge::test {

/// The values of one row of a multi-value column.
using ValueList = std::vector<Value>;

/// Each value is null or of that type. Strings get ids in the order in which they first appear.
inline ColumnPtr listColumnOf(ValueType type, const std::vector<ValueList>& rows) {
  Vector vector{.type = type};
  DictionaryBuilder dictionary;
  for (const auto& row : rows) {
    for (const auto& value : row) {
      if (!isNumeric(type)) {
        vector.ids.push_back(isNull(value) ? kNullId : dictionary.intern(std::get<std::string>(value)));
        continue;
      }
      vector.nulls.push_back(isNull(value) ? 1 : 0);
      if (type == ValueType::Long) {
        vector.longs.push_back(isNull(value) ? 0 : std::get<std::int64_t>(value));
      } else {
        vector.doubles.push_back(isNull(value) ? 0 : std::get<double>(value));
      }
    }
    vector.rowEnds.push_back(static_cast<std::uint32_t>(vector.valueCount()));
  }
  return makeColumn(std::move(vector), isNumeric(type) ? nullptr : dictionary.snapshot());
}

inline std::vector<ValueList> oneToARow(const std::vector<Value>& values) {
  std::vector<ValueList> rows;
  rows.reserve(values.size());
  for (const auto& value : values) {
    rows.push_back({value});
  }
  return rows;
}

inline ColumnPtr columnOf(ValueType type, const std::vector<Value>& values) {
  return listColumnOf(type, oneToARow(values));
}

/// `dictionary` is null for numbers.
inline Value valueIn(const Vector& vector, const Dictionary* dictionary, std::size_t index) {
  if (vector.isNullAt(index)) {
    return {};
  }
  if (!isNumeric(vector.type)) {
    return std::string((*dictionary)[vector.ids.at(index)]);
  }
  return vector.type == ValueType::Long ? Value(vector.longs.at(index)) : Value(vector.doubles.at(index));
}

/// `vector` was read from `column`.
inline std::vector<ValueList> rowsOf(const Vector& vector, const Column& column) {
  const auto dictionary = column.dictionary();
  std::vector<ValueList> rows(vector.rows());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (auto index = vector.rowStart(row); index < vector.rowStart(row + 1); ++index) {
      rows[row].push_back(valueIn(vector, dictionary.get(), index));
    }
  }
  return rows;
}

inline std::vector<ValueList> rowsOf(const Column& column) {
  return rowsOf(column.readAll(), column);
}

/// Compares doubles by their bits, so that NaN equals itself and -0.0 differs from 0.0.
inline bool identical(const std::vector<ValueList>& left, const std::vector<ValueList>& right) {
  const auto sameValue = [](const Value& one, const Value& other) {
    const auto* first = std::get_if<double>(&one);
    const auto* second = std::get_if<double>(&other);
    return first != nullptr && second != nullptr
               ? std::bit_cast<std::uint64_t>(*first) == std::bit_cast<std::uint64_t>(*second)
               : one == other;
  };
  return std::ranges::equal(left, right, [&](const ValueList& one, const ValueList& other) {
    return std::ranges::equal(one, other, sameValue);
  });
}

}  // namespace henge::test
