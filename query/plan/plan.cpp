#include "query/plan/plan.hpp"

#include "base/codec.hpp"

namespace henge {
namespace {

template <class T>
void visitExprsIn(T& value, const ExprVisitor& visit) {
  if constexpr (std::is_same_v<T, Expr>) {
    visit(value);
  } else if constexpr (codec::Optional<T>) {
    if (value) {
      visitExprsIn(*value, visit);
    }
  } else if constexpr (codec::InstanceOf<T, std::vector>) {
    for (auto& item : value) {
      visitExprsIn(item, visit);
    }
  } else if constexpr (boost::describe::has_describe_members<T>::value) {
    boost::mp11::mp_for_each<codec::Members<T>>(
        [&](auto member) { visitExprsIn(value.*member.pointer, visit); });
  }
}

}  // namespace

void Plan::then(Step next) {
  Plan input = std::move(*this);
  *this = {std::move(next)};
  inputs.push_back(std::move(input));
}

void Plan::dropStep() {
  *this = Plan(std::move(inputs[0]));
}

std::vector<const Scan*> scansOf(const Plan& plan) {
  if (const auto* scan = plan.as<Scan>()) {
    return {scan};
  }
  std::vector<const Scan*> scans;
  for (const auto& input : plan.inputs) {
    std::ranges::copy(scansOf(input), std::back_inserter(scans));
  }
  return scans;
}

std::map<std::string, Intervals> intervalsReadBy(const Plan& plan) {
  std::map<std::string, Intervals> read;
  for (const auto* scan : scansOf(plan)) {
    for (const auto& datasource : scan->datasources) {
      std::ranges::copy(scan->intervals, std::back_inserter(read[datasource]));
    }
  }
  for (auto& [datasource, intervals] : read) {
    intervals = condense(std::move(intervals));
  }
  return read;
}

std::optional<std::uint64_t> rowsNeededBy(const Limit& limit) {
  return limit.count ? std::optional(limit.offset + std::min(*limit.count, UINT64_MAX - limit.offset))
                     : std::nullopt;
}

void forEachExpr(Plan::Step& step, const ExprVisitor& visit) {
  std::visit([&](auto& known) { visitExprsIn(known, visit); }, step);
}

void forEachExpr(Plan& plan, const ExprVisitor& visit) {
  forEachExpr(plan.step, visit);
  for (auto& input : plan.inputs) {
    forEachExpr(input, visit);
  }
}

}  // namespace henge
