#include "query/plan/optimizer/expr_tools.hpp"
#include "query/plan/optimizer/rules.hpp"

namespace henge {
namespace {

void dropEmptyComputes(Plan& plan) {
  while (plan.as<Compute>() != nullptr && plan.as<Compute>()->columns.empty()) {
    optimizer::dropStep(plan);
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
