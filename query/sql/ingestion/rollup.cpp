#include "query/sql/ingestion/rollup.hpp"

#include "query/aggregators/registry.hpp"
#include "query/plan/optimizer/time_conditions.hpp"

namespace henge::sql {
namespace {

/// The aggregation whose groups are a plan's rows, and what is computed from them.
class Groups {
 public:
  explicit Groups(const Plan& plan) {
    if (aggregate_ = plan.as<Aggregate>(); aggregate_ != nullptr) {
      std::ranges::transform(aggregate_->keys, std::inserter(ofKeys_, ofKeys_.end()), &GroupKey::name);
      return;
    }
    if (!keepsGroups(plan)) {
      return;
    }
    *this = Groups(plan.inputs[0]);
    if (const auto* compute = plan.as<Compute>()) {
      for (const auto& [name, expr] : compute->columns) {
        computed_[name] = &expr;
        if (readsOnlyKeys(expr)) {
          ofKeys_.insert(name);
        }
      }
    }
  }

  /// Null if the rows are no groups.
  [[nodiscard]] const Aggregate* aggregate() const { return aggregate_; }

  [[nodiscard]] bool readsOnlyKeys(const Expr& expr) const {
    return std::ranges::includes(ofKeys_, columnsOf(expr));
  }

  /// The key that the expression gives, perhaps as a multi-value string. Null if there is none.
  [[nodiscard]] const GroupKey* keyOf(const Expr& expr) const {
    const auto& value = definitionOf(expr);
    if (value.isCallOf("convert") && value.arguments[0].isCallOf("array_to_mv")) {
      return keyOf(value.arguments[0].arguments[0]);
    }
    const auto found = std::ranges::find(aggregate_->keys, value.name, &GroupKey::name);
    return value.kind == Expr::Kind::Column && found != aggregate_->keys.end() ? &*found : nullptr;
  }

  /// The aggregator whose result or state the expression gives. Null if there is none.
  [[nodiscard]] const AggregatorSpec* aggregatorOf(const Expr& expr) const {
    const auto& value = definitionOf(expr);
    // SQL makes a whole number of the estimate of a theta sketch.
    if (value.isCallOf("cast") && value.arguments[0].isCallOf("round")) {
      const auto* rounded = aggregatorOf(value.arguments[0].arguments[0]);
      return rounded != nullptr && rounded->function == "thetaSketch" ? rounded : nullptr;
    }
    const auto found = std::ranges::find_if(aggregate_->aggregators, [&](const AggregatorSpec& aggregator) {
      return value.name == aggregator.name || value.name == stateColumnOf(aggregator.name);
    });
    return value.kind == Expr::Kind::Column && found != aggregate_->aggregators.end() ? &*found : nullptr;
  }

 private:
  static bool keepsGroups(const Plan& plan) {
    const auto* join = plan.as<HashJoin>();
    return plan.is<Compute, Filter>() || plan.is<Sort, Limit>() || plan.is<Window, FillBuckets>() ||
           (join != nullptr && (join->mark || join->matchesOnce));
  }

  [[nodiscard]] const Expr& definitionOf(const Expr& expr) const {
    const auto found = expr.kind == Expr::Kind::Column ? computed_.find(expr.name) : computed_.end();
    return found == computed_.end() ? expr : definitionOf(*found->second);
  }

  const Aggregate* aggregate_ = nullptr;
  std::map<std::string, const Expr*> computed_;
  /// The keys, and the columns that are computed from nothing else.
  ColumnNames ofKeys_;
};

/// ANY_VALUE is stored finished, as in Druid.
bool canBeMetric(const AggregatorSpec& aggregator) {
  const auto& functions = aggregatorFunctions();
  return !aggregator.function.ends_with("Any") && std::ranges::any_of(functions, [&](const auto& named) {
    return named.first == aggregator.function;
  });
}

AggregatorSpec metricOf(AggregatorSpec aggregator, const std::string& name) {
  aggregator.name = name;
  return combinerOf(aggregator);
}

/// For a state that no aggregation of the statement gives as it is, such as a copied column.
AggregatorSpec metricOfType(const planner::Attribute& attribute) {
  for (const auto& [name, function] : aggregatorFunctions()) {
    if (!function.storedType.empty() && function.storedType == attribute.value.type.complexName) {
      return metricOf({.name = {}, .function = std::string(name)}, attribute.name);
    }
  }
  const auto& type = attribute.value.type;
  fail(ErrorKind::InvalidInput, "Column [{}] is of type {}, which cannot be stored{}",
       excerpt(attribute.name), nameOf(type),
       type.complexName == "json" ? "; pick its values with a flattenSpec" : "");
}

RollupSpec rollupOfGroups(planner::Attributes& attributes, const Groups& groups, bool finalizes) {
  RollupSpec rollup{!finalizes, Granularity::every(1ms)};
  std::set<const GroupKey*> shownKeys;
  for (auto& attribute : attributes) {
    auto& value = attribute.value;
    const auto* aggregator = attribute.name == kTimeColumn ? nullptr : groups.aggregatorOf(value.expr);
    if (aggregator != nullptr && canBeMetric(*aggregator) &&
        (!finalizes || value.type.kind == TypeKind::Complex)) {
      rollup.metrics.push_back(metricOf(*aggregator, attribute.name));
      if (auto stored = storedTypeName(*aggregator); !stored.empty()) {
        value = {Expr::column(stateColumnOf(aggregator->name)),
                 typeOfStored(ValueType::State, std::move(stored))};
      }
    } else if (const auto* key = groups.keyOf(value.expr)) {
      shownKeys.insert(key);
      if (attribute.name == kTimeColumn && key->expr.isCallOf("timestamp_floor")) {
        rollup.granularity = optimizer::granularityOf(key->expr).value_or(rollup.granularity);
      }
    } else {
      rollup.enabled =
          rollup.enabled && value.type.kind != TypeKind::Complex && groups.readsOnlyKeys(value.expr);
    }
  }
  rollup.enabled = rollup.enabled && std::ranges::all_of(groups.aggregate()->keys, [&](const GroupKey& key) {
                     return shownKeys.contains(&key) || key.expr.kind == Expr::Kind::Literal;
                   });
  if (!rollup.enabled) {
    rollup.granularity = Granularity::every(1ms);
    std::erase_if(rollup.metrics,
                  [](const AggregatorSpec& metric) { return storedTypeName(metric).empty(); });
  }
  return rollup;
}

}  // namespace

RollupSpec planRollup(planner::Relation& relation, bool finalizes) {
  const Groups groups(relation.plan);
  auto rollup = groups.aggregate() != nullptr ? rollupOfGroups(relation.attributes, groups, finalizes)
                                              : RollupSpec{false, Granularity::every(1ms)};
  for (const auto& attribute : relation.attributes) {
    if (attribute.value.type.kind == TypeKind::Complex && rollup.findMetric(attribute.name) == nullptr) {
      rollup.metrics.push_back(metricOfType(attribute));
    }
  }
  return rollup;
}

}  // namespace henge::sql
