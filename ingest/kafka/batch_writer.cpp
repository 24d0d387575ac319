#include "ingest/kafka/batch_writer.hpp"

#include "ingest/format/event_sink.hpp"

namespace henge {
namespace {

std::optional<std::string_view> nullableBytes(const void* bytes, std::size_t size) {
  return bytes == nullptr ? std::nullopt
                          : std::optional(std::string_view(static_cast<const char*>(bytes), size));
}

std::vector<MessageEnvelope::Header> headersOfMessage(const rd_kafka_message_t& message) {
  std::vector<MessageEnvelope::Header> all;
  rd_kafka_headers_t* headers = nullptr;
  if (rd_kafka_message_headers(&message, &headers) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    return all;
  }
  const char* name = nullptr;
  const void* value = nullptr;
  std::size_t size = 0;
  while (rd_kafka_header_get_all(headers, all.size(), &name, &value, &size) == RD_KAFKA_RESP_ERR_NO_ERROR) {
    all.push_back({name, nullableBytes(value, size)});
  }
  return all;
}

MessageEnvelope envelopeOfMessage(const rd_kafka_message_t& message, const BatchOrder& order) {
  MessageEnvelope envelope{order.partition.topic, order.partition.number, message.offset};
  if (const auto time = timeOfMessage(message); time >= Timestamp()) {
    envelope.time = time;
  }
  if (order.envelope.withKey) {
    envelope.key = nullableBytes(message.key, message.key_len);
  }
  if (order.envelope.withHeaders) {
    envelope.headers = headersOfMessage(message);
  }
  return envelope;
}

}  // namespace

void BatchWriter::add(const rd_kafka_message_t& message) {
  const auto begin = payloads_.size();
  if (order_.envelope.isWanted && message.len > 0) {
    payloads_ += envelopeOfMessage(message, order_).bytes();
  }
  payloads_.append(static_cast<const char*>(message.payload), message.len);
  batch_.messages.push_back({.offset = {message.offset},
                             .bytes = static_cast<std::uint32_t>(payloads_.size() - begin),
                             .time = timeOfMessage(message)});
}

MessageBatch BatchWriter::finish(Offset to) && {
  batch_.to = to;
  batch_.payloads = Blob(std::move(payloads_.append(kInputPadding, ' ')));
  return std::move(batch_);
}

}  // namespace henge
