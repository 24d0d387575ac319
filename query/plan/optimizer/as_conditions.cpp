// Turns expressions into the conditions of native filters. A multi-value row passes each of those if any of
// its values does, so tags <> 'a' drops a row that has 'a' among others.
#include <cmath>

#include "query/expression/utf16.hpp"
#include "query/filter/conditions.hpp"
#include "query/plan/optimizer/expr_tools.hpp"
#include "query/plan/optimizer/rules.hpp"

namespace henge::optimizer {
namespace {

/// A test of several columns is better left an expression, which is computed only for the rows that earlier
/// tests have passed.
bool isTestable(const Expr& subject) {
  return columnsOf(subject).size() == 1;
}

bool isNan(const Value& value) {
  return std::holds_alternative<double>(value) && std::isnan(std::get<double>(value));
}

std::optional<Expr> fromComparison(const Comparison& comparison) {
  const Expr& subject = *comparison.subject;
  if (!isTestable(subject) || isNan(comparison.value)) {
    return std::nullopt;
  }
  if (comparison.below == comparison.above) {
    Expr equals = conditions::oneOf(subject, {comparison.value});
    return comparison.equal ? equals : conditions::negate(std::move(equals));
  }
  const conditions::Edge edge{comparison.value, !comparison.equal};
  return comparison.above ? conditions::within(subject, edge, {}) : conditions::within(subject, {}, edge);
}

std::optional<Expr> fromNotDistinct(const Expr& test) {
  const bool isTurned = test.arguments[0].kind == Expr::Kind::Literal;
  const Expr& subject = test.arguments[isTurned ? 1 : 0];
  const Expr& literal = test.arguments[isTurned ? 0 : 1];
  if (literal.kind != Expr::Kind::Literal || isNan(literal.value) || !isTestable(subject)) {
    return std::nullopt;
  }
  Expr same = conditions::isTrue(conditions::oneOfOrNull(subject, {literal.value}));
  return test.name == "notdistinctfrom" ? same : conditions::negate(std::move(same));
}

std::optional<Expr> fromTextTest(const Expr& test, const std::string& pattern) {
  const Expr& subject = test.arguments[0];
  if (test.name == "like") {
    if (test.arguments.size() == 2) {
      return conditions::like(subject, pattern, "");
    }
    const auto* escape = literalIn<std::string>(test.arguments[2]);
    return escape != nullptr && expression::utf16Length(*escape) == 1
               ? std::optional(conditions::like(subject, pattern, *escape))
               : std::nullopt;
  }
  if (test.name == "regexp_like") {
    return conditions::hasMatch(subject, pattern, conditions::Span::Part);
  }
  if (test.name == "contains_string" || test.name == "icontains_string") {
    return conditions::hasFragments(subject, {pattern}, test.name == "contains_string");
  }
  return std::nullopt;
}

std::optional<Expr> fromMembership(const Expr& test, const std::vector<Value>& values) {
  const Expr* subject = test.arguments.data();
  if (test.name == "scalar_in_array") {
    return conditions::oneOfOrNull(*subject, values);
  }
  const bool isOfArray = test.name == "array_contains" || test.name == "array_overlap";
  if (isOfArray && subject->isCallOf("mv_to_array")) {
    subject = subject->arguments.data();
  } else if (test.name != "mv_contains" && test.name != "mv_overlap") {
    return std::nullopt;
  }
  if (subject->kind != Expr::Kind::Column || values.empty() || std::ranges::any_of(values, isNull)) {
    return std::nullopt;
  }
  // The column may hold arrays, of which only has_element sees the elements.
  if (test.name.ends_with("overlap")) {
    return conditions::hasAnyElement(*subject, values);
  }
  Expr all = conditions::allOf({});
  for (const Value& value : values) {
    all.arguments.push_back(conditions::hasElement(*subject, value));
  }
  return all;
}

std::optional<Expr> fromTest(const Expr& test) {
  if (const auto comparison = comparisonIn(test)) {
    return fromComparison(*comparison);
  }
  if (test.name == "notdistinctfrom" || test.name == "isdistinctfrom") {
    return fromNotDistinct(test);
  }
  if (test.arguments.empty() || !isTestable(test.arguments[0])) {
    return std::nullopt;
  }
  if (test.name == "isnull" || test.name == "notnull") {
    Expr missing = conditions::isNull(test.arguments[0]);
    return test.name == "isnull" ? missing : conditions::negate(std::move(missing));
  }
  if (test.arguments.size() < 2) {
    return std::nullopt;
  }
  const Expr& operand = test.arguments[1];
  if (const auto elements = elementsIn(operand)) {
    return fromMembership(test, *elements);
  }
  const auto* text = literalIn<std::string>(operand);
  if (text != nullptr && (test.name == "mv_contains" || test.name == "mv_overlap")) {
    return fromMembership(test, {operand.value});
  }
  return text != nullptr ? fromTextTest(test, *text) : std::nullopt;
}

/// Gives `range` the edge that it lacks, if `other` is of the same subject and has only that one.
bool completeRange(Expr& range, const Expr& other) {
  // Where conditions::within puts each edge, which whether it is open follows.
  constexpr std::size_t kLower = 1;
  constexpr std::size_t kUpper = 3;
  if (!range.isCallOf("within") || !other.isCallOf("within") ||
      !isSameExpr(range.arguments[0], other.arguments[0])) {
    return false;
  }
  const auto [lacking, present] =
      isNull(range.arguments[kLower].value) ? std::pair(kLower, kUpper) : std::pair(kUpper, kLower);
  const auto isText = [](const Expr& edge) { return literalIn<std::string>(edge) != nullptr; };
  if (!isNull(range.arguments[lacking].value) || !isNull(other.arguments[present].value) ||
      isText(range.arguments[present]) != isText(other.arguments[lacking])) {
    return false;
  }
  range.arguments[lacking] = other.arguments[lacking];
  range.arguments[lacking + 1] = other.arguments[lacking + 1];
  return true;
}

/// Whether it only looks at stored values, which is cheap and cannot fail.
bool testsStoredValues(const Expr& condition) {
  static const std::set<std::string_view> kTests{"in", "within", "is_null", "has_element", "matches_like"};
  if (condition.isCallOf("and") || condition.isCallOf("or") || condition.isCallOf("not")) {
    return std::ranges::all_of(condition.arguments, testsStoredValues);
  }
  return condition.kind == Expr::Kind::Call && kTests.contains(condition.name) &&
         condition.arguments[0].kind == Expr::Kind::Column;
}

Expr fromConjunction(Expr conjunction) {
  std::vector<Expr> parts;
  for (Expr& conjunct : conjunctsOf(std::move(conjunction))) {
    Expr part = asConditions(std::move(conjunct));
    if (parts.empty() || !completeRange(parts.back(), part)) {
      parts.push_back(std::move(part));
    }
  }
  std::ranges::stable_partition(parts, testsStoredValues);
  return parts.size() == 1 ? std::move(parts[0]) : conditions::allOf(std::move(parts));
}

}  // namespace

Expr asConditions(Expr filter) {
  if (filter.kind != Expr::Kind::Call) {
    return filter;
  }
  const std::string& name = filter.name;
  if (name == "any_holds") {
    return asConditions(std::move(filter.arguments[0]));
  }
  if (name == "and") {
    return fromConjunction(std::move(filter));
  }
  if (name == "or" || name == "not") {
    for (Expr& argument : filter.arguments) {
      argument = asConditions(std::move(argument));
    }
    return filter;
  }
  if (name == "istrue" || name == "nottrue" || name == "isfalse" || name == "notfalse") {
    Expr tested = asConditions(std::move(filter.arguments[0]));
    tested = conditions::isTrue(name.ends_with("true") ? std::move(tested)
                                                       : conditions::negate(std::move(tested)));
    return name.starts_with("is") ? std::move(tested) : conditions::negate(std::move(tested));
  }
  auto condition = fromTest(filter);
  return std::move(condition ? *condition : filter);
}

void useConditions(Plan& plan) {
  const auto convert = [](std::optional<Expr>& filter) {
    if (filter) {
      filter = asConditions(std::move(*filter));
    }
  };
  if (auto* filter = plan.as<Filter>()) {
    filter->condition = asConditions(std::move(filter->condition));
  } else if (auto* scan = plan.as<Scan>()) {
    convert(scan->filter);
  } else if (auto* aggregate = plan.as<Aggregate>()) {
    std::ranges::for_each(aggregate->aggregators, convert, &AggregatorSpec::filter);
  }
  std::ranges::for_each(plan.inputs, useConditions);
}

}  // namespace henge::optimizer
