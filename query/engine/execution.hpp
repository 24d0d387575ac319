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
  /// `senders` is how many nodes feed the plan's Exchange, if it has one. Does no work yet.
  Execution(Plan plan, QueryState state, std::size_t senders = 0);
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
    std::deque<Rows> rows;
    bool closed = false;
  };

  OperatorPtr build(const Plan& plan);

  Plan plan_;
  QueryState state_;
  std::vector<Inbox> inboxes_;
  OperatorPtr root_;
};

}  // namespace henge
