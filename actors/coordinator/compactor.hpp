// Submits the tasks of automatic compaction: each period, when its settings change, and when one of its tasks
// ends. All that it remembers is which of them failed, so a new one may try those again early.
#pragma once

#include "actors/metadata/catalog_follower.hpp"
#include "actors/services.hpp"

namespace henge {

class Compactor final : public Actor {
 public:
  using Speaks = DirectoryUser;

  Compactor(const Services& services, Ref<MetadataProtocol> metadata)
      : services_(services), metadata_(std::move(metadata)) {}

  void start() override;
  void on(const DirectoryChanged& message);

  [[nodiscard]] Status status() const override;

 private:
  /// A datasource's time chunk.
  using Target = std::pair<std::string, Interval>;

  struct Submitted {
    Target target;
    /// Of its record. Null until that is committed, and again once the task has ended.
    std::optional<Position> awaited{};
  };

  struct Failures {
    std::uint32_t inARow = 0;
    SteadyTime pausedUntil{};
  };

  void tick();
  void catalogChanged();
  /// Runs a round if one is wanted, unless the catalog may not yet show what the last one did.
  void considerRound();
  void submit(const Target& target, SubmitTask task);
  void ended(const TaskId& id, const std::optional<std::string>& error);

  const Services& services_;
  Ref<MetadataProtocol> metadata_;
  CatalogFollower follower_{*this, [this] { catalogChanged(); }};
  std::uint64_t workerSlots_ = 0;
  std::map<std::string, std::string> settings_;

  bool wantsRound_ = false;
  bool choosing_ = false;
  std::uint64_t rounds_ = 0;
  std::map<TaskId, Submitted> submitted_;
  std::map<Target, Failures> failures_;
};

}  // namespace henge
