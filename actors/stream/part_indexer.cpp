#include "actors/stream/part_indexer.hpp"

namespace henge {
namespace {

/// A merge begins if the leader was idle for half of this, or of the merge before.
constexpr Millis kWatchPeriod = 250ms;
constexpr Millis kIndexRetryPause = 30s;

}  // namespace

void PartIndexer::noteLeader(bool isBusy) {
  countBusyTime();
  isLeaderBusy_ = isBusy;
  if (generation_ != replica_.open().number) {
    merging_.reset();
  }
  if (!isAtWork_ && replica_.open().partsToIndex() > 0) {
    watchLeader();
  }
}

void PartIndexer::countBusyTime() {
  const auto now = setting_.peon.now();
  busyTime_ += isLeaderBusy_ ? now - countedUntil_ : 0ms;
  countedUntil_ = now;
}

void PartIndexer::watchLeader() {
  isAtWork_ = true;
  watchedSince_ = countedUntil_ = setting_.peon.now();
  busyTime_ = {};
  setting_.peon.after(kWatchPeriod, [this] { mergeUnlessBusy(); });
}

void PartIndexer::mergeUnlessBusy() {
  countBusyTime();
  const auto& open = replica_.open();
  const auto range = nextToIndex(open.frozen, open.indexed, setting_.ingestion());
  isAtWork_ = range.has_value();
  if (range) {
    2 * busyTime_ > countedUntil_ - watchedSince_ ? watchLeader() : merge(*range);
  }
}

void PartIndexer::merge(PartRange range) {
  watchedSince_ = countedUntil_;
  busyTime_ = {};
  generation_ = replica_.open().number;
  const auto parts = std::span(replica_.open().frozen).subspan(range.first, range.count);
  setting_.peon.offload(
      setting_.services.runtime.drivers(),
      [parts = std::vector(parts.begin(), parts.end()), spec = setting_.spec,
       context = setting_.services.ingestion(merging_.emplace().token())] {
        return indexParts(parts, spec->schema.rollup, context);
      },
      [this, range](Result<Part> merged) {
        merging_.reset();
        if (merged.ok()) {
          hasFailed_ = false;
          replica_.noteIndexed(generation_, range, std::move(merged.value()));
        } else if (merged.error().kind() != ErrorKind::Cancelled) {
          if (!std::exchange(hasFailed_, true)) {
            log::warning("Supervisor [{}]: queries are slower until its live rows can be indexed: {}",
                         setting_.name(), merged.error().what());
          }
          setting_.peon.after(kIndexRetryPause, [this] { watchLeader(); });
          return;
        }
        mergeUnlessBusy();
      });
}

}  // namespace henge
