// What the context of an INSERT or REPLACE chooses.
#pragma once

#include "query/sql/request/context.hpp"

namespace henge::sql {

struct IngestionOptions {
  Settings settings{};
  std::optional<std::uint64_t> spillAfterBytes{};
  /// Null unless the context sets one.
  std::optional<Millis> timeout{};
  bool finalizesAggregations = true;
  /// Otherwise an array of text becomes a multi-value string.
  bool storesArrays = true;
  bool failsIfEmpty = false;
  std::uint64_t maxBadRows = 0;
  std::uint64_t rowsPerSegment = 0;
  std::optional<std::uint64_t> maxTimeChunks{};
  /// segmentSortOrder.
  std::vector<std::string> sortOrder{};
  /// skipTypeVerification.
  std::vector<std::string> uncheckedColumns{};
};

/// Throws InvalidInput, naming the key.
IngestionOptions readIngestionContext(Context context, Timestamp now);

}  // namespace henge::sql
