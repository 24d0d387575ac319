// One SELECT. All its expressions are bound first, since they add the aggregates, windows and subqueries.
#include "query/filter/conditions.hpp"
#include "query/sql/planner/grouping.hpp"
#include "query/sql/planner/queries.hpp"
#include "query/sql/planner/subqueries.hpp"
#include "query/sql/planner/windows.hpp"

namespace henge::sql::planner {
namespace {

class SelectPlanner {
 public:
  SelectPlanner(const ast::Query& query, Scope scope, Correlation* correlation)
      : query_(query),
        select_(std::get<ast::Select>(query.body)),
        planning_(*scope.planning),
        correlation_(correlation),
        relation_(select_.from ? planSource(*select_.from, scope) : oneRow()),
        inputs_(std::move(relation_.attributes)),
        rows_(scope.binder("SELECT", inputs_)),
        windows_(select_.windows) {
    rows_.subqueries = &rowSubqueries_;
  }

  Relation plan() && {
    if (select_.where) {
      filterRows(*select_.where);
    }
    expandStars();
    auto results = rows_;
    if (isGrouped()) {
      results.grouping = &grouping_.emplace(rows_, select_.groupBy, items_);
      results.subqueries = &groupSubqueries_;
    }
    results.windows = &windows_;
    bindItems(results);
    results.aliases = &outputs_;
    const auto having = select_.having ? std::optional(bindHaving(results)) : std::nullopt;
    for (const auto& item : query_.orderBy) {
      sortValues_.push_back(bindOrderKey(item, results.in("ORDER BY")));
    }
    if (isCorrelated()) {
      carryCorrelation();
    }

    addSubqueries(relation_.plan, rowSubqueries_);
    if (grouping_) {
      grouping_->applyTo(relation_);
      addSubqueries(relation_.plan, groupSubqueries_);
    }
    if (having) {
      relation_.plan.then(Filter{*having});
    }
    windows_.applyTo(relation_, planning_);
    relation_.attributes = outputs_;
    if (select_.distinct) {
      removeDuplicates();
    }
    sort();
    return std::move(relation_);
  }

 private:
  [[nodiscard]] bool isCorrelated() const { return correlation_ != nullptr && correlation_->exists(); }

  [[nodiscard]] bool isGrouped() const {
    return select_.groupBy || select_.having ||
           std::ranges::any_of(items_, [](const auto& item) { return hasAggregate(item.value); }) ||
           std::ranges::any_of(query_.orderBy, [](const auto& item) { return hasAggregate(item.key); }) ||
           std::ranges::any_of(select_.windows, [](const auto& named) { return hasAggregate(named.second); });
  }

  void filterRows(const ast::Node& condition) {
    auto binder = rows_.in("WHERE");
    binder.correlation = correlation_;
    auto parts = correlation_ != nullptr ? bindCorrelatedCondition(binder, condition)
                                         : std::vector{binder.bindCondition(condition)};
    addSubqueries(relation_.plan, rowSubqueries_);
    if (!parts.empty()) {
      relation_.plan.then(
          Filter{parts.size() == 1 ? std::move(parts[0]) : conditions::allOf(std::move(parts))});
    }
  }

  void expandStars() {
    checkListLength(select_.items.size(), "The select list", query_.position);
    ColumnNames taken;
    for (const auto& item : select_.items) {
      if (item.value.kind != NodeKind::Star) {
        items_.push_back(item);
        taken.insert(item.alias.value_or(item.value.path.empty() ? "" : item.value.path.back()));
        continue;
      }
      planning_.grow({.terms = inputs_.size()}, item.value.position);
      for (auto& name : expandStar(item.value, inputs_)) {
        // In a JSON object, one of two columns with the same name would hide the other.
        auto unique = name.path[0];
        for (std::size_t number = 0; !taken.insert(unique).second; ++number) {
          planning_.grow({.terms = 1}, item.value.position);
          unique = name.path[0] + std::to_string(number);
        }
        const bool isRenamed = unique != name.path[0];
        items_.push_back({std::move(name), isRenamed ? std::optional(unique) : std::nullopt});
      }
    }
  }

