#include "query/aggregate/leaders.hpp"

namespace henge {
namespace {

template <class T>
void keepAdmitted(Buffer<std::uint32_t>& groups, const Vector& results, Leaderboard<T> board) {
  const auto* keys = valuesOf<T>(results).data();
  const auto* nulls = results.nulls.empty() ? nullptr : results.nulls.data();
  std::size_t kept = 0;
  for (std::size_t at = 0; at < groups.size(); ++at) {
    if (nulls != nullptr && nulls[at] != 0 ? board.admitsNull() : board.offer(keys[at])) {
      groups[kept++] = groups[at];
    }
  }
  groups.resize(kept);
}

}  // namespace

void keepLeaders(Buffer<std::uint32_t>& groups, const Accumulator& ranking, const Leaders& leaders) {
  constexpr std::size_t kLeastGroupsPerLeader = 32;
  if (leaders.count > groups.size() / kLeastGroupsPerLeader) {
    return;
  }
  const auto results = ranking.results(groups)->readAll();
  if (results.type == ValueType::Long) {
    keepAdmitted(groups, results, Leaderboard<std::int64_t>(leaders));
  } else if (isFloating(results.type)) {
    keepAdmitted(groups, results, Leaderboard<double>(leaders));
  }
}

}  // namespace henge
