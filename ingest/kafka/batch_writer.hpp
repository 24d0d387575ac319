// Copies librdkafka's messages into a batch.
#pragma once

#include "ingest/format/message_envelope.hpp"
#include "ingest/kafka/handle.hpp"
#include "ingest/stream/message_batch.hpp"

namespace henge {

/// What a reader takes from Kafka.
struct BatchOrder {
  Partition partition;
  EnvelopeRequest envelope;
};

/// Before 1970 if it has none.
inline Timestamp timeOfMessage(const rd_kafka_message_t& message) {
  return fromMillis(rd_kafka_message_timestamp(&message, nullptr));
}

class BatchWriter {
 public:
  BatchWriter(const BatchOrder& order, Offset from) : order_(order), batch_{order.partition, from} {}

  void add(const rd_kafka_message_t& message);
  [[nodiscard]] std::size_t bytes() const {
    return payloads_.size() + (batch_.messages.size() * sizeof(MessageBatch::Message));
  }

  MessageBatch finish(Offset to) &&;

 private:
  const BatchOrder& order_;
  MessageBatch batch_;
  std::string payloads_;
};

}  // namespace henge
