#include "query/plan/distribute.hpp"

namespace henge {
namespace {

/// Whether each row of the plan comes from one stored row, and needs no other.
bool isRowByRow(const Plan& plan) {
  if (const auto* join = plan.as<HashJoin>()) {
    return !join->keepsRight && scansOf(plan.inputs[1]).empty() && isRowByRow(plan.inputs[0]);
  }
  if (plan.is<Filter, Unnest>() || plan.is<Compute, Project>()) {
    return isRowByRow(plan.inputs[0]);
  }
  return plan.is<Scan>();
}

class Splitter {
 public:
  explicit Splitter(std::span<const std::size_t> servers) : servers_(servers) {}

  void split(Plan& plan) {
    const auto scans = scansOf(plan);
    if (scans.size() == 1 && servers_[fragments_.size()] == 1) {
      sendAway(plan);
    } else if (const auto* scan = plan.as<Scan>()) {
      const RowOrder order = scan->order;
      // A scan limits only the rows of each segment.
      if (scan->rowsWanted) {
        plan.then(Limit{.count = scan->rowsWanted});
      }
      sendAway(plan, order);
    } else if (!scans.empty() && !(isRowByRow(plan.inputs[0]) && splitReduction(plan))) {
      for (auto& input : plan.inputs) {
        split(input);
      }
    }
  }

  std::vector<Plan> takeFragments() { return std::move(fragments_); }

 private:
  void sendAway(Plan& plan, RowOrder order = RowOrder::Stored) {
    const Exchange exchange{order, static_cast<std::uint32_t>(fragments_.size())};
    fragments_.push_back(std::exchange(plan, {exchange}));
  }

  /// False if each server cannot begin this step on its own rows.
  bool splitReduction(Plan& plan) {
    const bool isInStoredOrder = scansOf(plan)[0]->order == RowOrder::Stored;
    std::optional<Plan::Step> ending;
    if (auto* aggregate = plan.as<Aggregate>()) {
      if (aggregate->phase == Aggregate::Phase::Whole) {
        aggregate->phase = Aggregate::Phase::Final;
        ending = plan.step;
      }
      aggregate->phase = Aggregate::Phase::Partial;
    } else if (auto* sort = plan.as<Sort>(); sort != nullptr && isInStoredOrder) {
      sort->keys.push_back({std::string(kOriginColumn)});
      ending = plan.step;
    } else if (auto* limit = plan.as<Limit>(); limit != nullptr && limit->count && isInStoredOrder) {
      ending = plan.step;
      *limit = {.count = rowsNeededBy(*limit)};
    } else if (!plan.is<CountValues, Describe>()) {
      return false;
    }
    sendAway(plan);
    if (ending) {
      plan.then(std::move(*ending));
    }
    return true;
  }

  std::span<const std::size_t> servers_;
  std::vector<Plan> fragments_;
};

}  // namespace

DistributedPlan distribute(Plan plan, std::span<const std::size_t> servers) {
  Splitter splitter(servers);
  splitter.split(plan);
  return {splitter.takeFragments(), std::move(plan)};
}

}  // namespace henge
