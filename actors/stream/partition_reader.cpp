#include "actors/stream/partition_reader.hpp"

namespace henge {
namespace {

constexpr std::size_t kBatchBytes = kMiB;

}  // namespace

PartitionReader::~PartitionReader() {
  // Closing waits for the client's threads.
  services_.runtime.io().submit([client = std::move(client_), queue = std::move(queue_)] {});
}

void PartitionReader::on(ReadBatch message, Reply<MessageBatch> reply) {
  if (message.from != last_.to) {
    if (message.from != last_.from) {
      fail(ErrorKind::Conflict, "The reader of partition {} is at offset {}, not {}", last_.partition.number,
           last_.to.value, message.from.value);
    }
    reply(last_);
    return;
  }
  if (!queue_) {
    queue_ = client_->read(last_.partition, start_, [reader = self().address] {
      post(reader, [](Actor& actor) { static_cast<PartitionReader&>(actor).sendIfAny(); });
    });
  }
  credit_ = std::move(reply);
  sendIfAny();
}

void PartitionReader::sendIfAny() {
  if (!credit_) {
    return;
  }
  auto batch = attempt([&] { return queue_->take(kBatchBytes); });
  if (batch.ok()) {
    if (batch.value().from == batch.value().to) {
      return;
    }
    last_ = batch.value();
  }
  (*credit_)(std::move(batch));
  credit_.reset();
}

}  // namespace henge
