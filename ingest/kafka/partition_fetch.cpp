#include "ingest/kafka/partition_fetch.hpp"

#include "ingest/kafka/source.hpp"

namespace henge {

PartitionFetch::PartitionFetch(std::shared_ptr<const KafkaHandle> client, const Partition& partition,
                               Offset from, std::function<void()> wake)
    : client_(std::move(client)),
      number_(partition.number),
      wake_(std::move(wake)),
      topic_(rd_kafka_topic_new(client_->get(), partition.topic.c_str(), nullptr), rd_kafka_topic_destroy),
      queue_(rd_kafka_queue_new(client_->get()), rd_kafka_queue_destroy) {
  rd_kafka_queue_cb_event_enable(
      queue_.get(), [](rd_kafka_t*, void* self) { static_cast<PartitionFetch*>(self)->wake_(); }, this);
  if (!topic_ || rd_kafka_consume_start_queue(topic_.get(), number_, from.value, queue_.get()) != 0) {
    fail(ErrorKind::Unavailable, "Cannot read {}: {}", describePartition(partition),
         rd_kafka_err2str(rd_kafka_last_error()));
  }
  // A client that knows the topic would learn of a new partition only minutes later. It takes note of the
  // answer, which is not waited for.
  const rd_kafka_metadata_t* metadata = nullptr;
  if (rd_kafka_metadata(client_->get(), 0, topic_.get(), &metadata, 0) == RD_KAFKA_RESP_ERR_NO_ERROR) {
    rd_kafka_metadata_destroy(metadata);
  }
}

PartitionFetch::~PartitionFetch() {
  rd_kafka_queue_cb_event_enable(queue_.get(), nullptr, nullptr);
  // Waits for one of the client's threads, but for no broker.
  rd_kafka_consume_stop(topic_.get(), number_);
}

KafkaOwned<rd_kafka_message_t> PartitionFetch::next() {
  KafkaOwned<rd_kafka_message_t> message(rd_kafka_consume_queue(queue_.get(), 0), rd_kafka_message_destroy);
  if (!message) {
    client_->poll();
  }
  return message;
}

void PartitionFetch::restartAt(Offset offset) {
  rd_kafka_seek(topic_.get(), number_, offset.value, 0);
}

}  // namespace henge
