// One peon's copy of a group's rows, whether it leads or follows. It changes only by steps, and moves frozen
// rows to disk meanwhile, so that neither queries nor new rows wait for that.
#pragma once

#include "actors/stream/peon_setting.hpp"
#include "ingest/stream/live_generations.hpp"

namespace henge {

class Replica {
 public:
  /// `persisted` is called when memory has been freed.
  Replica(const PeonSetting& setting, std::function<void()> persisted)
      : setting_(setting), persisted_(std::move(persisted)), started_(setting.time()) {}

  [[nodiscard]] const LiveGenerations& generations() const { return generations_; }
  [[nodiscard]] const Generation& open() const { return generations_.open(); }
  [[nodiscard]] const RowReport& rows() const { return rows_; }
  [[nodiscard]] SteadyTime lastFrozen() const { return lastFrozen_; }

  /// As those of LiveGenerations.
  void restart(std::uint64_t generation, const Offsets& offsets);
  void addStarts(const Offsets& starts) { generations_.addStarts(starts); }
  void noteIndexed(std::uint64_t generation, PartRange merged, Part part) {
    generations_.noteIndexed(generation, merged, std::move(part));
  }

  /// Makes the step's rows queryable. `tail` is the open generation's with them added.
  void apply(const Step& step, std::vector<Part> tail);

  /// Whether new rows must wait until others are on disk.
  [[nodiscard]] bool isFull() const;

  void describe(StreamProgress& progress) const;

 private:
  [[nodiscard]] std::uint64_t bytesAllowed() const;
  void persist();
  void trimLog(Offset published);

  const PeonSetting& setting_;
  std::function<void()> persisted_;
  Timestamp started_;
  LiveGenerations generations_;
  /// Counts the restarts, which make a persist that is under way void.
  std::uint64_t life_ = 0;
  RowReport rows_;
  RowMeter meter_{started_};
  SteadyTime lastFrozen_;
  bool isPersisting_ = false;
  std::optional<std::string> problem_;
  Offset trimmed_;
};

}  // namespace henge
