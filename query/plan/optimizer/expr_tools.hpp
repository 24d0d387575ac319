// What several rules ask of expressions, and do to them.
#pragma once

#include "query/plan/plan.hpp"

namespace henge::optimizer {

using Conjuncts = std::vector<Expr>;

inline bool isTimeColumn(const Expr& expr) {
  return expr.kind == Expr::Kind::Column && expr.name == kTimeColumn;
}

bool readsOnly(const Expr& expr, std::span<const std::string> columns);

/// Null unless it is a literal of that type.
template <class T>
const T* literalIn(const Expr& expr) {
  return expr.kind == Expr::Kind::Literal ? std::get_if<T>(&expr.value) : nullptr;
}

/// Null unless it is an array literal.
std::optional<std::vector<Value>> elementsIn(const Expr& expr);

/// A comparison of something with a literal that is not null, turned so that the literal is on the right.
struct Comparison {
  const Expr* subject = nullptr;
  Value value{};
  // Which values of the subject pass.
  bool below = false;
  bool equal = false;
  bool above = false;
};

std::optional<Comparison> comparisonIn(const Expr& expr);

/// Copies expressions into others, up to a total past which a plan would grow too large: a few queries
/// that each read a column of the last twice would fill any memory.
class Inliner {
 public:
  /// What gives the same over the input of `compute`. Null past the limit.
  std::optional<Expr> through(const Compute& compute, const Expr& expr);

  /// Counts that many copies against the limit. False past it.
  bool affords(const Expr& expr, std::size_t copies = 1);

 private:
  std::size_t bytesLeft_ = 16 * kMiB;
};

}  // namespace henge::optimizer
