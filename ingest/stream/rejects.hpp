// The events that a stream dropped or could not parse. Whole messages are kept, because an event may mean
// nothing without its message's header, schema or envelope. All of it is stored (see fields.hpp).
#pragma once

#include <list>

#include "storage/stream_entry.hpp"

namespace henge {

struct RejectedEvent {
  /// Among the events of its message.
  std::uint32_t index = 0;
  RejectReason reason = RejectReason::Unparseable;
  /// Only if it is unparseable.
  std::string problem{};
  /// Only if it is not.
  Timestamp time{};
  /// Empty if it is its message's only event.
  std::string text{};

  [[nodiscard]] std::uint64_t bytes() const;
};
HENGE_FIELDS(RejectedEvent, index, reason, problem, time, text)

struct RejectedMessage {
  enum class Form : std::uint8_t { Plain, Enveloped, PushedJson };

  /// Without a topic for a push.
  Partition partition{};
  Offset offset{};
  /// Kafka's timestamp.
  Timestamp produced{};
  Timestamp arrived{};
  Form form = Form::Plain;
  std::string payload{};
  /// How many events it was cut into, and the bytes of those that are settled: stored, filtered out or
  /// discarded. By these a replay knows that it cuts the message as before.
  std::uint32_t eventCount = 0;
  std::uint64_t settledBytes = 0;
  /// The others, by index.
  std::vector<RejectedEvent> events{};

  /// What it counts for against the limit, which is about what it takes in memory.
  [[nodiscard]] std::uint64_t bytes() const;
  /// The payload without its envelope.
  [[nodiscard]] std::string_view value() const;
  [[nodiscard]] std::string_view textOf(const RejectedEvent& event) const {
    return eventCount == 1 ? value() : event.text;
  }
};
HENGE_FIELDS(RejectedMessage, partition, offset, produced, arrived, form, payload, eventCount, settledBytes,
             events)

using RejectedMessages = std::list<RejectedMessage>;

RejectCounts countRejects(const RejectedMessages& messages);

/// The latest that fit into a size.
struct Rejects {
  std::uint64_t maxBytes = 0;
  /// Oldest first.
  RejectedMessages messages{};
  std::uint64_t bytes = 0;
  /// Events that there was no room for.
  std::uint64_t letGo = 0;

  /// One that is larger than all the room pushes out no other.
  void add(RejectedMessage message);
  /// Takes on its limit too.
  void add(const Rejects& later);
  void shrinkTo(std::uint64_t room);
};
HENGE_FIELDS(Rejects, maxBytes, messages, bytes, letGo)

/// What a group's leader holds.
struct LiveRejects {
  StreamKey stream;
  Version epoch{};
  /// For the whole supervisor.
  std::uint64_t maxBytes = 0;
  /// Some of them may be published by now.
  std::map<std::uint64_t, Rejects> byGeneration{};
};
HENGE_FIELDS(LiveRejects, stream, epoch, maxBytes, byGeneration)

}  // namespace henge
