// Builds the expressions that are conditions. They have three values: a test of null is unknown, and a row
// passes only where the whole is true. A multi-value row passes a test if any of its values does.
// Any other expression is a condition too, and passes where it is a positive number or the text "true".
#pragma once

#include <optional>

#include "base/time.hpp"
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

/// Text is compared with a number by the number that it holds. An array equals none of the values.
inline Expr oneOf(Expr subject, const std::vector<Value>& values) {
  auto test = Expr::call("in", {std::move(subject)});
  for (const auto& value : values) {
    test.arguments.push_back(Expr::literal(value));
  }
  return test;
}

/// A null among the values matches null rows, which makes the test two-valued.
inline Expr oneOfOrNull(const Expr& subject, std::vector<Value> values) {
  if (std::erase(values, Value()) == 0) {
    return oneOf(subject, values);
  }
  return values.empty() ? isNull(subject) : anyOf({isNull(subject), oneOf(subject, values)});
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

/// The subject holds milliseconds.
inline Expr withinIntervals(Expr subject, const Intervals& intervals) {
  auto test = Expr::call("within_intervals", {std::move(subject)});
  for (const auto& interval : intervals) {
    test.arguments.push_back(Expr::literal(toMillis(interval.start)));
    test.arguments.push_back(Expr::literal(toMillis(interval.end)));
  }
  return test;
}

/// The edges are arrays as encodeArray gives them. A subject that is no array counts as an array of one.
inline Expr arrayWithin(Expr subject, const Edge& lower, const Edge& upper, ValueType elementType) {
  auto test = within(std::move(subject), lower, upper);
  test.name = "array_within";
  test.arguments.back().value = static_cast<std::int64_t>(elementType);
  return test;
}

/// `element` may be null. A subject that is no array must equal it.
inline Expr hasElement(Expr subject, Value element) {
  return Expr::call("has_element", {std::move(subject), Expr::literal(std::move(element))});
}

/// None of the elements is null.
inline Expr hasAnyElement(Expr subject, const std::vector<Value>& elements) {
  auto test = oneOf(std::move(subject), elements);
  test.name = "has_element";
  return test;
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

/// How much of a text a regular expression must match.
enum class Span : std::uint8_t { Part, Whole };

inline Expr hasMatch(Expr subject, std::string pattern, Span span) {
  return Expr::call(span == Span::Part ? "has_match" : "is_match",
                    {std::move(subject), Expr::literal(std::move(pattern))});
}

/// Tests the value of a whole expression, so that a NOT inside it applies to each value of a multi-value row.
inline Expr holds(Expr subject) {
  return Expr::call("holds", {std::move(subject)});
}

}  // namespace henge::conditions
