// Runs a plan a chunk at a time, on a data node or on the broker. One thread at a time may use it.
#pragma once

#include <deque>

#include "query/engine/operator.hpp"

namespace henge {

/// Part of a plan's output, of about kChunkBytes at most.
struct Chunk {
  std::vector<Rows> rows{};
  /// See QueryState.
  std::optional<Interval> extent{};
  bool last = false;
};
HENGE_FIELDS(Chunk, rows, extent, last)

inline constexpr std::size_t kChunkBytes = kMiB;

class Execution {
 public:
  /// The plan has at most one Scan, which reads `sources`. `senders` has, for each node that feeds an
  /// Exchange, the number of that. Does no work yet.
  Execution(Plan plan, QueryState state, std::vector<SourceTable> sources,
            const std::vector<std::uint32_t>& senders = {});
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  ~Execution() = default;

  /// Whether all that this sender has sent is used up, and more is to come.
  [[nodiscard]] bool wantsFrom(std::size_t sender) const;
  void receive(std::size_t sender, Chunk chunk);

  /// Has no rows, and is not the last, only while a sender's chunk is wanted.
  Chunk nextChunk();

 private:
  struct Inbox {
    std::uint32_t exchange = 0;
    std::deque<Rows> rows{};
    std::optional<Interval> extent{};
    bool closed = false;
  };
  class InboxReader;

  OperatorPtr build(const Plan& plan, QueryState& state);
  Branch buildBranch(const Plan& plan);
  OperatorPtr buildExchange(const Exchange& exchange, QueryState& state);
  /// Null unless the step can read its input's stored rows in place.
  OperatorPtr buildInPlace(const Plan& plan, QueryState& state);

  Plan plan_;
  std::vector<SourceTable> sources_;
  /// The first is the root's.
  std::deque<QueryState> states_;
  std::vector<Inbox> inboxes_;
  OperatorPtr root_;
};

}  // namespace henge
