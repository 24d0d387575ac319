// Druid's `druid` input source, which reads a datasource's stored rows as events.
#pragma once

#include "ingest/format/input_format.hpp"
#include "query/expression/expr.hpp"

namespace henge {

struct StoredInput {
  SegmentChoice choice;
  std::optional<Expr> filter{};
  /// Null for all.
  std::optional<std::vector<std::string>> columns{};
};

StoredInput readStoredInput(const JsonField& field);

/// Gives the visible rows of the segments. All arguments must outlive the reader and its blocks.
BlockReader readStoredEvents(const StoredInput& input, std::span<const SegmentEntry> segments,
                             std::size_t blockBytes, const IngestContext& context);

}  // namespace henge
