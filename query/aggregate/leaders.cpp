#include "query/aggregate/leaders.hpp"

#include <cmath>

namespace henge {
namespace {

template <class T, class Precedes>
void keepLeadersBy(Buffer<std::uint32_t>& groups, const Vector& results, std::size_t count,
                   Precedes precedes) {
  const auto* values = valuesOf<T>(results).data();
  const auto* nulls = results.nulls.empty() ? nullptr : results.nulls.data();
  // A heap of the best so far, with the worst of them on top.
  std::vector<T> best;
  std::size_t kept = 0;
  for (std::size_t at = 0; at < groups.size(); ++at) {
    if (best.size() == count && precedes(best.front(), values[at]) && (nulls == nullptr || nulls[at] == 0)) {
      continue;
    }
    groups[kept++] = groups[at];
    if (results.isNullAt(at) || std::isnan(values[at])) {
      continue;
    }
    best.push_back(values[at]);
    std::ranges::push_heap(best, precedes);
    if (best.size() > count) {
      std::ranges::pop_heap(best, precedes);
      best.pop_back();
    }
  }
  groups.resize(kept);
}

}  // namespace

void keepLeaders(Buffer<std::uint32_t>& groups, const Accumulator& ranking,
                 const Aggregate::Leaders& leaders) {
  constexpr std::size_t kLeastGroupsPerLeader = 32;
  if (leaders.count == 0 || leaders.count > groups.size() / kLeastGroupsPerLeader) {
    return;
  }
  const auto results = ranking.results(groups)->readAll();
  if (!isNumeric(results.type) || results.isMultiValue()) {
    return;
  }
  const auto keep = [&](auto precedes) {
    results.type == ValueType::Long ? keepLeadersBy<std::int64_t>(groups, results, leaders.count, precedes)
                                    : keepLeadersBy<double>(groups, results, leaders.count, precedes);
  };
  leaders.descending ? keep(std::greater()) : keep(std::less());
}

}  // namespace henge
