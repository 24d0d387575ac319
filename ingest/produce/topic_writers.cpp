#include "ingest/produce/topic_writers.hpp"

#include <algorithm>

#include "ingest/produce/producer.hpp"

namespace henge {
namespace {

constexpr std::size_t kMaxUnacknowledgedBytes = 512 * kMiB;
/// librdkafka's record of a message, and Henge's.
constexpr std::size_t kBytesPerMessage = 256;

}  // namespace

TopicWriters::Room::Room(TopicWriters& writers, std::size_t bytes)
    : limitBytes_(writers.unacknowledged_.limitBytes()),
      ofWriters_(writers.unacknowledged_, "Writing to Kafka"),
      ofProcess_(writers.memory_, "Writing to Kafka") {
  resize(bytes);
}

void TopicWriters::Room::resize(std::size_t bytes) {
  if (bytes > limitBytes_) {
    fail(ErrorKind::ResourceLimit,
         "The events would take more than the {} MiB that this node has for writing to Kafka; post fewer at "
         "a time",
         limitBytes_ / kMiB);
  }
  if (!attempt([&] { ofWriters_.resize(bytes); }).ok() || !attempt([&] { ofProcess_.resize(bytes); }).ok()) {
    fail(ErrorKind::Unavailable,
         "This node has no memory for more events until Kafka has taken those that wait; none of these was "
         "written");
  }
}

TopicWriters::TopicWriters(MemoryBudget& memory, const Clock& clock)
    : memory_(memory),
      clock_(clock),
      unacknowledged_(std::min(kMaxUnacknowledgedBytes, memory.limitBytes() / 4)) {}

void TopicWriters::write(const KafkaProperties& properties, const std::string& topic, PostedEvents posted,
                         std::shared_ptr<Room> room, DeliveryCallback whenDone) {
  const auto& events = posted.events;
  const auto large =
      std::ranges::find_if(events, [](std::string_view event) { return event.size() > kMaxEventBytes; });
  if (large != events.end()) {
    fail(ErrorKind::ResourceLimit, "Event {} has {} bytes, and a message may have {}; none was written",
         large - events.begin() + 1, large->size(), kMaxEventBytes);
  }
  room->resize(posted.text.size() + (events.size() * kBytesPerMessage));
  producerFor(properties)
      ->write(topic, std::move(posted),
              [room = std::move(room), whenDone = std::move(whenDone)](const Delivery& delivery) {
                room->resize(0);
                whenDone(delivery);
              });
}

std::shared_ptr<Producer> TopicWriters::producerFor(const KafkaProperties& properties) {
  const std::scoped_lock lock(mutex_);
  auto shared = std::ranges::find_if(producers_, [&](const Shared& known) {
    return known.properties == properties && !known.producer->isSpent();
  });
  if (shared == producers_.end()) {
    shared = producers_.insert(shared, {properties, std::make_shared<Producer>(properties), {}});
  }
  shared->lastUse = clock_.steady();
  return shared->producer;
}

std::size_t TopicWriters::closeIdle() {
  // Declared before the lock, so that they close after it is released.
  std::vector<std::shared_ptr<Producer>> closing;
  const std::scoped_lock lock(mutex_);
  for (auto& [properties, producer, lastUse] : producers_) {
    const bool isInUse = producer.use_count() > 1 || producer->isBusy();
    if (!isInUse && (producer->isSpent() || clock_.steady() - lastUse >= kIdleTime)) {
      closing.push_back(std::move(producer));
    }
  }
  std::erase_if(producers_, [](const Shared& shared) { return !shared.producer; });
  return producers_.size();
}

}  // namespace henge
