// How far a leader has come in one partition, and whether it may go on from there.
#pragma once

#include "ingest/kafka/client.hpp"

namespace henge {

class PartitionState {
 public:
  enum class Verdict : std::uint8_t {
    Read,
    SkipToEarliest,
    Wait,  ///< problem() says why.
  };

  PartitionState(Partition partition, Offset next) : partition_(std::move(partition)), position_{next} {}

  [[nodiscard]] const ReadPosition& position() const { return position_; }
  [[nodiscard]] const std::optional<std::string>& problem() const { return problem_; }

  void advance(const MessageBatch& batch);
  void noteReadable() { problem_.reset(); }
  /// Of a PartitionQueue that was opened at position(), or has come there.
  void noteFailure(const Error& error);

  /// While it is not being read. The marks must have been asked for after the last failure.
  Verdict judge(const Watermarks& marks, bool skipsExpired);

 private:
  void noteReplaced(std::string_view sign);

  Partition partition_;
  ReadPosition position_;
  std::optional<std::string> problem_;
  bool wasOutside_ = false;
  /// For good, since new messages would in time fill the offsets, and be skipped unnoticed.
  bool isReplaced_ = false;
};

}  // namespace henge
