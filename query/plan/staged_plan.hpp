// Runs the small right sides of a plan's joins first, as queries of their own, and puts their rows in their
// place. The data nodes can then do the joins, and a subquery's values can prune and use indexes.
#pragma once

#include "query/plan/plan.hpp"

namespace henge {

/// The stages give the plan's answer only if all of them read the same segments. Not thread-safe.
class StagedPlan {
 public:
  /// A right side that turns out larger is given up, and is computed again within the last stage.
  static constexpr std::uint64_t kMaxRows = 100'000;
  static constexpr std::size_t kMaxBytes = 8 * kMiB;

  /// `plan` is as simplify() leaves it. Null if no join would gain.
  static std::shared_ptr<StagedPlan> of(const Plan& plan, const ColumnNames& outputs);

  StagedPlan(Plan plan, ColumnNames outputs);
  StagedPlan(const StagedPlan&) = delete;
  StagedPlan& operator=(const StagedPlan&) = delete;
  ~StagedPlan() = default;

  /// Whether the current stage gives the answer.
  [[nodiscard]] bool isAtLast() const { return stage_ == rightSides_.size(); }
  [[nodiscard]] Plan currentPlan() const;

  /// Takes rows of the current stage. False if no more are wanted.
  bool add(Table rows);
  /// Once all its rows are added, or no more are wanted.
  void endStage();

 private:
  [[nodiscard]] bool isTooLarge() const { return rows_ > kMaxRows || bytes_ > kMaxBytes; }

  Plan plan_;
  ColumnNames outputs_;
  /// Within plan_, each before any that holds it.
  std::vector<Plan*> rightSides_;
  std::size_t stage_ = 0;
  std::vector<Table> tables_;
  std::uint64_t rows_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace henge
