// What operators count for the tables that they keep.
#pragma once

#include "base/bytes.hpp"
#include "segment/table.hpp"

namespace henge {

/// What the columns and their names take however few the rows. Zero for a table of usual width.
inline std::size_t bytesOfWidth(const Table& table) {
  constexpr std::size_t kBytesPerColumn = 320;
  constexpr std::size_t kUncountedBytes = 16 * kKiB;
  std::size_t bytes = 0;
  for (const auto& column : table.columns) {
    bytes += kBytesPerColumn + column.name.size();
  }
  return std::max(bytes, kUncountedBytes) - kUncountedBytes;
}

inline std::size_t bytesToHold(const Table& table) {
  return table.decodedBytes() + bytesOfWidth(table);
}

}  // namespace henge
