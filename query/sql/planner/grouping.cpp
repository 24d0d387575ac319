#include "query/sql/planner/grouping.hpp"

#include "base/codec.hpp"
#include "query/aggregate/aggregator.hpp"
#include "query/expression/batch.hpp"

namespace henge::sql::planner {
namespace {

constexpr std::size_t kMaxKeysAndAggregators = 4096;
constexpr std::size_t kMaxGroupingArguments = 63;

void checkRoomIn(const Aggregate& aggregate, ast::Position position) {
  if (aggregate.keys.size() + aggregate.aggregators.size() == kMaxKeysAndAggregators) {
    failAt(position, "A query has at most {} keys and aggregates", kMaxKeysAndAggregators);
  }
}

/// Null unless `name` is an alias of the select list for something that can be a key.
const ast::Node* aliasedBy(const ast::Node& name, std::span<const ast::SelectItem> items) {
  const auto found = std::ranges::find_if(items, [&](const ast::SelectItem& item) {
    return name.kind == NodeKind::Name && name.path.size() == 1 && item.alias == name.path[0] &&
           !hasAggregate(item.value);
  });
  return found == items.end() ? nullptr : &found->value;
}

/// Within an expression a column comes before an alias, so that `FLOOR(x) AS x ... GROUP BY FLOOR(x)` works.
void expandAliases(ast::Node& node, std::span<const ast::SelectItem> items, const Binder& rows) {
  for (auto& argument : node.arguments) {
    const auto* aliased = aliasedBy(argument, items);
    if (aliased != nullptr && findAttribute(argument, *rows.attributes) == nullptr) {
      // Binding it counts its terms before they are copied.
      std::ignore = rows.bind(*aliased);
      argument = *aliased;
    } else {
      expandAliases(argument, items, rows);
    }
  }
}

ast::Node expandKey(ast::Node key, std::span<const ast::SelectItem> items, const Binder& rows) {
  if (const auto place = ordinalOf(key, items.size())) {
    return items[*place].value;
  }
  if (const auto* aliased = aliasedBy(key, items)) {
    return *aliased;
  }
  expandAliases(key, items, rows);
  return key;
}

Expr resultWithoutRows(const AggregatorSpec& aggregator) {
  const auto function = makeAggregator(aggregator);
  const auto untouched = function->makeAccumulator(true);
  untouched->resize(1);
  const auto result = untouched->results(std::array<std::uint32_t, 1>{});
  return isNumeric(result->type()) ? Expr::literal(expression::Batch::of(*result).valueAt(0)) : Expr();
}

}  // namespace

bool isAggregateCall(const ast::Node& node) {
  return node.kind == NodeKind::Call && !node.over &&
         (node.name == "GROUPING" || isAggregateFunction(node.name));
}

bool hasAggregate(const ast::Node& node) {
  return isAggregateCall(node) || (node.over && hasAggregate(*node.over)) ||
         (node.filter && hasAggregate(*node.filter)) ||
         std::ranges::any_of(node.arguments,
                             [](const ast::Node& argument) { return hasAggregate(argument); });
}

bool hasAggregate(const ast::Window& window) {
  return std::ranges::any_of(window.partitionBy, [](const ast::Node& key) { return hasAggregate(key); }) ||
         std::ranges::any_of(window.orderBy,
                             [](const ast::OrderItem& item) { return hasAggregate(item.key); });
}

Typed bindAggregate(const ast::Node& call, Binder binder, const AddAggregator& add) {
  binder.isInAggregate = true;
  if (call.ignoresNulls) {
    failAt(call.position, "{} takes no IGNORE NULLS", call.name);
  }
  AggregateCall bound{.name = call.name, .distinct = call.distinct};
  const bool countsRows = call.name == "COUNT" && !call.distinct && call.arguments.size() == 1 &&
                          call.arguments[0].kind == NodeKind::Star;
  for (const auto& argument : countsRows ? std::span<const ast::Node>() : call.arguments) {
    for (const auto& member : call.name == "COUNT" ? membersOf(argument) : std::span(&argument, 1)) {
      bound.arguments.push_back(binder.bindRoot(member));
    }
  }
  if (call.filter) {
    bound.filter = binder.in("FILTER").bindCondition(*call.filter);
  }
  if (const auto time = std::ranges::find(*binder.attributes, kTimeColumn, &Attribute::name);
      time != binder.attributes->end() && binder.grouping == nullptr) {
    bound.rowTime = time->value.expr;
  }
  return blaming(call.position,
                 [&] { return callAggregate(std::move(bound), add, binder.planning->settings()); });
}

Grouping::Grouping(const Binder& rows, const std::optional<ast::GroupBy>& groupBy,
                   std::span<const ast::SelectItem> items)
    : rows_(rows),
      items_(items),
      sets_(groupBy ? groupBy->sets.size() : 1),
      setColumn_(rows.planning->freshName()) {
  if (!groupBy) {
    return;
  }
  const auto binder = rows_.in("GROUP BY");
  std::vector<std::size_t> places;
  for (const auto& written : groupBy->keys) {
    auto key = expandKey(written, items, binder);
    places.push_back(placeOf(key));
    if (places.back() < keys_.size()) {
      continue;
    }
    checkRoomIn(aggregate_, written.position);
    auto value = binder.bindRoot(key);
    checkComparable(value.type, "GROUP BY", written.position);
    keys_.push_back({std::move(key), addKey(aggregate_, std::move(value), *rows_.planning)});
    rows_.planning->grow({.terms = sets_.size()}, written.position);
  }
  for (std::size_t set = 0; set < sets_.size(); ++set) {
    for (const auto written : groupBy->sets[set]) {
      sets_[set].insert(places[written]);
    }
  }
}

bool Grouping::isSame(const ast::Node& left, const ast::Node& right) const {
  if (left.kind != right.kind) {
    return false;
  }
  if (left.kind == NodeKind::Name) {
    const auto* one = findAttribute(left, *rows_.attributes);
    const auto* other = findAttribute(right, *rows_.attributes);
    return one != nullptr && other != nullptr && one->value.type == other->value.type &&
           (one == other || (one->value.expr.kind == Expr::Kind::Column && one->name == other->name &&
                             isSameExpr(one->value.expr, other->value.expr)));
  }
  if (left.kind == NodeKind::Parameter) {
    return isSameExpr(rows_.planning->valueOf(left).expr, rows_.planning->valueOf(right).expr);
  }
  return left.name == right.name && left.value == right.value && left.type == right.type &&
         left.query == right.query && left.over == right.over && left.filter == right.filter &&
         std::ranges::equal(left.arguments, right.arguments,
                            [&](const ast::Node& one, const ast::Node& other) { return isSame(one, other); });
}

std::size_t Grouping::placeOf(const ast::Node& node) const {
  return std::ranges::find_if(keys_, [&](const Key& key) { return isSame(key.written, node); }) -
         keys_.begin();
}

std::optional<Typed> Grouping::findKey(const ast::Node& node) const {
  // A constant stays one, since functions need some of their arguments so.
  if (node.kind == NodeKind::Literal || node.kind == NodeKind::Parameter) {
    return std::nullopt;
  }
  const auto place = placeOf(node);
  return place < keys_.size() ? std::optional(keys_[place].grouped) : std::nullopt;
}

std::optional<Typed> Grouping::findConstantKey(const ast::Node& node) const {
  const auto place = hasSubtotals() ? placeOf(node) : keys_.size();
  return place < keys_.size() ? std::optional(keys_[place].grouped) : std::nullopt;
}

Typed Grouping::bind(const ast::Node& aggregateCall) {
  if (aggregateCall.name == "GROUPING") {
    return bindGroupingFlags(aggregateCall);
  }
  return bindAggregate(aggregateCall, rows_.in("another aggregate function"), [&](AggregatorSpec aggregator) {
    auto& name = aggregatorNames_[codec::encode(aggregator)];
    if (name.empty()) {
      checkRoomIn(aggregate_, aggregateCall.position);
      name = aggregator.name = rows_.planning->freshName();
      aggregate_.aggregators.push_back(std::move(aggregator));
    }
    return name;
  });
}

Typed Grouping::bindGroupingFlags(const ast::Node& call) {
  if (call.arguments.empty() || call.arguments.size() > kMaxGroupingArguments || call.distinct ||
      call.filter) {
    failAt(call.position, "GROUPING takes 1 to {} keys of GROUP BY, and nothing else", kMaxGroupingArguments);
  }
  std::vector<Value> flags(sets_.size(), std::int64_t{0});
  for (const auto& argument : call.arguments) {
    const auto place = placeOf(argument.kind == NodeKind::Literal || placeOf(argument) < keys_.size()
                                   ? argument
                                   : expandKey(argument, items_, rows_));
    if (place == keys_.size()) {
      failAt(argument.position, "An argument of GROUPING must be a key of GROUP BY");
    }
    for (std::size_t set = 0; set < sets_.size(); ++set) {
      flags[set] = (2 * std::get<std::int64_t>(flags[set])) + (sets_[set].contains(place) ? 0 : 1);
    }
  }
  rows_.planning->grow({.terms = sets_.size()}, call.position);
  return {hasSubtotals()
              ? Expr::call("array_offset", {Expr::array(flags, ValueType::Long), Expr::column(setColumn_)})
              : Expr::literal(flags[0]),
          {TypeKind::Bigint}};
}

Typed Grouping::addHiddenKey(Typed key) {
  return addKey(aggregate_, std::move(key), *rows_.planning);
}

bool Grouping::hasSubtotals() const {
  return sets_.size() > 1;
}

bool Grouping::hasTotal() const {
  return std::ranges::any_of(sets_, [](const auto& set) { return set.empty(); });
}

Expr Grouping::withoutRows(Expr expr) const {
  forEachNode(expr, [&](Expr& node) {
    for (const auto& aggregator : aggregate_.aggregators) {
      if (node.kind == Expr::Kind::Column && node.name == aggregator.name) {
        node = resultWithoutRows(aggregator);
      }
    }
  });
  return expr;
}

/// Subtotals merge the states of the finest groups, so the rows are read once.
void Grouping::addSubtotals(Plan& plan) const {
  auto phase = aggregate_;
  phase.phase = Aggregate::Phase::Partial;
  plan.then(phase);
  Expand expand;
  for (const auto& set : sets_) {
    Compute variant{{{setColumn_, Expr::literal(std::ssize(expand.variants))}}};
    for (std::size_t key = 0; key < keys_.size(); ++key) {
      if (!set.contains(key)) {
        variant.columns.push_back({aggregate_.keys[key].name, {}});
      }
    }
    expand.variants.push_back(std::move(variant));
  }
  plan.then(std::move(expand));
  phase.phase = Aggregate::Phase::Final;
  phase.keys.push_back({setColumn_, {}, ValueType::Long});
  plan.then(std::move(phase));
}

void Grouping::applyTo(Relation& relation) {
  settleOrder(relation);
  auto& plan = relation.plan;
  if (hasSubtotals()) {
    addSubtotals(plan);
    relation.order.push_back({setColumn_});
  } else {
    plan.then(aggregate_);
  }
  for (const auto& key : aggregate_.keys) {
    relation.order.push_back({key.name});
  }
  if (!hasTotal() || aggregate_.keys.size() > keys_.size()) {
    return;
  }
  plan.then(FillBuckets{{}, {kEternity}, aggregate_.aggregators, true});
  if (hasSubtotals()) {
    // The row that stands for no rows has no set, and belongs to each that is empty.
    std::vector<Value> totals;
    for (std::size_t set = 0; set < sets_.size(); ++set) {
      if (sets_[set].empty()) {
        totals.emplace_back(static_cast<std::int64_t>(set));
      }
    }
    const auto set = Expr::column(setColumn_);
    plan.then(Unnest{
        {setColumn_, Expr::call("if", {Expr::call("isnull", {set}), Expr::array(totals, ValueType::Long),
                                       Expr::call("array", {set})})}});
  }
}

}  // namespace henge::sql::planner
