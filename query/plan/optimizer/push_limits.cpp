#include <ranges>

#include "query/aggregate/aggregator.hpp"
#include "query/plan/optimizer/expr_tools.hpp"
#include "query/plan/optimizer/rules.hpp"

namespace henge::optimizer {
namespace {

using RowCount = std::optional<std::uint64_t>;

RowCount fewerOf(RowCount one, RowCount other) {
  return one && other ? std::min(one, other) : std::max(one, other);
}

/// The scan whose time is in that column of the plan's rows, and whose order they keep. Null if none is.
Scan* scanWithTimeIn(Plan& plan, std::string column) {
  if (auto* scan = plan.as<Scan>()) {
    return column == kTimeColumn ? scan : nullptr;
  }
  bool passes = plan.is<Filter, Project>();
  if (const auto* compute = plan.as<Compute>()) {
    passes = true;
    for (const auto& [name, expr] : std::views::reverse(compute->columns)) {
      if (name == column) {
        passes = passes && expr.kind == Expr::Kind::Column;
        column = expr.name;
      }
    }
  } else if (const auto* unnest = plan.as<Unnest>()) {
    passes = unnest->column.name != column;
  } else if (const auto* join = plan.as<HashJoin>()) {
    passes = !join->keepsRight && !column.starts_with(join->rightPrefix) && column != join->mark;
  }
  return passes ? scanWithTimeIn(plan.inputs[0], std::move(column)) : nullptr;
}

/// False unless the plan's sort is by time alone, and its scan now gives that order.
bool leaveSortToScan(Plan& plan) {
  const Sort& sort = *plan.as<Sort>();
  Scan* scan =
      sort.keys.size() == 1 && !sort.limit ? scanWithTimeIn(plan.inputs[0], sort.keys[0].column) : nullptr;
  if (scan == nullptr) {
    return false;
  }
  scan->order = sort.keys[0].order.descending ? RowOrder::NewestFirst : RowOrder::OldestFirst;
  plan.dropStep();
  return true;
}

/// Of the columns computed just below a sort with a limit, takes out those that it does not need, which are
/// then computed only for the rows that it keeps.
Compute takeUnsorted(Compute& compute, const Sort& sort) {
  ColumnNames seen;
  for (const auto& [name, expr] : compute.columns) {
    addColumnsOf(expr, seen);
    if (!seen.insert(name).second) {
      return {};  // A name with two meanings ties the columns to their order.
    }
  }
  ColumnNames needed;
  for (const SortKey& key : sort.keys) {
    needed.insert(key.column);
  }
  for (const auto& [name, expr] : std::views::reverse(compute.columns)) {
    if (needed.contains(name)) {
      addColumnsOf(expr, needed);
    }
  }
  const auto unsorted = std::ranges::stable_partition(
      compute.columns, [&](const auto& each) { return needed.contains(each.name); });
  Compute later{{std::move_iterator(unsorted.begin()), std::move_iterator(unsorted.end())}};
  compute.columns.erase(unsorted.begin(), unsorted.end());
  return later;
}

/// How many rows of its first input the step needs in order to give `wanted`.
RowCount inputRowsFor(const Plan& plan, RowCount wanted) {
  if (const auto* limit = plan.as<Limit>()) {
    return rowsNeededBy({limit->offset, fewerOf(limit->count, wanted)});
  }
  const auto* join = plan.as<HashJoin>();
  const bool keepsAllRows = plan.is<Compute, Project, UnionAll>() ||
                            (join != nullptr && (join->keepsLeft || join->mark) && !join->keepsRight);
  return keepsAllRows ? wanted : std::nullopt;
}

/// `needsSort` is for steps that a scan's order would not serve. Aggregators take rows by their segments, and
/// a window would find tied rows reversed.
void pushLimit(Plan& plan, RowCount wanted, bool needsSort) {
  if (plan.is<Sort>() && !needsSort && leaveSortToScan(plan)) {
    pushLimit(plan, wanted, needsSort);
    return;
  }
  if (auto* scan = plan.as<Scan>()) {
    scan->rowsWanted = fewerOf(scan->rowsWanted, wanted);
  }
  const auto* aggregate = plan.as<Aggregate>();
  needsSort = needsSort || plan.is<Window>() || (aggregate != nullptr && readsOrder(*aggregate));
  for (Plan& input : plan.inputs) {
    const bool isRightSide = plan.is<HashJoin>() && &input != plan.inputs.data();
    pushLimit(input, isRightSide ? std::nullopt : inputRowsFor(plan, wanted), needsSort);
  }
  if (auto* sort = plan.as<Sort>(); sort != nullptr && wanted && !sort->limitsEachBucket) {
    sort->limit = fewerOf(sort->limit, wanted);
    if (auto* compute = plan.inputs[0].as<Compute>()) {
      plan.then(takeUnsorted(*compute, *sort));
    }
  }
}

}  // namespace

void pushLimits(Plan& plan) {
  pushLimit(plan, std::nullopt, false);
}

}  // namespace henge::optimizer
