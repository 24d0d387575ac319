// The groups that one thread has seen: their keys, and each aggregator's states. Not thread-safe, except that
// several threads may read it, or merge into different places of an array of fixed-size states.
#pragma once

#include "query/aggregate/backlog.hpp"
#include "query/aggregate/key_layout.hpp"
#include "query/aggregate/presence.hpp"

namespace henge {

/// What all the tables of one aggregation have in common.
struct GroupShape {
  struct Aggregated {
    AggregatorPtr function;
    bool groupsMayStayEmpty;
  };

  KeyLayout keys;
  std::vector<Aggregated> aggregators{};
  /// Whether a key is its group's number. Otherwise keys are hashed, and groups numbered as they come.
  bool isArray = false;
  /// For an array: an aggregator that counts every row, which spares marking the groups that exist.
  std::optional<std::size_t> rowCounter{};

  [[nodiscard]] std::size_t bytesPerGroup() const;
  [[nodiscard]] bool isFixedSize() const;
};

class GroupTable {
 public:
  /// About as many as a hash table can hold within the processor's second-level cache.
  static constexpr std::size_t kGroupsInCache = 32 * kKiB;

  GroupTable(const GroupShape& shape, MemoryBudget& memory);

  /// The group of each key, made if it is new.
  Buffer<std::uint32_t> findOrAdd(std::vector<KeyCodes> parts, std::size_t count);
  // These two are for a hash table.
  Buffer<std::uint32_t> findOrAddHashed(std::span<const std::uint64_t> keys);
  void makeRoom(std::size_t groups);

  Accumulator& accumulator(std::size_t aggregator) { return *accumulators_[aggregator]; }
  /// As the accumulator's add(), but the rows may wait for settle().
  void addSoon(std::size_t aggregator, const AggregatorBatch& batch, GroupNumbers groups);
  void settle();

  /// Call after adding to accumulators, whose states may have grown.
  void chargeStates();
  /// What starting afresh would free.
  [[nodiscard]] std::size_t grownBytes() const;

  /// No group's number reaches this.
  [[nodiscard]] std::uint32_t numberLimit() const { return numberLimit_; }
  [[nodiscard]] Buffer<std::uint32_t> groupsIn(Range numbers) const;
  /// For each group, which of `partitions` its key falls in.
  [[nodiscard]] Buffer<std::uint32_t> partitionsOf(GroupNumbers groups, std::size_t partitions) const;
  /// Those of `groups` whose keys fall in that one of `partitions`.
  [[nodiscard]] Buffer<std::uint32_t> inPartition(GroupNumbers groups, std::size_t partition,
                                                  std::size_t partitions) const;

  [[nodiscard]] Buffer<std::uint64_t> keysOf(GroupNumbers groups) const;

  void merge(const GroupTable& other, GroupNumbers otherGroups);

 private:
  struct Slot {
    std::uint32_t hash;
    std::uint32_t groupPlusOne;
  };

  /// `kWidth` is the words of a key, or 0 for any number of them.
  template <std::size_t kWidth>
  void probe(std::span<const std::uint64_t> keys, std::span<std::uint32_t> groups);
  void markPresent(GroupNumbers groups);
  void resizeAccumulators(std::size_t groups);

  const GroupShape* shape_;
  Reservation memory_;
  Reservation stateMemory_;
  std::size_t stateBytes_ = 0;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
  std::vector<Backlog> backlogs_;
  std::uint32_t numberLimit_ = 0;

  /// For an array without a row counter.
  Presence present_;

  // For a hash table.
  Buffer<Slot> slots_;
  Buffer<std::uint64_t> keys_;
};

}  // namespace henge
