// The rows that a stream's peon holds. They belong to numbered generations: the last is open, and the earlier
// ones are sealed and on their way out. Not thread-safe.
#pragma once

#include <deque>

#include "ingest/stream/indexed_parts.hpp"
#include "ingest/stream/stream_ingest.hpp"

namespace henge {

struct Generation {
  std::uint64_t number = 0;
  Offsets from{};
  Offsets to{};
  /// Those on disk, then those on their way there.
  std::vector<Part> frozen{};
  /// In memory, where new rows are merged with them.
  std::vector<Part> tail{};
  std::vector<Receipt> receipts{};
  std::vector<LostRange> lost{};
  Rejects rejects{};
  std::uint64_t logBytes = 0;
  SteadyTime began{};
  Timestamp sealed{};
  /// How many of the first frozen parts have bitmaps.
  std::size_t indexed = 0;

  /// True also if every message was bad, since their offsets still need publishing.
  [[nodiscard]] bool hasRead() const { return from != to; }
  [[nodiscard]] std::vector<Part> parts() const;
  /// Those on disk without bitmaps.
  [[nodiscard]] std::size_t partsToIndex() const;
};

class LiveGenerations {
 public:
  LiveGenerations() : held_(1) {}

  /// Oldest first.
  [[nodiscard]] const std::deque<Generation>& held() const { return held_; }
  [[nodiscard]] const Generation& open() const { return held_.back(); }
  [[nodiscard]] const Generation* find(std::uint64_t number) const;

  /// By generation.
  [[nodiscard]] std::map<std::uint64_t, Rejects> rejects() const;

  void restart(std::uint64_t generation, const Offsets& offsets);

  /// Whether its rows are what follows the catalog's offsets.
  [[nodiscard]] bool fits(const StreamEntry& stream) const;

  /// Of the partitions that it does not know yet.
  void addStarts(const Offsets& starts);

  /// `tail` is the open generation's, with the batches' rows added.
  void add(std::span<const ParsedBatch> batches, std::vector<Part> tail, SteadyTime now);

  void freeze();
  /// Does nothing if the open generation has read nothing.
  void seal(Timestamp now);
  /// Puts these in the place of the generation's first parts in memory, if it is still held.
  void notePersisted(std::uint64_t number, const std::vector<Part>& parts);
  /// Puts the part in the place of those that it was merged from, if their generation is still held.
  void noteIndexed(std::uint64_t number, PartRange merged, Part part);
  /// Never the open one.
  void releaseBelow(std::uint64_t number);

 private:
  /// All held generations share one limit.
  void addRejects(const Rejects& rejects);

  std::deque<Generation> held_;
};

}  // namespace henge
