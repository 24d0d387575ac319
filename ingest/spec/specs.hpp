// Druid's batch task and Kafka supervisor specs. The readers throw InvalidInput, naming the field.
#pragma once

#include <variant>

#include "base/file_system.hpp"
#include "ingest/spec/data_schema.hpp"
#include "storage/stream_policy.hpp"

namespace henge {

struct Tuning {
  std::uint64_t maxRowsInMemory = 0;
  std::uint64_t maxBytesInMemory = UINT64_MAX;
  std::uint64_t maxRowsPerSegment = 0;
  std::uint64_t maxBadRows = UINT64_MAX;
};

struct LocalInput {
  /// Searched with its subfolders for names that match `pattern`.
  std::optional<Path> folder{};
  std::string pattern{};
  std::vector<Path> files{};
};

struct InlineInput {
  std::string data;
};

using InputSource = std::variant<LocalInput, InlineInput>;

struct BatchSpec {
  std::optional<TaskId> id;
  std::string type;
  DataSchema schema;
  InputSource input;
  Tuning tuning{};
  bool appends = false;
  /// Whether all of the schema's intervals are replaced, not only the buckets that get rows.
  bool dropsExisting = false;
};

BatchSpec readBatchSpec(std::string_view json);

struct KafkaSource {
  std::string topic;
  /// By librdkafka's names.
  std::map<std::string, std::string> properties{};
  bool startsAtEarliest = false;
  /// Whether each line of a message stands alone, so that a bad one spoils no other.
  bool messagesAreLines = false;
};

struct StreamSpec {
  SupervisorId id;
  DataSchema schema;
  KafkaSource source;
  Tuning tuning{};
  StreamLimits limits{};
};

StreamSpec readStreamSpec(std::string_view json);

}  // namespace henge
