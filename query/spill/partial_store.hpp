// Keeps an aggregation's partial states: in memory while they fit, and past that on disk, in piles that share
// no group and so can be merged one at a time.
#pragma once

#include "query/aggregate/aggregation.hpp"
#include "query/spill/spill_space.hpp"

namespace henge {

/// Merging states copies them into a hash table, and from there into results.
inline constexpr std::size_t kCopiesToMerge = 4;

struct Pile {
  std::vector<Table> inMemory{};
  std::vector<SpilledTable> onDisk{};
  std::size_t rows = 0;
  std::size_t decodedBytes = 0;
  /// How often its groups have been dealt out.
  std::uint32_t depth = 0;
};

class PartialStore final : public Overflow {
 public:
  /// `depth` is that of the pile whose states these are. A pile that is dealt again goes straight to disk.
  PartialStore(const Aggregate& spec, const SpillSpace& space, MemoryBudget& memory,
               std::optional<std::uint32_t> depth = {});

  [[nodiscard]] bool isTooMuch(std::size_t bytes) const override { return space_.isTooMuch(bytes); }
  void add(const Table& states) override;
  [[nodiscard]] bool empty() const override { return !expectsStates_; }

  /// Has an aggregation hand over its states even if it could hold them.
  void expectStates() { expectsStates_ = true; }

  /// Leaves the store empty, and charges nothing for what it returns.
  std::vector<Pile> takePiles();

 private:
  static constexpr std::size_t kPiles = 32;

  void deal(const Table& states);

  const Aggregate& spec_;
  const SpillSpace& space_;
  std::uint32_t depth_;
  SpillWriter writer_;
  std::atomic<bool> expectsStates_ = false;

  std::mutex mutex_;
  Reservation memory_;
  Pile held_;
  /// Empty until the first table goes to disk.
  std::vector<Pile> piles_;
};

}  // namespace henge
