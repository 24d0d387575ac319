// Druid's JSON for a compact task. The readers throw InvalidInput, naming the field.
#pragma once

#include "ingest/spec/data_schema.hpp"
#include "ingest/spec/tuning.hpp"

namespace henge {

/// What a compaction is to change. What is null stays as it is stored.
struct CompactSettings {
  /// These come first, with these types.
  std::vector<DimensionSpec> dimensions{};
  bool keepsOtherDimensions = true;
  std::vector<std::string> excludedDimensions{};
  std::optional<std::vector<AggregatorSpec>> metrics{};
  /// Only its filter is ever set.
  TransformSpec transform{};
  std::optional<Granularity> segmentGranularity{};
  std::optional<Granularity> queryGranularity{};
  std::optional<bool> rollup{};
  Tuning tuning{};

  /// For SegmentEntry::compactedAs. It leaves out the tuning that does not shape segments, and is never zero.
  [[nodiscard]] std::uint32_t fingerprint() const;
};

/// From a task or a config, which call their contexts differently.
CompactSettings readCompactSettings(const JsonField& root, const JsonField& context);

struct CompactSpec {
  SegmentChoice input;
  CompactSettings settings;
  bool allowsMissingColumns = false;
};

CompactSpec readCompactSpec(const JsonField& root);

}  // namespace henge
