// Remembers how far a fragment has come, so that a second run of it can take over where the first was lost.
#pragma once

#include "query/engine/execution.hpp"

namespace henge {

enum class Resumption : std::uint8_t {
  Never,       ///< Partial results, which depend on who reads which segments.
  ByCount,     ///< Every run gives the same rows in the same order.
  ByChecksum,  ///< Runs mostly agree, but a sum of doubles, say, may differ, and with it the order.
};

Resumption resumptionOf(const Plan& fragment);

class ReceivedRows {
 public:
  explicit ReceivedRows(Resumption resumption) : resumption_(resumption) {}

  /// The next chunk is the first of another run.
  void rewind() { run_ = {}; }

  /// Leaves only the rows that no run has given before, which may be none. Throws Conflict if this run has
  /// not begun with the very rows that the others gave.
  Chunk keepNew(Chunk chunk);

 private:
  struct Tally {
    std::uint64_t rows = 0;
    /// Does not depend on how the rows are cut into tables, or on dictionaries.
    std::uint64_t checksum = 0;
  };

  void count(const Table& table);

  Resumption resumption_;
  Tally given_;
  Tally run_;
};

}  // namespace henge
