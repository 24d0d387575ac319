// A topic in memory, for simulations. Offsets go up in twos, as they leave gaps after transactions.
#pragma once

#include <deque>

#include "ingest/format/json/json_events.hpp"
#include "ingest/kafka/client.hpp"

namespace henge::test {

class MemoryKafka final : public KafkaClient {
 public:
  void addPartition() { logs_.emplace_back(); }
  [[nodiscard]] std::size_t partitionCount() const { return logs_.size(); }
  [[nodiscard]] std::size_t messageCount(std::size_t partition) const {
    return logs_[partition].messages.size();
  }

  void produce(std::size_t partition, std::string message) {
    logs_[partition].messages.push_back(std::move(message));
    for (const auto& wake : logs_[partition].wakers) {
      wake();
    }
  }

  /// A new peon reads nothing before it has a survey.
  void holdSurveys() { heldSurveys_.emplace(); }
  void releaseSurveys() {
    auto held = std::exchange(heldSurveys_, std::nullopt).value();
    for (auto& then : held) {
      survey(0ms, std::move(then));
    }
  }

  void survey(Millis /*patience*/, std::function<void(Result<TopicSurvey>)> then) override {
    if (heldSurveys_) {
      heldSurveys_->push_back(std::move(then));
      return;
    }
    TopicSurvey all;
    for (std::int32_t number = 0; const auto& log : logs_) {
      all.partitions[{"events", number++}] = {{0}, {2 * std::ssize(log.messages)}};
    }
    then(std::move(all));
  }

  std::unique_ptr<PartitionQueue> read(const Partition& partition, const ReadPosition& from,
                                       std::function<void()> wake) override {
    logs_[partition.number].wakers.push_back(std::move(wake));
    return std::make_unique<Queue>(logs_[partition.number], partition, from.next);
  }

  void mirror(const std::string& /*defaultGroup*/, Offsets /*offsets*/,
              std::function<void(Result<Done>)> then) override {
    then(Done());
  }

 private:
  struct Log {
    std::vector<std::string> messages;
    std::vector<std::function<void()>> wakers;
  };

  class Queue final : public PartitionQueue {
   public:
    Queue(const Log& log, Partition partition, Offset from)
        : log_(log), partition_(std::move(partition)), next_(from) {}

    MessageBatch take(std::size_t /*maxBytes*/) override {
      MessageBatch batch{partition_, next_};
      std::string payloads;
      for (auto index = (next_.value + 1) / 2; index < std::ssize(log_.messages); ++index) {
        payloads += log_.messages[index];
        batch.messages.push_back({{2 * index}, static_cast<std::uint32_t>(log_.messages[index].size())});
        next_ = {2 * (index + 1)};
      }
      batch.to = next_;
      batch.payloads = Blob(payloads.append(kInputPadding, ' '));
      return batch;
    }

   private:
    const Log& log_;
    Partition partition_;
    Offset next_;
  };

  std::deque<Log> logs_;
  std::optional<std::vector<std::function<void(Result<TopicSurvey>)>>> heldSurveys_;
};

}  // namespace henge::test
