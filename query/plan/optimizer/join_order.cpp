#include "query/plan/optimizer/joins.hpp"
#include "query/plan/rewrites.hpp"

namespace henge::optimizer {
namespace {

/// From the first join to the last.
using Chain = std::vector<Plan*>;
/// Places in a chain. The table before its first join has the place after the last.
using Tables = std::set<std::size_t>;

const std::string& prefixOf(const Plan* join) {
  return join->as<HashJoin>()->rightPrefix;
}

/// Joins can trade places as long as none has keys yet, or hides the columns of another.
Chain chainEndingIn(Plan& last) {
  Chain chain;
  for (Plan* plan = &last; plan->is<HashJoin>(); plan = plan->inputs.data()) {
    const HashJoin& join = *plan->as<HashJoin>();
    const auto clashes = [&](const Plan* other) {
      return prefixOf(other).starts_with(join.rightPrefix) || join.rightPrefix.starts_with(prefixOf(other));
    };
    if (!isInner(join) || !join.keys.empty() || std::ranges::any_of(chain, clashes)) {
      break;
    }
    chain.push_back(plan);
  }
  std::ranges::reverse(chain);
  return chain;
}

/// For each table, the sets of others with which an equality would give its join a key.
std::vector<std::vector<Tables>> tiesIn(const Chain& chain, const Conjuncts& filter) {
  const auto tablesOf = [&](const Expr& expr) {
    Tables tables;
    for (const auto& name : columnsOf(expr)) {
      const auto join =
          std::ranges::find_if(chain, [&](Plan* each) { return name.starts_with(prefixOf(each)); });
      tables.insert(join - chain.begin());
    }
    return tables;
  };
  std::vector<std::vector<Tables>> ties(chain.size() + 1);
  for (const Expr& conjunct : filter) {
    for (std::size_t side = 0; conjunct.isCallOf("eq") && side < 2; ++side) {
      const Tables own = tablesOf(conjunct.arguments[side]);
      Tables others = tablesOf(conjunct.arguments[1 - side]);
      if (own.size() == 1 && !others.empty()) {
        ties[*own.begin()].push_back(std::move(others));
      }
    }
  }
  return ties;
}

}  // namespace

void orderJoins(Plan& last, Conjuncts& filter) {
  const Chain chain = chainEndingIn(last);
  if (chain.size() < 2) {
    return;
  }
  Conjuncts all;
  std::map<std::size_t, std::pair<std::string, Plan>> waiting;
  for (Plan* join : chain) {
    if (auto condition = std::exchange(join->as<HashJoin>()->condition, {})) {
      std::ranges::move(conjunctsOf(std::move(*condition)), std::back_inserter(all));
    }
    waiting.try_emplace(waiting.size(), prefixOf(join), std::move(join->inputs[1]));
  }
  std::ranges::move(filter, std::back_inserter(all));
  filter = std::move(all);

  const auto ties = tiesIn(chain, filter);
  Tables joined{chain.size()};
  for (Plan* join : chain) {
    auto next = std::ranges::find_if(waiting, [&](const auto& table) {
      return std::ranges::any_of(ties[table.first],
                                 [&](const Tables& others) { return std::ranges::includes(joined, others); });
    });
    next = next == waiting.end() ? waiting.begin() : next;
    joined.insert(next->first);
    std::tie(join->as<HashJoin>()->rightPrefix, join->inputs[1]) = std::move(next->second);
    waiting.erase(next);
  }
}

}  // namespace henge::optimizer
