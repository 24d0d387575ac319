// Named columns of equal length: a segment, a chunk of live rows, or part of a result.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "segment/column.hpp"

namespace henge {

/// Stored rows are sorted by this column of milliseconds, which is never null.
inline constexpr std::string_view kTimeColumn = "__time";

struct NamedColumn {
  std::string name;
  ColumnPtr column;
};

/// Cheap to copy: columns are shared.
struct Table {
  std::size_t rows = 0;
  std::vector<NamedColumn> columns{};

  /// Null if there is no such column.
  [[nodiscard]] ColumnPtr find(std::string_view name) const;
  /// Replaces a column of that name, or adds one.
  void set(std::string_view name, ColumnPtr column);

  /// Those rows, decoded, but sharing this table's dictionaries.
  [[nodiscard]] Table take(std::span<const std::uint32_t> picked) const;

  /// About what the rows take decoded, with their share of each dictionary.
  [[nodiscard]] std::size_t decodedBytes() const;

  /// The form in which rows travel between nodes. Within one process a table is never encoded.
  void encodeTo(ByteWriter& out) const;
  static Table decodeFrom(ByteReader& in);
};

// For tables sorted by time.
Timestamp timeAt(const Table& table, std::uint32_t row);
Range rowsWithin(const Table& table, const Interval& interval);

}  // namespace henge
