#include "ingest/spec/tuning.hpp"

#include <cmath>

namespace henge {
namespace {

/// Peons hold them in memory, and send them in one message.
constexpr std::uint64_t kMostRejectedBytes = 256 * kMiB;

constexpr std::uint64_t kMaxShards = 10'000;

/// The last must be.
std::uint64_t firstSet(std::initializer_list<std::uint64_t> counts) {
  return *std::ranges::find_if(counts, [](auto count) { return count > 0; });
}

/// Older specs have these keys in the tuningConfig itself.
JsonField partitionKey(const JsonField& tuningConfig, std::string_view key) {
  return tuningConfig["partitionsSpec"][key].present() ? tuningConfig["partitionsSpec"][key]
                                                       : tuningConfig[key];
}

PartitionBounds::Kind readPartitionKind(const JsonField& field, PartitionBounds::Kind fallback) {
  using enum PartitionBounds::Kind;
  static const Choices<PartitionBounds::Kind> kKinds{{"dynamic", Dynamic},
                                                     {"hashed", Hashed},
                                                     {"range", Range},
                                                     {"single_dim", Range},
                                                     {"dimension", Range}};
  const bool isHashed = readCountOr(partitionKey(field, "numShards"), 0) > 0 ||
                        !partitionKey(field, "partitionDimensions").items().empty();
  const auto kind = field["partitionsSpec"]["type"].chooseOr(kKinds, isHashed ? Hashed : fallback);
  return kind == Dynamic && field["forceGuaranteedRollup"].flagOr(false) ? Hashed : kind;
}

void readPartitioning(const JsonField& field, Tuning& tuning) {
  const auto count = [&](std::string_view key, std::string_view olderKey) {
    return readCountOr(partitionKey(field, key), readCountOr(partitionKey(field, olderKey), 0));
  };
  const auto most = count("maxRowsPerSegment", "maxPartitionSize");
  const auto target = count("targetRowsPerSegment", "targetPartitionSize");
  auto& partitioning = tuning.partitioning;
  partitioning.kind = readPartitionKind(field, partitioning.kind);
  if (partitioning.kind == PartitionBounds::Kind::Dynamic) {
    tuning.maxRowsPerSegment = firstSet({most, target, tuning.maxRowsPerSegment});
    return;
  }
  const auto dimensions = partitionKey(field, "partitionDimensions");
  const auto single = field["partitionsSpec"]["partitionDimension"];
  partitioning.dimensions = single.present() ? std::vector{single.text()} : dimensions.texts();
  if (partitioning.kind == PartitionBounds::Kind::Range) {
    if (partitioning.dimensions.empty()) {
      field["partitionsSpec"].reject("needs partitionDimensions, or for single_dim partitionDimension");
    }
    // As in Druid, a range may grow to half as much again as its target.
    partitioning.targetRows = firstSet({target, most - (most / 3), tuning.maxRowsPerSegment});
    tuning.maxRowsPerSegment = firstSet({most, partitioning.targetRows + (partitioning.targetRows / 2)});
    return;
  }
  const auto shards = partitionKey(field, "numShards");
  if (readCountOr(shards, 0) > kMaxShards) {
    shards.reject(fmt::format("must be at most {}", kMaxShards));
  }
  partitioning.shards = static_cast<std::uint32_t>(readCountOr(shards, 0));
  if (partitioning.shards > 0 && target > 0) {
    shards.reject("cannot go with targetRowsPerSegment");
  }
  partitioning.targetRows = firstSet({target, most, tuning.maxRowsPerSegment});
  // A hash bucket is one segment, unless memory is short.
  tuning.maxRowsPerSegment = UINT64_MAX;
}

}  // namespace

std::uint64_t readCountOr(const JsonField& field, std::uint64_t fallback) {
  const auto count = field.integerOr(0, -1);
  return count > 0 ? static_cast<std::uint64_t>(count) : fallback;
}

std::uint64_t readByteCount(const JsonField& field) {
  const auto text = lowerCase(trim(field.text()));
  const auto unitAt = std::min(text.size(), text.find_first_not_of("0123456789"));
  const auto unit = std::string_view(text).substr(unitAt);
  const auto power = unit.empty() ? 0 : std::string_view("kmgtp").find(unit[0]) + 1;
  const auto suffix = unit.substr(power > 0 ? 1 : 0);
  const auto bytes =
      parseDouble(text.substr(0, unitAt)).value_or(0) * std::pow(suffix.empty() ? 1000 : 1024, power);
  if (bytes < 1 || !(suffix.empty() || (power > 0 && (suffix == "i" || suffix == "ib")))) {
    field.reject("must be a number of bytes above 0, or one with a unit such as 500MiB");
  }
  return static_cast<std::uint64_t>(std::min(bytes, 1e18));
}

Tuning readTuning(const JsonField& field, const JsonField& context, Tuning defaults) {
  auto tuning = std::move(defaults);
  tuning.maxRowsInMemory =
      readCountOr(field["maxRowsInMemory"], readCountOr(field["rowFlushBoundary"], tuning.maxRowsInMemory));
  tuning.maxBytesInMemory = readCountOr(field["maxBytesInMemory"], tuning.maxBytesInMemory);
  readPartitioning(field, tuning);
  if (field["reportParseExceptions"].flagOr(false)) {
    tuning.maxBadRows = 0;
  } else if (field["maxParseExceptions"].present()) {
    tuning.maxBadRows = static_cast<std::uint64_t>(field["maxParseExceptions"].integer(0));
  }
  if (const auto limit = field["maxRejectedBytes"]; limit.present()) {
    tuning.maxRejectedBytes = static_cast<std::uint64_t>(limit.integer(0, kMostRejectedBytes));
  }
  if (context["maxTimeChunks"].present()) {
    tuning.maxTimeChunks = context["maxTimeChunks"].integer(1);
  }
  return tuning;
}

}  // namespace henge
