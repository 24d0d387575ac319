#include "ingest/kafka/partition_queue.hpp"

#include "ingest/kafka/partition_fetch.hpp"

namespace henge {
namespace {

/// A partition is busy if it gets a quiet queue's worth within this time.
constexpr Millis kTrafficWindow = 5s;
/// Changing the pace may take a new connection, so it is kept this long after it was last needed.
constexpr Millis kBusyPeriod = 20s;

struct Traffic {
  std::size_t bytes = 0;
  std::size_t messages = 0;

  void add(const rd_kafka_message_t& message) {
    bytes += message.len;
    ++messages;
  }

  [[nodiscard]] bool fills(const FetchPace& pace) const {
    return bytes >= pace.queueBytes || messages >= pace.queueMessages;
  }
};

class RdKafkaQueue final : public PartitionQueue {
 public:
  RdKafkaQueue(std::shared_ptr<Fetchers> fetchers, BatchOrder order, const ReadPosition& from,
               std::function<void()> wake)
      : fetchers_(std::move(fetchers)), order_(std::move(order)), position_(from), wake_(std::move(wake)) {
    changePace(kQuietPace);
  }

  MessageBatch take(std::size_t maxBytes) override {
    const auto from = position_.next;
    BatchWriter batch(order_, from);
    bool isEmpty = false;
    backlog_.messages = std::max(backlog_.messages, fetch_->queued());
    while (!failure_ && !isEmpty && batch.bytes() < maxBytes) {
      const auto message = fetch_->next();
      isEmpty = !message;
      if (message && pass(*message)) {
        batch.add(*message);
      }
    }
    if (!failure_) {
      // What was taken must reach the caller, so a failure here is thrown by the next call.
      if (const auto kept = attempt([&] { keepFetching(isEmpty); }); !kept.ok()) {
        failure_ = kept.error();
      }
    }
    if (failure_ && position_.next == from) {
      throw Error(*failure_);
    }
    return std::move(batch).finish(position_.next);
  }

 private:
  /// Moves on past it, and says whether it belongs in a batch.
  bool pass(const rd_kafka_message_t& message) {
    auto& next = position_.next;
    if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      next.value = std::max(next.value, message.offset);
      return false;
    }
    if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      // librdkafka goes on after messages that it cannot decode, which would lose them.
      if (message.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET) {
        noteFailure(ErrorKind::NotFound, "Kafka does not have it");
      } else {
        noteFailure(ErrorKind::Unavailable, rd_kafka_message_errstr(&message));
      }
      return false;
    }
    backlog_.add(message);
    recent_.add(message);
    // Compaction may have removed it.
    const auto landmark = std::exchange(position_.landmark, std::nullopt);
    if (landmark && landmark->offset.value == message.offset && landmark->time != timeOfMessage(message)) {
      noteFailure(ErrorKind::Corrupt, "The messages before it have changed");
    }
    if (message.offset < next.value) {
      return false;
    }
    next = {message.offset + 1};
    return message.payload != nullptr;
  }

  void keepFetching(bool isEmpty) {
    const auto now = std::chrono::steady_clock::now();
    if (recent_.fills(kQuietPace)) {
      busyUntil_ = now + kBusyPeriod;
    }
    if (recent_.fills(kQuietPace) || now - recentSince_ > kTrafficWindow) {
      recent_ = {};
      recentSince_ = now;
    }
    changePace(now < busyUntil_ ? kBusyPace : kQuietPace);
    // When a full queue has room again, librdkafka 2.0 takes up to a second to notice.
    if (isEmpty && std::exchange(backlog_, {}).fills(*pace_)) {
      fetch_->restartAt(fetchStart());
    }
  }

  void changePace(const FetchPace& pace) {
    if (auto client = pace_ == &pace ? nullptr : fetchers_->lease(order_.partition, pace)) {
      fetch_ = std::make_unique<PartitionFetch>(std::move(client), order_.partition, fetchStart(), wake_);
      pace_ = &pace;
      backlog_ = {};
    }
  }

  [[nodiscard]] Offset fetchStart() const {
    return position_.landmark ? position_.landmark->offset : position_.next;
  }

  void noteFailure(ErrorKind kind, std::string_view cause) {
    failure_ = Error(kind, fmt::format("Cannot read offset {} of {}: {}", position_.next.value,
                                       describePartition(order_.partition), cause));
  }

  std::shared_ptr<Fetchers> fetchers_;
  BatchOrder order_;
  ReadPosition position_;
  std::function<void()> wake_;
  const FetchPace* pace_ = nullptr;
  std::unique_ptr<PartitionFetch> fetch_;
  /// The most that the queue can have held since it was last empty.
  Traffic backlog_;
  Traffic recent_;
  std::chrono::steady_clock::time_point recentSince_;
  std::chrono::steady_clock::time_point busyUntil_;
  std::optional<Error> failure_;
};

}  // namespace

std::unique_ptr<PartitionQueue> openPartitionQueue(std::shared_ptr<Fetchers> fetchers, BatchOrder order,
                                                   const ReadPosition& from, std::function<void()> wake) {
  return std::make_unique<RdKafkaQueue>(std::move(fetchers), std::move(order), from, std::move(wake));
}

}  // namespace henge
