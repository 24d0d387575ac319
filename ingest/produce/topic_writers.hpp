// Writes posted events into Kafka topics, through one producer for each set of connection properties.
// Thread-safe.
#pragma once

#include <functional>

#include "base/clock.hpp"
#include "base/memory_budget.hpp"
#include "ingest/kafka_access/properties.hpp"
#include "ingest/post/posted_events.hpp"
#include "ingest/produce/delivery.hpp"

namespace henge {

class Producer;

using DeliveryCallback = std::function<void(const Delivery&)>;

class TopicWriters {
 public:
  /// Just under what a broker takes by default.
  static constexpr std::size_t kMaxEventBytes = 1'000'000;
  static constexpr Millis kDeliveryTime = 10s;
  static constexpr Millis kIdleTime = 60s;

  /// A post's share of the memory for those that Kafka has yet to acknowledge.
  class Room {
   public:
    /// Throws as resize() does.
    Room(TopicWriters& writers, std::size_t bytes);

    /// Throws Unavailable if others have the memory, and ResourceLimit if there never is so much.
    void resize(std::size_t bytes);

   private:
    std::size_t limitBytes_;
    Reservation ofWriters_;
    Reservation ofProcess_;
  };

  TopicWriters(MemoryBudget& memory, const Clock& clock);

  /// Waits for no broker, but may read files. Either it throws and writes nothing, or it calls `whenDone`
  /// once, on another thread.
  void write(const KafkaProperties& properties, const std::string& topic, PostedEvents posted,
             std::shared_ptr<Room> room, DeliveryCallback whenDone);

  /// May block. Gives how many producers are left.
  std::size_t closeIdle();

 private:
  struct Shared {
    KafkaProperties properties;
    std::shared_ptr<Producer> producer;
    SteadyTime lastUse;
  };

  std::shared_ptr<Producer> producerFor(const KafkaProperties& properties);

  MemoryBudget& memory_;
  const Clock& clock_;
  MemoryBudget unacknowledged_;
  std::mutex mutex_;
  std::vector<Shared> producers_;
};

}  // namespace henge