  void bindItems(const Binder& binder) {
    for (const auto& [node, alias] : items_) {
      auto name = node.kind == NodeKind::Name ? node.path.back() : fmt::format("EXPR${}", outputs_.size());
      auto key = grouping_ ? grouping_->findConstantKey(node) : std::nullopt;
      outputs_.push_back({alias.value_or(std::move(name)), key ? std::move(*key) : binder.bindRoot(node)});
    }
  }

  Expr bindHaving(const Binder& results) {
    auto binder = results.in("HAVING");
    binder.windows = nullptr;
    auto condition = binder.bindCondition(*select_.having);
    if (windows_.isReadBy(condition)) {
      failAt(select_.having->position, "HAVING cannot read a window function; filter outside a subquery");
    }
    return condition;
  }

  /// The subquery runs once for all outer rows, so what it does to a set of rows must keep theirs apart.
  void carryCorrelation() {
    if (!windows_.empty()) {
      failAt(query_.position, "Window functions are not supported in a subquery that reads the outer row");
    }
    if (!grouping_) {
      return;
    }
    if (grouping_->hasTotal()) {
      if (select_.having || select_.groupBy || !groupSubqueries_.empty()) {
        failAt(query_.position,
               "A total over rows that the outer row picks cannot have HAVING, grouping sets or a subquery "
               "beside it");
      }
      correlation_->valueWithoutRows = grouping_->withoutRows(outputs_.at(0).value.expr);
    }
    groupByCorrelation(
        *correlation_, [&](Typed key) { return grouping_->addHiddenKey(std::move(key)); }, query_.position);
  }

  void removeDuplicates() {
    auto& distinct = makeDistinct(relation_, planning_, "DISTINCT", query_.position);
    if (isCorrelated()) {
      groupByCorrelation(
          *correlation_, [&](Typed key) { return addKey(distinct, std::move(key), planning_); },
          query_.position);
    }
    for (std::size_t at = 0; at < sortValues_.size(); ++at) {
      if (!readFromDistinct(sortValues_[at].expr, false)) {
        failAt(query_.orderBy[at].key.position,
               "With DISTINCT, ORDER BY can read only what is in the select list");
      }
    }
  }

  /// Rewrites an expression of the rows before DISTINCT for those after it. False if they do not suffice.
  bool readFromDistinct(Expr& expr, bool isArgument) const {
    for (std::size_t at = 0; at < outputs_.size(); ++at) {
      if ((!isArgument || expr.kind != Expr::Kind::Literal) && isSameExpr(expr, outputs_[at].value.expr)) {
        expr = relation_.attributes[at].value.expr;
        return true;
      }
    }
    return expr.kind != Expr::Kind::Column && std::ranges::all_of(expr.arguments, [&](Expr& argument) {
             return readFromDistinct(argument, true);
           });
  }

  void sort() {
    std::vector<SortKey> keys;
    for (std::size_t at = 0; at < sortValues_.size(); ++at) {
      const auto& value = sortValues_[at];
      const auto& key = keys.emplace_back(sortKeyOf(query_.orderBy[at], value, relation_.plan, planning_));
      for (auto& attribute : relation_.attributes) {
        if (value.expr.kind == Expr::Kind::Call && isSameExpr(attribute.value.expr, value.expr)) {
          attribute.value.expr = Expr::column(key.column);
        }
      }
    }
    orderBy(relation_, std::move(keys));
  }

  const ast::Query& query_;
  const ast::Select& select_;
  Planning& planning_;
  Correlation* correlation_;
  Relation relation_;
  Attributes inputs_;
  Binder rows_;
  std::vector<ast::SelectItem> items_;
  std::optional<Grouping> grouping_;
  Windows windows_;
  std::vector<RightSide> rowSubqueries_;
  std::vector<RightSide> groupSubqueries_;
  Attributes outputs_;
  std::vector<Typed> sortValues_;
};

}  // namespace

Relation planSelect(const ast::Query& query, Scope scope, Correlation* correlation) {
  return SelectPlanner(query, scope, correlation).plan();
}

}  // namespace henge::sql::planner
