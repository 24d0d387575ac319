// A leader's side of HTTP push: first what its log holds that is not published, then the pushes that wait for
// an answer. All that wait are taken together, so that they share one sync.
#pragma once

#include <list>

#include "actors/stream/feed.hpp"

namespace henge {

class PushFeed final : public Feed {
 public:
  /// What the peon's disk and memory have of the pushes that are acknowledged and not published.
  enum class Inheritance : std::uint8_t { None, InLog, InMemory };

  struct Hooks {
    std::function<void()> changed;
    /// The log has a gap where such pushes should be.
    std::function<void(const Path&)> damaged;
  };

  PushFeed(const PeonSetting& setting, const Replica& replica, Inheritance inheritance, Hooks hooks)
      : setting_(setting), replica_(replica), inheritance_(inheritance), hooks_(std::move(hooks)) {}

  void start() override;
  void close() override;
  std::vector<MessageBatch> take() override;
  void noteQueryable(std::span<const ParsedBatch> batches) override;
  bool takeBack(const Error& error) override;
  bool isCatchingUp() override { return !logEnd_ || next() < *logEnd_; }
  void describe(StreamProgress& progress) const override;

  /// Pushes wait until this, since they must be queryable when they are acknowledged.
  void noteBrokersKnowLeader() { isKnown_ = true; }

  void offer(MessageBatch events, const Reply<PushOutcome>& reply);
  /// Answers the pushes that wait, none of which is stored. `withTaken` says that the taken ones are not
  /// either.
  void refuseAll(const Error& error, bool withTaken);
  [[nodiscard]] bool hasWaiting() const { return !waiting_.empty(); }

 private:
  struct Waiting {
    MessageBatch events;
    Reply<PushOutcome> reply;
    SteadyTime expires;
    /// It has failed together with others, so it is tried alone.
    bool isSuspect = false;
  };

  [[nodiscard]] Offset next() const { return replica_.open().to.at(partition_); }
  [[nodiscard]] bool isReplayingLog() const;
  [[nodiscard]] PushOutcome busyOutcome() const;
  void recover(std::vector<Attachment> attachments);
  void retry(const Error& error, std::function<void()> action);
  void readLog();
  std::vector<MessageBatch> takeReplayed();
  std::vector<MessageBatch> takeWaiting();
  /// False if the push has no key, or a new one.
  [[nodiscard]] bool answerRepeat(const Waiting& push) const;
  [[nodiscard]] bool hasRoomFor(const MessageBatch& events) const;
  Waiting popWaiting();
  void expireWaiting();

  const PeonSetting& setting_;
  const Replica& replica_;
  const Inheritance inheritance_;
  const Hooks hooks_;
  const Partition partition_ = logPartitionOf(setting_.order.stream);

  Receipts receipts_;
  /// Where replaying ends. Null until the log has been opened.
  std::optional<Offset> logEnd_;
  std::deque<MessageBatch> replayed_;
  bool isReadingLog_ = false;
  std::optional<std::string> problem_;

  bool isKnown_ = false;
  bool isClosed_ = false;
  std::list<Waiting> waiting_;
  std::size_t waitingBytes_ = 0;
  bool watchesExpiry_ = false;
  std::list<Waiting> taken_;
};

}  // namespace henge
