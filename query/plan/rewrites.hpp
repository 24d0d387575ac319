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

/// Makes a plan that was written clause by clause as fast as a native query's, and prunes its columns. Its
/// filters must be plain expressions, and take on the meaning that native filters have for multi-value rows.
void optimize(Plan& plan, const ColumnNames& outputs);

// Its two halves. What the first leaves can be changed and optimized again.
void simplify(Plan& plan, const ColumnNames& outputs);
void specialize(Plan& plan, const ColumnNames& outputs);

}  // namespace henge
