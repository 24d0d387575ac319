// Writes rows as Avatica's driver reads them.
#pragma once

#include "query/sql/planner/planner.hpp"

namespace henge::http::avatica {

struct RowFormat {
  std::vector<sql::Output> outputs;
  TimeZone zone;
};

/// Rows of a table, from `first` on.
struct TableSlice {
  Table table;
  std::size_t first = 0;
  std::size_t rows = 0;
};

struct WrittenRows {
  std::string json = "[]";
  std::size_t rows = 0;
};

/// Stops early, after a whole row, once the text has about the size of a chunk.
WrittenRows writeRows(const std::vector<TableSlice>& slices, const RowFormat& format);

/// As JSON.
std::string frameOf(std::uint64_t offset, const WrittenRows& rows, bool done);

}  // namespace henge::http::avatica
