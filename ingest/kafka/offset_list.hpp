// librdkafka's list of partitions and their offsets.
#pragma once

#include <span>

#include "ingest/kafka/handle.hpp"
#include "ingest/stream/message_batch.hpp"

namespace henge {

inline KafkaOwned<rd_kafka_topic_partition_list_t> offsetListOf(const Offsets& offsets) {
  KafkaOwned<rd_kafka_topic_partition_list_t> list(
      rd_kafka_topic_partition_list_new(static_cast<int>(offsets.size())),
      rd_kafka_topic_partition_list_destroy);
  for (const auto& [partition, offset] : offsets) {
    rd_kafka_topic_partition_list_add(list.get(), partition.topic.c_str(), partition.number)->offset =
        offset.value;
  }
  return list;
}

inline std::span<const rd_kafka_topic_partition_t> entriesOf(const rd_kafka_topic_partition_list_t& list) {
  return {list.elems, static_cast<std::size_t>(list.cnt)};
}

}  // namespace henge
