// Opens a segment in place. Only the footer is read; everything else is checked as it is touched.
#pragma once

#include <string>

#include "base/memory_budget.hpp"
#include "segment/table.hpp"

namespace henge {

struct Segment {
  std::string id;
  Table table;
  /// As given to the writer.
  std::string description{};
};
HENGE_FIELDS(Segment, id, table, description)

/// `bytes` is aligned to 8. Decoded dictionaries are cached within `memory`. Throws Corrupt, naming `origin`.
Segment openSegment(const Blob& bytes, std::string_view origin, MemoryBudget& memory);

}  // namespace henge
