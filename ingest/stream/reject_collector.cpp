#include "ingest/stream/reject_collector.hpp"

#include "base/text.hpp"

namespace henge {

RejectedEvent describeReject(const ParsedEvent& event, std::uint32_t index, RejectReason reason) {
  const bool isUnparseable = reason == RejectReason::Unparseable;
  return {index, reason, isUnparseable ? excerpt(event.problem, kKiB) : "",
          isUnparseable ? Timestamp() : event.time, std::string(event.input)};
}

void RejectCollector::note(const ParsedEvent& event, std::optional<RejectReason> reason) {
  if (event.place.number != current_.offset.value) {
    if (!events_.empty()) {
      keepCurrent();
    }
    current_ = {{event.place.number}};
  }
  const auto index = current_.eventCount++;
  if (!reason) {
    current_.settledBytes += event.input.size();
  } else if (current_.rejectedBytes > rejects_.maxBytes) {
    // The message is too large to keep already.
    ++rejects_.letGo;
  } else {
    current_.rejectedBytes += events_.emplace_back(describeReject(event, index, *reason)).bytes();
  }
}

void RejectCollector::keepCurrent() {
  while (batch_.messages.at(at_).offset != current_.offset) {
    begin_ += batch_.messages[at_++].bytes;
  }
  if (current_.eventCount == 1) {
    std::string().swap(events_[0].text);
  }
  rejects_.add(RejectedMessage{
      .partition = batch_.partition,
      .offset = current_.offset,
      .produced = batch_.messages[at_].time,
      .arrived = batch_.latestArrival,
      .form = form_,
      .payload = std::string(batch_.payloads.bytes().substr(begin_, batch_.messages[at_].bytes)),
      .eventCount = current_.eventCount,
      .settledBytes = current_.settledBytes,
      .events = std::exchange(events_, {})});
}

Rejects RejectCollector::finish() {
  if (!events_.empty()) {
    keepCurrent();
  }
  return std::move(rejects_);
}

}  // namespace henge
