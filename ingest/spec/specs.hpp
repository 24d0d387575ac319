// Druid's batch task and Kafka supervisor specs. The readers throw InvalidInput, naming the field.
#pragma once

#include "ingest/format/input_format.hpp"
#include "ingest/spec/data_schema.hpp"
#include "ingest/spec/tuning.hpp"
#include "storage/stream_policy.hpp"

namespace henge {

struct BatchSpec {
  DataSchema schema;
  InputSource input;
  InputFormatPtr format;
  Tuning tuning{};
  bool appends = false;
  /// Whether all of the schema's intervals are replaced, not only the buckets that get rows.
  bool dropsExisting = false;
};

BatchSpec readBatchSpec(const JsonField& root);

struct KafkaSource {
  std::string topic;
  /// By librdkafka's names.
  std::map<std::string, std::string> properties{};
  bool startsAtEarliest = false;
};

struct StreamSpec {
  SupervisorId id;
  DataSchema schema;
  KafkaSource source;
  InputFormatPtr format;
  Tuning tuning{};
  StreamLimits limits{};
};

StreamSpec readStreamSpec(std::string_view json);

}  // namespace henge
