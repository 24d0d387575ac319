#include <ranges>

#include "query/aggregate/aggregator.hpp"
#include "query/plan/rewrites.hpp"

namespace henge {
namespace {

/// What later steps need of a step's rows.
struct Needs {
  /// Null for all but states.
  std::optional<ColumnNames> columns;
  bool order = true;
  bool bulk = false;

  [[nodiscard]] bool has(std::string_view name) const {
    return columns ? columns->contains(name) : !name.starts_with(kStatePrefix);
  }
  void add(const Expr& expr) {
    if (columns) {
      addColumnsOf(expr, *columns);
    }
  }
  void add(std::string_view name) { add(Expr::column(name)); }
  void add(const AggregatorSpec& aggregator) {
    for (const auto* expr : {&aggregator.input, &aggregator.filter, &aggregator.time}) {
      if (*expr) {
        add(**expr);
      }
    }
  }
  void remove(const std::string& name) {
    if (columns) {
      columns->erase(name);
    }
  }
};

void keepNeededStates(std::vector<AggregatorSpec>& aggregators, const Needs& needs) {
  for (auto& aggregator : aggregators) {
    aggregator.keepsState = needs.has(stateColumnOf(aggregator.name));
  }
}

ColumnNames readByCondition(const HashJoin& join) {
  return join.condition ? columnsOf(*join.condition) : ColumnNames();
}

bool isNeeded(const WindowFunction& function, const Needs& needs) {
  const auto& aggregator = function.aggregator;
  return aggregator ? needs.has(aggregator->name) || needs.has(stateColumnOf(aggregator->name))
                    : needs.has(function.name);
}

// Each of these is given what is needed of a step, and leaves what that needs of its first input.

void narrow(Scan& scan, Needs& needs) {
  scan.inBulk = needs.bulk;
  if (scan.order != RowOrder::Stored) {
    needs.add(kTimeColumn);
  }
  if (needs.columns) {
    scan.columns.emplace(needs.columns->begin(), needs.columns->end());
  }
}

void narrow(Aggregate& aggregate, Needs& needs) {
  keepNeededStates(aggregate.aggregators, needs);
  needs = {.columns = ColumnNames(), .order = readsOrder(aggregate), .bulk = true};
  for (const auto& key : aggregate.keys) {
    needs.add(key.expr);
  }
  for (const auto& aggregator : aggregate.aggregators) {
    needs.add(aggregator);
  }
  if (needs.order || !aggregate.granularity.isAll()) {
    needs.add(kTimeColumn);
  }
}

void narrow(CountValues& count, Needs& needs) {
  needs = {.columns = std::nullopt, .order = false, .bulk = true};
  if (!count.dimensions.empty()) {
    needs.columns = ColumnNames{std::string(kTimeColumn)};
  }
  for (const auto& dimension : count.dimensions) {
    needs.add(dimension.expr);
  }
}

void narrow(FillBuckets& fill, Needs& needs) {
  keepNeededStates(fill.aggregators, needs);
  needs.add(kBucketColumn);
}

void narrow(GrandTotal& total, Needs& needs) {
  for (const auto& aggregator : total.aggregators) {
    needs.add(stateColumnOf(aggregator.name));
  }
}

void narrow(Compute& compute, Needs& needs) {
  std::vector<NamedExpr> needed;
  for (auto& column : std::views::reverse(compute.columns)) {
    if (needs.has(column.name)) {
      needs.remove(column.name);
      needs.add(column.expr);
      needed.push_back(std::move(column));
    }
  }
  std::ranges::reverse(needed);
  compute.columns = std::move(needed);
}

void narrow(Project& project, Needs& needs) {
  std::erase_if(project.columns, [&](const auto& name) { return !needs.has(name); });
  needs.columns.emplace(project.columns.begin(), project.columns.end());
}

void narrow(Filter& filter, Needs& needs) {
  needs.add(filter.condition);
  needs.bulk = true;
}

void narrow(Within& /*within*/, Needs& needs) {
  needs.add(kTimeColumn);
}

void narrow(Unnest& unnest, Needs& needs) {
  needs.remove(unnest.column.name);
  needs.add(unnest.column.expr);
  needs.bulk = true;
}

void narrow(HashJoin& join, Needs& needs) {
  const auto isRight = [&](const std::string& name) { return name.starts_with(join.rightPrefix); };
  if (join.mark) {
    needs.remove(*join.mark);
  } else if (needs.columns) {
    std::erase_if(*needs.columns, isRight);
  }
  for (const auto& name : readByCondition(join)) {
    if (!isRight(name)) {
      needs.add(name);
    }
  }
  for (const auto& key : join.keys) {
    needs.add(key.left);
  }
  needs.bulk = true;
}

void narrow(Window& window, Needs& needs) {
  std::erase_if(window.functions, [&](const auto& function) { return !isNeeded(function, needs); });
  for (auto& function : window.functions) {
    if (auto& aggregator = function.aggregator) {
      aggregator->keepsState = needs.has(stateColumnOf(aggregator->name));
      needs.remove(stateColumnOf(aggregator->name));
    }
    needs.remove(function.aggregator ? function.aggregator->name : function.name);
  }
  for (const auto& function : window.functions) {
    needs.add(function.input.value_or(Expr()));
    needs.add(function.fallback.value_or(Expr()));
    if (const auto& aggregator = function.aggregator) {
      needs.add(*aggregator);
      if (!aggregator->time && makeAggregator(*aggregator)->traits().readsOrder) {
        needs.add(kTimeColumn);
      }
    }
  }
  for (const auto& name : window.partitionBy) {
    needs.add(name);
  }
  for (const auto& key : window.orderBy) {
    needs.add(key.column);
  }
  needs.order = true;
}

void narrow(Sort& sort, Needs& needs) {
  for (const auto& key : sort.keys) {
    needs.add(key.column);
  }
  // Ties keep the order in which they come.
  needs.order = true;
}

void narrow(Limit& limit, Needs& needs) {
  needs.order = needs.order || limit.offset > 0 || limit.count;
}

template <class Step>
void narrow(Step& /*step*/, Needs& /*needs*/) {}

Needs needsOfRight(const HashJoin& join, const Needs& needs) {
  Needs right{.columns = std::nullopt, .order = needs.order && !join.mark, .bulk = true};
  if (auto read = join.mark ? ColumnNames() : needs.columns) {
    read->merge(readByCondition(join));
    right.columns.emplace();
    for (const auto& name : *read) {
      if (name.starts_with(join.rightPrefix)) {
        right.add(name.substr(join.rightPrefix.size()));
      }
    }
  }
  for (const auto& key : join.keys) {
    right.add(key.right);
  }
  return right;
}

bool isIdle(const Plan& plan, const Needs& needs) {
  if (const auto* window = plan.as<Window>()) {
    return std::ranges::none_of(window->functions, [&](const auto& each) { return isNeeded(each, needs); });
  }
  return plan.is<Sort>() && !plan.as<Sort>()->limit && !needs.order;
}

void prune(Plan& plan, Needs needs) {
  while (isIdle(plan, needs)) {
    plan.dropStep();
  }
  if (const auto* join = plan.as<HashJoin>()) {
    prune(plan.inputs[1], needsOfRight(*join, needs));
  } else {
    for (auto& input : std::views::drop(plan.inputs, 1)) {
      prune(input, needs);
    }
  }
  std::visit([&](auto& step) { narrow(step, needs); }, plan.step);
  if (!plan.inputs.empty()) {
    prune(plan.inputs[0], std::move(needs));
  }
}

}  // namespace

void pruneColumns(Plan& plan, std::optional<ColumnNames> outputs) {
  prune(plan, {std::move(outputs)});
}

}  // namespace henge
