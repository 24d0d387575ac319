// Changes to a plan that leave its answer as it is.
#pragma once

#include "query/plan/plan.hpp"

namespace henge {

/// The parts of a condition that must all hold.
std::vector<Expr> conjunctsOf(Expr condition);

/// Filters the plan's rows, with each part of the condition as near to the scan as it can go.
void pushFilter(Plan& plan, Expr condition);

/// Has each step read and compute only what later ones need of it, which for the last is `outputs`, or
/// without those, all. An aggregator's state is kept only once this has found that it is read.
void pruneColumns(Plan& plan, std::optional<ColumnNames> outputs);

}  // namespace henge
