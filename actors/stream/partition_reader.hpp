// Owns the position in one Kafka partition. It sleeps until the client wakes it, and sends a batch only when
// its peon asks for one.
#pragma once

#include "actors/services.hpp"

namespace henge {

class PartitionReader final : public Actor {
 public:
  using Speaks = PartitionReaderProtocol;

  PartitionReader(const Services& services, std::shared_ptr<KafkaClient> client, Partition partition,
                  const ReadPosition& from)
      : services_(services),
        client_(std::move(client)),
        start_(from),
        last_{std::move(partition), from.next, from.next} {}
  ~PartitionReader() override;

  void on(ReadBatch message, Reply<MessageBatch> reply);

  [[nodiscard]] std::string label() const override {
    return fmt::format("{}/{}", last_.partition.topic, last_.partition.number);
  }
  [[nodiscard]] Status status() const override {
    return {{"topic", last_.partition.topic},
            {"partition", std::to_string(last_.partition.number)},
            {"offset", std::to_string(last_.to.value)}};
  }

 private:
  void sendIfAny();

  const Services& services_;
  std::shared_ptr<KafkaClient> client_;
  ReadPosition start_;
  std::shared_ptr<PartitionQueue> queue_;
  /// Sent again if the peon asks for it again, since the queue cannot go back.
  MessageBatch last_;
  std::optional<Reply<MessageBatch>> credit_;
};

}  // namespace henge
