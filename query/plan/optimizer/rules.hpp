// The rules that optimize() applies, a family to a file.
#pragma once

#include "query/plan/rewrites.hpp"

namespace henge::optimizer {

/// Computes what reads no column. What fails is left, and fails the query only if a row reaches it.
void foldConstants(Plan& plan);
void foldConstants(Expr& expr);

/// Turns joins whose right side is Values into constants and tests, or filters their left side by the keys.
void useKnownRows(Plan& plan);

/// Moves each filter as near to its scans as it can go, and finds the keys of joins.
void placeFilters(Plan& plan);

/// The filter as conditions that can use indexes, where there are such.
Expr asConditions(Expr filter);
void useConditions(Plan& plan);

/// Has each aggregation read its scan in place, by time buckets, and only the edges if those will do.
void tuneAggregates(Plan& plan);

/// Tells sorts and scans how many rows will be read, and has scans do the sorting by time.
void pushLimits(Plan& plan);

}  // namespace henge::optimizer
