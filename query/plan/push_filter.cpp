#include "query/filter/conditions.hpp"
#include "query/plan/rewrites.hpp"

namespace henge {
namespace {

/// Whether the step's first input can be filtered in its place.
bool letsThrough(const Plan& plan, const Expr& condition) {
  const auto read = columnsOf(condition);
  if (const auto* join = plan.as<HashJoin>()) {
    return !join->keepsRight && !(join->mark && read.contains(*join->mark)) &&
           std::ranges::none_of(read, [&](const auto& name) { return name.starts_with(join->rightPrefix); });
  }
  if (const auto* unnest = plan.as<Unnest>()) {
    return !read.contains(unnest->column.name);
  }
  return plan.is<Filter>();
}

void pushConjuncts(Plan& plan, std::vector<Expr> conjuncts) {
  std::vector<Expr> deeper;
  std::vector<Expr> here;
  for (auto& conjunct : conjuncts) {
    (letsThrough(plan, conjunct) ? deeper : here).push_back(std::move(conjunct));
  }
  if (!deeper.empty()) {
    pushConjuncts(plan.inputs[0], std::move(deeper));
  }
  if (here.empty()) {
    return;
  }
  auto* scan = plan.as<Scan>();
  if (scan != nullptr && scan->filter) {
    here.insert(here.begin(), std::move(*scan->filter));
  }
  auto all = here.size() == 1 ? std::move(here[0]) : conditions::allOf(std::move(here));
  if (scan != nullptr) {
    scan->filter = std::move(all);
  } else {
    plan.then(Filter{std::move(all)});
  }
}

}  // namespace

std::vector<Expr> conjunctsOf(Expr condition) {
  std::vector<Expr> conjuncts;
  if (!condition.isCallOf("and")) {
    conjuncts.push_back(std::move(condition));
    return conjuncts;
  }
  for (auto& argument : condition.arguments) {
    std::ranges::move(conjunctsOf(std::move(argument)), std::back_inserter(conjuncts));
  }
  return conjuncts;
}

void pushFilter(Plan& plan, Expr condition) {
  pushConjuncts(plan, conjunctsOf(std::move(condition)));
}

}  // namespace henge
