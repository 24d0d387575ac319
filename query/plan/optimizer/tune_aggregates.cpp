#include "query/aggregate/aggregator.hpp"
#include "query/plan/optimizer/expr_tools.hpp"
#include "query/plan/optimizer/rules.hpp"
#include "query/plan/optimizer/time_conditions.hpp"

namespace henge::optimizer {
namespace {

/// Takes into the aggregation the step below it, if that only names or computes columns. Over a bare scan it
/// reads the segments in place and in parallel.
bool absorbInput(Plan& plan, Inliner& inliner) {
  Plan& input = plan.inputs[0];
  Plan::Step absorbing = plan.step;
  bool isValid = true;
  if (const auto* project = input.as<Project>()) {
    forEachExpr(absorbing, [&](Expr& expr) { isValid = isValid && readsOnly(expr, project->columns); });
  } else if (const auto* compute = input.as<Compute>()) {
    // Time buckets, and the first and last aggregators, read the time without an expression.
    isValid = std::ranges::count(compute->columns, kTimeColumn, &NamedExpr::name) == 0;
    forEachExpr(absorbing, [&](Expr& expr) {
      auto inlined = isValid ? inliner.through(*compute, expr) : std::nullopt;
      isValid = inlined.has_value();
      expr = std::move(inlined).value_or(Expr());
    });
  } else {
    return false;
  }
  if (isValid) {
    plan.step = std::move(absorbing);
    input.dropStep();
  }
  return isValid;
}

/// Each input is aggregated where it is stored, and only the groups are united.
void splitOverUnion(Plan& plan) {
  Aggregate partial = *plan.as<Aggregate>();
  partial.phase = Aggregate::Phase::Partial;
  for (Plan& part : plan.inputs[0].inputs) {
    part.then(partial);
  }
  if (plan.as<Aggregate>()->phase == Aggregate::Phase::Partial) {
    plan.dropStep();
  } else {
    plan.as<Aggregate>()->phase = Aggregate::Phase::Final;
  }
}

bool affordsCopies(Plan::Step& step, std::size_t copies, Inliner& inliner) {
  bool affords = true;
  forEachExpr(step, [&](Expr& expr) { affords = affords && inliner.affords(expr, copies); });
  return affords;
}

bool needsOnlyEdges(const Aggregate& aggregate) {
  return aggregate.keys.empty() && aggregate.granularity.isAll() &&
         std::ranges::all_of(aggregate.aggregators, [](const AggregatorSpec& aggregator) {
           return (aggregator.function == "longMin" || aggregator.function == "longMax") &&
                  aggregator.input && isTimeColumn(*aggregator.input) && !aggregator.filter;
         });
}

/// A bucket is a range of rows, found by search, where a key would be computed for each row.
void bucketByTime(Plan& plan) {
  auto& aggregate = *plan.as<Aggregate>();
  if (aggregate.phase != Aggregate::Phase::Whole || !aggregate.granularity.isAll()) {
    return;
  }
  for (auto key = aggregate.keys.begin(); key != aggregate.keys.end(); ++key) {
    const bool floorsTime = key->expr.isCallOf("timestamp_floor") && isTimeColumn(key->expr.arguments[0]);
    if (auto granularity = floorsTime ? granularityOf(key->expr) : std::nullopt) {
      Compute naming{{{key->name, Expr::column(kBucketColumn)}}};
      aggregate.granularity = std::move(*granularity);
      aggregate.keys.erase(key);
      plan.then(std::move(naming));
      return;
    }
  }
}

bool readsRows(const Plan& plan) {
  return plan.is<Aggregate>() && plan.as<Aggregate>()->phase != Aggregate::Phase::Final;
}

void tune(Plan& plan, Inliner& inliner) {
  for (bool hasChanged = readsRows(plan); hasChanged;) {
    hasChanged = absorbInput(plan, inliner);
  }
  if (readsRows(plan) && plan.inputs[0].is<UnionAll>() && !readsOrder(*plan.as<Aggregate>()) &&
      affordsCopies(plan.step, plan.inputs[0].inputs.size(), inliner)) {
    splitOverUnion(plan);
  }
  if (auto* scan = readsRows(plan) ? plan.inputs[0].as<Scan>() : nullptr) {
    scan->edgesOnly = needsOnlyEdges(*plan.as<Aggregate>());
    bucketByTime(plan);
    return;
  }
  for (Plan& input : plan.inputs) {
    tune(input, inliner);
  }
}

}  // namespace

void tuneAggregates(Plan& plan) {
  Inliner inliner;
  tune(plan, inliner);
}

}  // namespace henge::optimizer
