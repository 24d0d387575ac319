#include "ingest/kafka/partition_state.hpp"

namespace henge {

void PartitionState::advance(const MessageBatch& batch) {
  position_.next = batch.to;
  if (batch.isLost) {
    position_.landmark.reset();
  } else if (!batch.messages.empty()) {
    position_.landmark = batch.messages.back();
  }
}

void PartitionState::noteFailure(const Error& error) {
  problem_ = error.what();
  wasOutside_ = error.kind() == ErrorKind::NotFound;
  if (error.kind() == ErrorKind::Corrupt) {
    noteReplaced("follows other messages than were read");
  }
}

PartitionState::Verdict PartitionState::judge(const Watermarks& marks, bool skipsExpired) {
  if (isReplaced_) {
    return Verdict::Wait;
  }
  const bool wasOutside = std::exchange(wasOutside_, false);
  if (position_.next < marks.earliest) {
    if (skipsExpired) {
      problem_.reset();
      return Verdict::SkipToEarliest;
    }
    problem_ = fmt::format(
        "Offsets {} to {} of {} were deleted by Kafka before they were read. To go on without them, use "
        "resetOffsets with offset {}, or set resetOffsetAutomatically",
        position_.next.value, marks.earliest.value - 1, describePartition(partition_), marks.earliest.value);
    return Verdict::Wait;
  }
  if (position_.landmark && position_.landmark->offset < marks.earliest) {
    position_.landmark.reset();
  } else if (wasOutside) {
    // A partition's start never moves back, so the offset was past its end, whatever that is by now.
    noteReplaced("was past the partition's end");
    return Verdict::Wait;
  }
  return Verdict::Read;
}

void PartitionState::noteReplaced(std::string_view sign) {
  isReplaced_ = true;
  problem_ = fmt::format(
      "Offset {} of {} {}. The topic may have been deleted and created again, or have lost messages. Say "
      "where to go on with resetOffsets or reset",
      position_.next.value, describePartition(partition_), sign);
}

}  // namespace henge
