#include "query/sql/planner/binder.hpp"

#include <cmath>

#include "base/text.hpp"
#include "query/expression/functions.hpp"
#include "query/sql/planner/grouping.hpp"
#include "query/sql/planner/row_conditions.hpp"
#include "query/sql/planner/subqueries.hpp"
#include "query/sql/planner/suggestion.hpp"
#include "query/sql/planner/windows.hpp"

namespace henge::sql::planner {
namespace {

Typed charged(const Binder& binder, const Typed& value, ast::Position position) {
  binder.planning->grow({.terms = termsOf(value.expr)}, position);
  return value;
}

std::optional<Typed> findAlias(const Binder& binder, const ast::Node& node) {
  if (binder.aliases == nullptr || node.kind != NodeKind::Name) {
    return std::nullopt;
  }
  const auto* alias = findAttribute(node, *binder.aliases);
  return alias == nullptr ? std::nullopt : std::optional(charged(binder, alias->value, node.position));
}

Typed bindName(const Binder& binder, const ast::Node& name) {
  if (const auto* attribute = findAttribute(name, *binder.attributes)) {
    if (binder.grouping != nullptr) {
      failAt(name.position, "Expression '{}' is not being grouped; add it to GROUP BY, or aggregate it",
             dotted(name.path));
    }
    return charged(binder, attribute->value, name.position);
  }
  if (auto outer = bindOuterName(binder, name)) {
    return std::move(*outer);
  }
  rejectName(name, *binder.attributes, binder.aliases);
}

/// (a, b) = (c, d), and the same with <> or a list after IN.
Typed bindRowComparison(const Binder& binder, const ast::Node& node) {
  const auto left = binder.bindAll(node.arguments[0].arguments);
  std::vector<Typed> alternatives;
  for (const auto& row : std::span(node.arguments).subspan(1)) {
    if (!isRow(row) || row.arguments.size() != left.size()) {
      failAt(row.position, "A row of {} is needed here", counted(left.size(), "value"));
    }
    std::vector<Typed> equalities;
    equalities.reserve(left.size());
    for (std::size_t at = 0; at < left.size(); ++at) {
      equalities.push_back(binder.call(
          "=", {charged(binder, left[at], row.position), binder.bind(row.arguments[at])}, row.position));
    }
    alternatives.push_back(left.size() == 1 ? std::move(equalities[0])
                                            : binder.call("AND", std::move(equalities), row.position));
  }
  auto any = alternatives.size() == 1 ? std::move(alternatives[0])
                                      : binder.call("OR", std::move(alternatives), node.position);
  return node.name == "<>" ? binder.call("NOT", {std::move(any)}, node.position) : any;
}

void noteParameterUses(const Binder& binder, const ast::Node& node, const std::vector<Typed>& arguments) {
  static const std::set<std::string_view> kOfLikeOperands{"=", "<>", "<", "<=", ">",  ">=",      "+",
                                                          "-", "*",  "/", "%",  "IN", "BETWEEN", "COALESCE"};
  const auto isParameter = [](const ast::Node& argument) { return argument.kind == NodeKind::Parameter; };
  const auto other = std::ranges::find_if_not(node.arguments, isParameter);
  if (other != node.arguments.end() && kOfLikeOperands.contains(node.name)) {
    for (const auto& argument : node.arguments) {
      binder.planning->noteUse(argument, arguments[other - node.arguments.begin()].type);
    }
  }
}

[[noreturn]] void rejectFunction(const ast::Node& node) {
  auto known = functionNames();
  std::ranges::copy(plannedFunctionNames(), std::back_inserter(known));
  failAt(node.position, "No match found for function {}{}", excerpt(node.name),
         suggestionFor(node.name, known));
}

/// As in Druid, a CASE that gives text labels each value of a multi-value row, unless it is aggregated.
bool labelsEachValue(const Binder& binder, const ast::Node& node, const std::vector<Typed>& arguments) {
  const auto isText = [&](std::size_t at) { return arguments[at].type.kind == TypeKind::Varchar; };
  bool givesText = isText(arguments.size() - 1);
  for (std::size_t at = node.name == "CASE" ? 1 : 2; at < arguments.size(); at += 2) {
    givesText = givesText || isText(at);
  }
  return givesText && !binder.isInAggregate;
}

Typed bindCase(const Binder& binder, const ast::Node& node, std::vector<Typed> arguments) {
  const bool hasSubject = node.name != "CASE";
  if (labelsEachValue(binder, node, arguments) ||
      (hasSubject && arguments[0].type.kind != TypeKind::Varchar)) {
    return binder.call(node.name, std::move(arguments), node.position);
  }
  if (hasSubject) {
    const auto subject = std::move(arguments[0]);
    arguments.erase(arguments.begin());
    for (std::size_t at = 0; at + 1 < arguments.size(); at += 2) {
      arguments[at] = binder.call("=", {charged(binder, subject, node.position), std::move(arguments[at])},
                                  node.position);
    }
  }
  for (auto& argument : arguments) {
    argument = testingWholeRows(std::move(argument));
  }
  return binder.call("CASE", std::move(arguments), node.position);
}

void checkLookupName(const Binder& binder, const ast::Node& name) {
  const auto& lookups = binder.planning->catalog().lookups;
  const auto* text = name.kind == NodeKind::Literal ? std::get_if<std::string>(&name.value) : nullptr;
  if (text != nullptr && !lookups.contains(*text)) {
    failAt(name.position, "There is no lookup [{}]{}", excerpt(*text),
           suggestionFor(*text, std::vector<std::string_view>(lookups.begin(), lookups.end())));
  }
}

Typed bindScalarCall(const Binder& binder, const ast::Node& node) {
  if (isRow(node)) {
    failAt(node.position, "A row of values can only be compared with =, <> or IN");
  }
  if (!isScalarFunction(node.name)) {
    rejectFunction(node);
  }
  if (node.distinct || node.filter || node.over || node.ignoresNulls) {
    failAt(node.position, "{} is neither an aggregate nor a window function, so it takes no {}", node.name,
           node.over ? "OVER" : "DISTINCT, FILTER or IGNORE NULLS");
  }
  if ((node.name == "=" || node.name == "<>" || node.name == "IN") && isRow(node.arguments.at(0))) {
    return bindRowComparison(binder, node);
  }
  auto arguments = binder.bindAll(node.arguments);
  noteParameterUses(binder, node, arguments);
  if (node.name == "CASE" || node.name == "CASE OF") {
    return bindCase(binder, node, std::move(arguments));
  }
  if (node.name == "LOOKUP" && arguments.size() > 1) {
    checkLookupName(binder, node.arguments[1]);
  }
  static const std::set<std::string_view> kOfConditions{"AND",      "OR",          "NOT",         "IS TRUE",
                                                        "IS FALSE", "IS NOT TRUE", "IS NOT FALSE"};
  if (!kOfConditions.contains(node.name)) {
    for (auto& argument : arguments) {
      argument = testingWholeRows(std::move(argument));
    }
  }
  return binder.call(node.name, std::move(arguments), node.position);
}

Typed bindCall(const Binder& binder, const ast::Node& node) {
  if (isWindowFunction(node.name) || (node.over && isAggregateFunction(node.name))) {
    if (binder.windows == nullptr) {
      failAt(node.position, "The window function {} is not allowed in {}; compute it in a subquery",
             node.name, binder.clause);
    }
    return binder.windows->bind(node, binder);
  }
  if (!isAggregateCall(node)) {
    return bindScalarCall(binder, node);
  }
  if (binder.grouping == nullptr) {
    failAt(node.position, "The aggregate function {} is not allowed in {}", node.name, binder.clause);
  }
  return binder.grouping->bind(node);
}

Typed bindChecked(const Binder& binder, const ast::Node& node) {
  auto value = binder.bind(node);
  if (!binder.planning->onlyDescribes()) {
    blaming(node.position, [&] { checkExpr(value.expr); });
  }
  return value;
}

}  // namespace

Binder Binder::in(std::string_view name) const {
  auto nested = *this;
  nested.clause = name;
  return nested;
}

Typed Binder::bindRoot(const ast::Node& node) const {
  return testingWholeRows(bindChecked(*this, node));
}

Expr Binder::bindCondition(const ast::Node& node) const {
  planning->noteUse(node, {TypeKind::Boolean});
  return blaming(node.position,
                 [&] { return asBoolean(bindChecked(*this, node), clause, planning->settings()); });
}

Typed Binder::bind(const ast::Node& node) const {
  if (auto alias = findAlias(*this, node)) {
    return std::move(*alias);
  }
  if (auto key = grouping == nullptr ? std::nullopt : grouping->findKey(node)) {
    return std::move(*key);
  }
  switch (node.kind) {
    case NodeKind::Literal:
      return charged(*this, {Expr::literal(node.value), node.type}, node.position);
    case NodeKind::Name:
      return bindName(*this, node);
    case NodeKind::Parameter:
      return charged(*this, planning->valueOf(node), node.position);
    case NodeKind::Call:
      return bindCall(*this, node);
    case NodeKind::Cast:
      planning->noteUse(node.arguments.at(0), node.type);
      return blaming(node.position, [&] {
        return castTo(testingWholeRows(bind(node.arguments.at(0))), node.type, planning->settings());
      });
    case NodeKind::Star:
      failAt(node.position, "A star can stand only in a select list and in COUNT(*)");
    default:
      return bindSubquery(*this, node);
  }
}

std::vector<Typed> Binder::bindAll(std::span<const ast::Node> nodes) const {
  std::vector<Typed> values;
  values.reserve(nodes.size());
  for (const auto& node : nodes) {
    values.push_back(bind(node));
  }
  return values;
}

Typed Binder::call(std::string_view function, std::vector<Typed> arguments, ast::Position position) const {
  // A function may repeat an argument, and nested calls would multiply that.
  std::size_t given = 0;
  for (const auto& argument : arguments) {
    given += termsOf(argument.expr);
  }
  auto result =
      blaming(position, [&] { return callFunction(function, std::move(arguments), planning->settings()); });
  planning->grow({.terms = std::max(termsOf(result.expr), given) - given}, position);
  return result;
}

std::optional<std::uint64_t> Binder::bindCount(const ast::Node& node, std::string_view what) const {
  planning->noteUse(node, {TypeKind::Bigint});
  const auto bound = bind(node);
  const auto value = blaming(node.position, [&] { return constantOf(bound.expr); });
  if (value && isNull(*value) && planning->onlyDescribes()) {
    return std::nullopt;
  }
  const auto exact = convert(value.value_or(Value()), ValueType::Double);
  const auto* number = std::get_if<double>(&exact);
  if (number == nullptr || *number < 0 || *number != std::floor(*number)) {
    failAt(node.position, "{} must be a constant whole number that is not negative", what);
  }
  return std::get<std::int64_t>(convert(*value, ValueType::Long));
}

void addSubqueries(Plan& plan, std::vector<RightSide>& subqueries) {
  for (auto& subquery : std::exchange(subqueries, {})) {
    join(plan, std::move(subquery));
  }
}

std::span<const ast::Node> membersOf(const ast::Node& node) {
  return isRow(node) ? std::span(node.arguments) : std::span(&node, 1);
}

}  // namespace henge::sql::planner
