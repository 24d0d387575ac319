#include "query/plan/optimizer/rules.hpp"

namespace henge {
namespace {

void dropEmptyComputes(Plan& plan) {
  while (plan.is<Compute>() && plan.as<Compute>()->columns.empty()) {
    plan.dropStep();
  }
  std::ranges::for_each(plan.inputs, dropEmptyComputes);
}

}  // namespace

void simplify(Plan& plan, const ColumnNames& outputs) {
  optimizer::useKnownRows(plan);
  optimizer::foldConstants(plan);
  optimizer::placeFilters(plan);
  // This also drops the sorts whose order nothing reads, which would stand in the way of the next rules.
  pruneColumns(plan, outputs);
  dropEmptyComputes(plan);
}

void optimize(Plan& plan, const ColumnNames& outputs) {
  simplify(plan, outputs);
  specialize(plan, outputs);
}

void specialize(Plan& plan, const ColumnNames& outputs) {
  optimizer::useConditions(plan);
  optimizer::tuneAggregates(plan);
  optimizer::pushLimits(plan);
  pruneColumns(plan, outputs);
  dropEmptyComputes(plan);
}

}  // namespace henge
