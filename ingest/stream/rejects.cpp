#include "ingest/stream/rejects.hpp"

#include "ingest/format/message_envelope.hpp"

namespace henge {
namespace {

// Not sizeof, so that all nodes count alike.
constexpr std::uint64_t kBytesPerRejectedEvent = 100;
constexpr std::uint64_t kBytesPerRejectedMessage = 200;

}  // namespace

std::uint64_t RejectedEvent::bytes() const {
  return kBytesPerRejectedEvent + problem.size() + text.size();
}

std::uint64_t RejectedMessage::bytes() const {
  auto total = kBytesPerRejectedMessage + partition.topic.size() + payload.size();
  for (const auto& event : events) {
    total += event.bytes();
  }
  return total;
}

std::string_view RejectedMessage::value() const {
  return form == Form::Enveloped ? MessageEnvelope().open(payload) : payload;
}

RejectCounts countRejects(const RejectedMessages& messages) {
  RejectCounts counts;
  for (const auto& message : messages) {
    for (const auto& event : message.events) {
      ++counts[event.reason];
    }
  }
  return counts;
}

void Rejects::add(RejectedMessage message) {
  const auto size = message.bytes();
  if (size > maxBytes) {
    letGo += message.events.size();
    return;
  }
  shrinkTo(maxBytes - size);
  bytes += size;
  messages.push_back(std::move(message));
}

void Rejects::add(const Rejects& later) {
  maxBytes = later.maxBytes;
  letGo += later.letGo;
  for (const auto& message : later.messages) {
    add(message);
  }
}

void Rejects::shrinkTo(std::uint64_t room) {
  for (; bytes > room; messages.pop_front()) {
    bytes -= messages.front().bytes();
    letGo += messages.front().events.size();
  }
}

}  // namespace henge
