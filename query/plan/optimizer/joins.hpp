// How the conditions of a join, and those of a filter above it, are shared out.
#pragma once

#include "query/plan/optimizer/expr_tools.hpp"

namespace henge::optimizer {

struct SharedConjuncts {
  Conjuncts left{};
  /// Without the prefix.
  Conjuncts right{};
  Conjuncts above{};
};

/// Gives the join its keys, leaves in its condition only what must be there, and says where the rest of that
/// and of `filter` is to be tested.
SharedConjuncts shareOut(Plan& join, Conjuncts filter);

inline bool isInner(const HashJoin& join) {
  return !join.keepsLeft && !join.keepsRight && !join.mark && !join.matchesOnce;
}

/// Of a chain of inner joins that ends in `last`, moves the conditions to `filter`, and puts off each table
/// that no equality ties to those before it. FROM a, b, c would else pair all of a with all of b.
void orderJoins(Plan& last, Conjuncts& filter);

}  // namespace henge::optimizer
