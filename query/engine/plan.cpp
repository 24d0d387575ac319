#include "query/engine/plan.hpp"

namespace henge {
namespace {

/// Cuts the plan at its lowest operator that needs the rows of all servers, and returns what lay below.
Plan cutOffFragment(Plan& plan) {
  if (const auto* scan = std::get_if<Scan>(&plan.step)) {
    return std::exchange(plan, {Exchange{scan->order}});
  }
  auto& input = plan.inputs.at(0);
  auto* aggregate = std::get_if<Aggregate>(&plan.step);
  const bool readsScan = std::holds_alternative<Scan>(input.step);
  if (!readsScan || (aggregate == nullptr && !std::holds_alternative<Sort>(plan.step))) {
    return cutOffFragment(input);
  }
  auto fragment = plan;
  input = {Exchange{}};
  if (aggregate != nullptr) {
    aggregate->phase = Aggregate::Phase::Final;
    std::get<Aggregate>(fragment.step).phase = Aggregate::Phase::Partial;
  }
  return fragment;
}

}  // namespace

const Scan& scanOf(const Plan& plan) {
  const auto* scan = std::get_if<Scan>(&plan.step);
  return scan != nullptr ? *scan : scanOf(plan.inputs.at(0));
}

DistributedPlan distribute(const Plan& plan, std::size_t servers) {
  if (servers == 1) {
    return {plan, {Exchange{}}};
  }
  auto remainder = plan;
  auto fragment = cutOffFragment(remainder);
  return {std::move(fragment), std::move(remainder)};
}

}  // namespace henge
