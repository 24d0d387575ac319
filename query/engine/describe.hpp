// What the Describe step says of a segment.
#pragma once

#include "query/engine/operator.hpp"

namespace henge {

struct ColumnAnalysis {
  std::string name;
  ColumnShape shape;
  /// As text. Zero unless measured.
  std::uint64_t bytes = 0;
  // Of text, if its dictionary was read. Null counts as a value, and as the least.
  std::uint64_t cardinality = 0;
  std::optional<std::string> least{};
  std::optional<std::string> most{};
};
HENGE_FIELDS(ColumnAnalysis, name, shape, bytes, cardinality, least, most)

struct SegmentAnalysis {
  SegmentDescription description;
  std::uint64_t rows = 0;
  std::vector<ColumnAnalysis> columns{};
};
HENGE_FIELDS(SegmentAnalysis, description, rows, columns)

/// Reads one of the tables that Describe gives.
SegmentAnalysis analysisIn(const Table& table);

}  // namespace henge
