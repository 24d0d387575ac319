// What one thread of an aggregation has grouped, and how that stays small: a hash table that outgrows the
// processor's cache becomes a run, and what outgrows the memory goes to the overflow.
#pragma once

#include "query/aggregate/aggregation.hpp"
#include "query/aggregate/group_runs.hpp"

namespace henge {

class GroupLane {
 public:
  /// The same for all lanes, which it must outlive.
  struct Setting {
    const Aggregate& spec;
    const GroupShape& shape;
    const WorkContext& context;
    Overflow& overflow;
    std::size_t lanes;
  };

  explicit GroupLane(const Setting& setting) : setting_(&setting) {}

  [[nodiscard]] bool empty() const { return !groups_ && runs_.empty(); }
  [[nodiscard]] bool hasRuns() const { return !runs_.empty(); }

  /// Those that are in no run. Begins a table if there is none.
  GroupTable& groups();
  /// Call it after each block.
  void keepSmall();
  /// Makes a run of groups().
  void closeRun();
  GroupRuns takeRuns();
  /// Gives the overflow all that it has.
  void shed();

 private:
  void addRun(GroupTable& table);
  /// Takes the runs, and gives `use` their groups.
  void forEachPartition(const std::function<void(GroupTable&)>& use);

  const Setting* setting_;
  std::unique_ptr<GroupTable> groups_;
  GroupRuns runs_;
  std::size_t runBytes_ = 0;
};

}  // namespace henge
