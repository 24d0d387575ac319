#include "actors/stream/offset_mirror.hpp"

#include "actors/stream/topic_watch.hpp"

namespace henge {
namespace {

/// Kafka forgets offsets that are not committed again, and someone may have changed them.
constexpr Millis kMirrorRefreshPeriod = 5min;
constexpr Millis kLongestMirrorPause = 1min;

}  // namespace

void OffsetMirror::update(KafkaClient& client, Offsets offsets) {
  const auto now = setting_.peon.now();
  const auto pause = retryPause_ == 0ms && offsets == sent_ ? kMirrorRefreshPeriod : retryPause_;
  if (offsets.empty() || now - lastSent_ < pause) {
    return;
  }
  sent_ = offsets;
  lastSent_ = now;
  client.mirror(
      "henge-" + setting_.name(), std::move(offsets),
      onThreadOf<Done>(setting_.peon, [this](const Result<Done>& committed) { finish(committed); }));
}

void OffsetMirror::finish(const Result<Done>& committed) {
  if (!committed.ok() && retryPause_ == 0ms) {
    log::warning("Supervisor [{}]: {}", setting_.name(), committed.error().what());
  }
  retryPause_ = committed.ok() ? 0ms : std::clamp<Millis>(2 * retryPause_, 1s, kLongestMirrorPause);
}

}  // namespace henge
