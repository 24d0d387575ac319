// Gathers a batch's rejects while it is parsed. A good event costs two additions. Not thread-safe.
#pragma once

#include "ingest/parse/event_fields.hpp"
#include "ingest/stream/message_batch.hpp"
#include "ingest/stream/rejects.hpp"

namespace henge {

RejectedEvent describeReject(const ParsedEvent& event, std::uint32_t index, RejectReason reason);

class RejectCollector {
 public:
  /// The batch must outlive it.
  RejectCollector(const MessageBatch& batch, RejectedMessage::Form form, std::uint64_t maxBytes)
      : batch_(batch), form_(form), rejects_{maxBytes} {}

  /// Every event in order, each with its message's offset as its place.
  void note(const ParsedEvent& event, std::optional<RejectReason> reason);
  Rejects finish();

 private:
  /// What is known so far of the message whose events are coming.
  struct Current {
    Offset offset{};
    std::uint32_t eventCount = 0;
    std::uint64_t settledBytes = 0;
    std::uint64_t rejectedBytes = 0;
  };

  void keepCurrent();

  const MessageBatch& batch_;
  const RejectedMessage::Form form_;
  Rejects rejects_;
  Current current_;
  std::vector<RejectedEvent> events_;
  /// The last message that was kept, and where its payload begins.
  std::size_t at_ = 0;
  std::size_t begin_ = 0;
};

}  // namespace henge
