// What a spec says of Kafka: where it is, which of its topics to read, and from where.
#pragma once

#include "ingest/format/message_envelope.hpp"
#include "ingest/kafka_access/properties.hpp"
#include "storage/stream_entry.hpp"

namespace re2 {
class RE2;
}

namespace henge {

struct KafkaSource {
  using Pattern = std::shared_ptr<const re2::RE2>;

  /// Empty if there is a pattern.
  std::string topic;
  KafkaProperties properties{};
  bool startsAtEarliest = false;
  /// Offsets that Kafka no longer has are reported and passed over, rather than waited on.
  bool skipsExpired = false;
  Pattern pattern{};
  std::vector<Pattern> excluded{};
  /// What the spec's format needs of each message besides its value.
  EnvelopeRequest envelope{};

  [[nodiscard]] bool reads(const std::string& name) const;
  /// Tells this choice of topics from any other.
  [[nodiscard]] std::string subscription() const;
  /// Such as "partition 3, offset", for the offset of a bad row to follow.
  [[nodiscard]] std::string placeIn(const Partition& partition) const;
  [[nodiscard]] const std::string& servers() const { return properties.at("bootstrap.servers"); }
};

/// For messages.
std::string describePartition(const Partition& partition);

/// From a supervisor's ioConfig.
KafkaSource readKafkaSource(const JsonField& field);

}  // namespace henge
