// Where a leader's batches come from. A feed calls back when it has some, and the leader takes them when it
// is ready for more.
#pragma once

#include "actors/stream/replica.hpp"

namespace henge {

class Feed {
 public:
  Feed() = default;
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  virtual ~Feed() = default;

  virtual void start() = 0;
  /// Gives nothing new from here on.
  virtual void close() = 0;

  /// Each batch begins where the last of its partition ended.
  virtual std::vector<MessageBatch> take() = 0;

  /// Of the batches that were taken last.
  virtual void noteQueryable(std::span<const ParsedBatch> /*batches*/) {}
  /// Those batches have failed. If the feed does not take them back, they are tried again.
  virtual bool takeBack(const Error& /*error*/) { return false; }

  /// Whether the replica may still lack rows that an earlier leader showed to queries.
  virtual bool isCatchingUp() = 0;

  virtual void describe(StreamProgress& progress) const = 0;
};

}  // namespace henge
