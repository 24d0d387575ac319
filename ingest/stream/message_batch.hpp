// What a stream's source hands to its peon. A push's batch is stored in its log (see fields.hpp).
#pragma once

#include "storage/stream_entry.hpp"

namespace henge {

/// Stands for an Idempotency-Key header.
using PushKey = Id<struct PushKeyTag, std::uint64_t>;

PushKey pushKeyOf(std::string_view header);

/// Which of that many groups takes the pushes with this key.
inline std::uint32_t groupOf(PushKey key, std::uint32_t groups) {
  return static_cast<std::uint32_t>(key.value % groups);
}

struct PushHead {
  /// Each message is a JSON object, whatever the spec's format.
  bool isJson = false;
  std::optional<PushKey> key{};
};
HENGE_FIELDS(PushHead, isJson, key)

/// Consecutive messages of one Kafka partition, or the events of one push, which takes up one offset. There
/// may be none, where the offsets were those of transaction markers or aborted messages.
struct MessageBatch {
  struct Message {
    /// In a push, the event's number.
    Offset offset;
    std::uint32_t bytes = 0;
    /// Kafka's timestamp.
    Timestamp time{};
  };

  Partition partition{};
  Offset from{};
  Offset to{};
  std::vector<Message> messages{};
  /// The messages end to end, then kInputPadding spare bytes.
  Blob payloads{};
  /// Kafka no longer has these offsets.
  bool isLost = false;
  /// What is late is judged by the first, and what is early by the second. The feed sets them.
  Timestamp earliestArrival{};
  Timestamp latestArrival{};
  std::optional<PushHead> push{};

  [[nodiscard]] std::optional<PushKey> pushKey() const { return push ? push->key : std::nullopt; }
};
HENGE_FIELDS(MessageBatch::Message, offset, bytes, time)
HENGE_FIELDS(MessageBatch, partition, from, to, messages, payloads, isLost, earliestArrival, latestArrival,
             push)

}  // namespace henge
