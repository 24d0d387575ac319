#include "ingest/spec/tuning.hpp"

namespace henge {

std::uint64_t readCountOr(const JsonField& field, std::uint64_t fallback) {
  const auto count = field.integerOr(0, -1);
  return count > 0 ? static_cast<std::uint64_t>(count) : fallback;
}

Tuning readTuning(const JsonField& field, const JsonField& context, Tuning defaults) {
  static const Choices<bool> kPartitionings{{"dynamic", true}};
  const auto partitions = field["partitionsSpec"];
  std::ignore = partitions["type"].chooseOr(kPartitionings, true);
  field["forceGuaranteedRollup"].refuseIfSet();
  field["partitionDimensions"].refuseIfSet();
  field["appendableIndexSpec"]["preserveExistingMetrics"].refuseIfSet();
  if (readCountOr(field["numShards"], 0) > 0) {
    field["numShards"].refuseIfSet();
  }
  Tuning tuning{
      .maxRowsInMemory = readCountOr(field["maxRowsInMemory"], defaults.maxRowsInMemory),
      .maxBytesInMemory = readCountOr(field["maxBytesInMemory"], UINT64_MAX),
      .maxRowsPerSegment = readCountOr(partitions["maxRowsPerSegment"],
                                       readCountOr(field["maxRowsPerSegment"], defaults.maxRowsPerSegment))};
  if (field["reportParseExceptions"].flagOr(false)) {
    tuning.maxBadRows = 0;
  } else if (field["maxParseExceptions"].present()) {
    tuning.maxBadRows = static_cast<std::uint64_t>(field["maxParseExceptions"].integer(0));
  }
  if (context["maxTimeChunks"].present()) {
    tuning.maxTimeChunks = context["maxTimeChunks"].integer(1);
  }
  return tuning;
}

}  // namespace henge
