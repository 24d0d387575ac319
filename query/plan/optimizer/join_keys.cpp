#include "query/filter/conditions.hpp"
#include "query/plan/optimizer/joins.hpp"
#include "query/plan/rewrites.hpp"

namespace henge::optimizer {
namespace {

struct SidesRead {
  bool left = false;
  bool right = false;
};

/// A mark counts as a right column.
SidesRead sidesReadBy(const Expr& expr, const HashJoin& join) {
  SidesRead sides;
  for (const auto& name : columnsOf(expr)) {
    (name.starts_with(join.rightPrefix) || name == join.mark ? sides.right : sides.left) = true;
  }
  return sides;
}

Expr withoutPrefix(Expr expr, const HashJoin& join) {
  forEachNode(expr, [&](Expr& node) {
    if (node.kind == Expr::Kind::Column) {
      node.name.erase(0, join.rightPrefix.size());
    }
  });
  return expr;
}

/// The sides whose columns cannot all be null in a row that passes.
SidesRead sidesRequiredBy(const Expr& conjunct, const HashJoin& join) {
  static const std::set<std::string_view> kFailingForNull{"eq", "ne", "lt",   "le",
                                                          "gt", "ge", "like", "notnull"};
  SidesRead required;
  if (conjunct.kind != Expr::Kind::Call || !kFailingForNull.contains(conjunct.name)) {
    return required;
  }
  for (const Expr& argument : conjunct.arguments) {
    if (argument.kind == Expr::Kind::Column) {
      (sidesReadBy(argument, join).right ? required.right : required.left) = true;
    }
  }
  return required;
}

/// Rows without a match need not be made if the filter will drop them.
void narrowOuterJoin(HashJoin& join, const Conjuncts& filter) {
  if (join.mark || join.matchesOnce) {
    return;
  }
  for (const Expr& conjunct : filter) {
    const SidesRead required = sidesRequiredBy(conjunct, join);
    join.keepsLeft = join.keepsLeft && !required.right;
    join.keepsRight = join.keepsRight && !required.left;
  }
}

/// False unless the conjunct is an equality between the two sides.
bool addKey(HashJoin& join, const Expr& conjunct, Compute& rightKeys) {
  const bool matchesNull = conjunct.isCallOf("notdistinctfrom");
  // Where a null key makes the mark unknown, a key is more than a condition.
  if ((!matchesNull && !conjunct.isCallOf("eq")) || join.marksUnknown) {
    return false;
  }
  const bool isTurned = sidesReadBy(conjunct.arguments[0], join).right;
  const Expr& left = conjunct.arguments[isTurned ? 1 : 0];
  const Expr& right = conjunct.arguments[isTurned ? 0 : 1];
  const SidesRead ofLeft = sidesReadBy(left, join);
  const SidesRead ofRight = sidesReadBy(right, join);
  if (!ofLeft.left || ofLeft.right || ofRight.left || !ofRight.right) {
    return false;
  }
  Expr key = withoutPrefix(right, join);
  std::string name = key.name;
  if (key.kind != Expr::Kind::Column) {
    name = fmt::format("__key:{}{}", join.rightPrefix, join.keys.size());
    rightKeys.columns.push_back({name, std::move(key)});
  }
  join.keys.push_back({left, std::move(name), matchesNull});
  return true;
}

}  // namespace

SharedConjuncts shareOut(Plan& join, Conjuncts filter) {
  auto& step = *join.as<HashJoin>();
  narrowOuterJoin(step, filter);
  if (isInner(step)) {
    orderJoins(join, filter);
  }
  SharedConjuncts shared;
  Conjuncts matching = step.condition ? conjunctsOf(*std::exchange(step.condition, {})) : Conjuncts();
  for (Expr& conjunct : filter) {
    const SidesRead sides = sidesReadBy(conjunct, step);
    if (isInner(step)) {
      matching.push_back(std::move(conjunct));
    } else if (!sides.right && !step.keepsRight) {
      shared.left.push_back(std::move(conjunct));
    } else if (!sides.left && !step.keepsLeft && !step.mark && !step.matchesOnce) {
      shared.right.push_back(withoutPrefix(std::move(conjunct), step));
    } else {
      shared.above.push_back(std::move(conjunct));
    }
  }

  Conjuncts residual;
  Compute rightKeys;
  for (Expr& conjunct : matching) {
    const SidesRead sides = sidesReadBy(conjunct, step);
    if (!sides.right && !step.keepsLeft && !step.mark) {
      shared.left.push_back(std::move(conjunct));
    } else if (!sides.left && !step.keepsRight) {
      shared.right.push_back(withoutPrefix(std::move(conjunct), step));
    } else if (!addKey(step, conjunct, rightKeys)) {
      (isInner(step) ? shared.above : residual).push_back(std::move(conjunct));
    }
  }
  if (!residual.empty()) {
    step.condition = conditions::allOf(std::move(residual));
  }
  if (!rightKeys.columns.empty()) {
    join.inputs[1].then(std::move(rightKeys));
  }
  return shared;
}

}  // namespace henge::optimizer
