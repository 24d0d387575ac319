// Builds the expressions that are conditions. They have three values: a test of null is unknown, and a row
// passes only where the whole is true. A multi-value row passes a test if any of its values does.
// Any other expression is a condition too, and passes where it is a positive number or the text "true".
#pragma once

#include <optional>

#include "query/expression/expr.hpp"
#include "query/order/ordering.hpp"

namespace henge::conditions {

inline Expr allOf(std::vector<Expr> conditions) {
  return Expr::call("and", std::move(conditions));
}

inline Expr anyOf(std::vector<Expr> conditions) {
  return Expr::call("or", std::move(conditions));
}

inline Expr negate(Expr condition) {
  return Expr::call("not", {std::move(condition)});
}

/// False where `condition` is unknown.
inline Expr isTrue(Expr condition) {
  return Expr::call("is_true", {std::move(condition)});
}

/// Chooses for each table, since the subject may be text in one and a number in another.
inline Expr byType(Expr subject, Expr forText, Expr forNumbers) {
  return Expr::call("by_type", {std::move(subject), std::move(forText), std::move(forNumbers)});
}

inline Expr isNull(Expr subject) {
  return Expr::call("is_null", {std::move(subject)});
}

/// Text is compared with a number by the number that it holds.
inline Expr oneOf(Expr subject, const std::vector<Value>& values) {
  auto test = Expr::call("in", {std::move(subject)});
  for (const auto& value : values) {
    test.arguments.push_back(Expr::literal(value));
  }
  return test;
}

/// One end of a range. A null value leaves that side unlimited.
struct Edge {
  Value value{};
  bool open = false;
};

/// Edges that are numbers compare by value, and edges that are text by `ordering`.
inline Expr within(Expr subject, const Edge& lower, const Edge& upper,
                   Ordering ordering = Ordering::Natural) {
  const auto number = [](auto value) { return Expr::literal(static_cast<std::int64_t>(value)); };
  return Expr::call("within", {std::move(subject), Expr::literal(lower.value), number(lower.open),
                               Expr::literal(upper.value), number(upper.open), number(ordering)});
}

/// `escape` is one character, or empty.
inline Expr like(Expr subject, std::string pattern, std::string escape) {
  return Expr::call("matches_like", {std::move(subject), Expr::literal(std::move(pattern)),
                                     Expr::literal(std::move(escape))});
}

/// Every fragment occurs somewhere.
inline Expr hasFragments(Expr subject, const std::vector<std::string>& fragments, bool caseCounts) {
  auto test = Expr::call("has_fragments", {std::move(subject), Expr::literal(std::int64_t{caseCounts})});
  for (const auto& fragment : fragments) {
    test.arguments.push_back(Expr::literal(fragment));
  }
  return test;
}

/// The regular expression matches somewhere.
inline Expr hasMatch(Expr subject, std::string pattern) {
  return Expr::call("has_match", {std::move(subject), Expr::literal(std::move(pattern))});
}

/// Tests the value of a whole expression, so that a NOT inside it applies to each value of a multi-value row.
inline Expr holds(Expr subject) {
  return Expr::call("holds", {std::move(subject)});
}

}  // namespace henge::conditions
