// Copies a leader's offsets to a consumer group, so that Kafka's own tools show its lag. They are never read
// back, so a failure is only logged.
#pragma once

#include "actors/stream/peon_setting.hpp"

namespace henge {

class OffsetMirror {
 public:
  explicit OffsetMirror(const PeonSetting& setting) : setting_(setting) {}

  /// Does nothing if the group has these offsets, or soon after a failure.
  void update(KafkaClient& client, Offsets offsets);

 private:
  void finish(const Result<Done>& committed);

  const PeonSetting& setting_;
  Offsets sent_;
  SteadyTime lastSent_;
  /// Zero unless the last commit failed.
  Millis retryPause_{};
};

}  // namespace henge
