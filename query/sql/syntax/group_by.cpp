// GROUP BY, with ROLLUP, CUBE and GROUPING SETS written out in the order that the standard gives them.
#include <algorithm>

#include "query/sql/syntax/grammar.hpp"
#include "query/sql/syntax/limits.hpp"

namespace henge::sql::syntax {
namespace {

using KeySet = std::vector<std::size_t>;

/// Each of `sets` with each of `additions`.
void multiply(std::vector<KeySet>& sets, const std::vector<KeySet>& additions) {
  std::vector<KeySet> products;
  for (KeySet& set : sets) {
    products.insert(products.end(), additions.size() - 1, set);
    products.push_back(std::move(set));
    auto product = products.end() - additions.size();
    for (const KeySet& addition : additions) {
      product->insert(product->end(), addition.begin(), addition.end());
      ++product;
    }
  }
  sets = std::move(products);
}

}  // namespace

ast::GroupBy Grammar::groupBy() {
  if (in_.at("ALL")) {
    in_.unsupported("GROUP BY ALL");
  }
  ast::GroupBy groupBy{.sets = Sets(1)};
  do {
    const Sets sets = groupingElement(groupBy.keys);
    checkSetCount(groupBy.sets.size() * sets.size());
    multiply(groupBy.sets, sets);
    in_.addTerms(groupBy.sets.size());
  } while (in_.accept(","));
  return groupBy;
}

Grammar::Sets Grammar::groupingElement(std::vector<ast::Node>& keys) {
  const Level level(*this);
  Sets sets;
  if (in_.accept({"GROUPING", "SETS", "("})) {
    do {
      std::ranges::move(groupingElement(keys), std::back_inserter(sets));
      checkSetCount(sets.size());
    } while (in_.accept(","));
  } else if (in_.accept({"ROLLUP", "("})) {
    sets.emplace_back();
    do {
      KeySet longer = sets.back();
      std::ranges::copy(groupingKeys(keys), std::back_inserter(longer));
      sets.push_back(std::move(longer));
      checkSetCount(sets.size());
    } while (in_.accept(","));
    std::ranges::reverse(sets);
  } else if (in_.accept({"CUBE", "("})) {
    sets.emplace_back();
    do {
      checkSetCount(sets.size() * 2);
      multiply(sets, {groupingKeys(keys), KeySet()});
    } while (in_.accept(","));
  } else {
    return {groupingKeys(keys)};
  }
  in_.expect(")");
  return sets;
}

std::vector<std::size_t> Grammar::groupingKeys(std::vector<ast::Node>& keys) {
  KeySet places;
  if (in_.at({"(", ")"})) {
    in_.addTerms(1);
    in_.accept({"(", ")"});
    return places;
  }
  for (ast::Node& key : valuesOf(expression())) {
    if (keys.size() == kMaxGroupingKeys) {
      ast::failAt(key.position, "GROUP BY has more keys than the limit of {}", kMaxGroupingKeys);
    }
    places.push_back(keys.size());
    keys.push_back(std::move(key));
  }
  return places;
}

void Grammar::checkSetCount(std::size_t count) {
  if (count > kMaxGroupingSets) {
    ast::failAt(in_.position(), "GROUP BY has more grouping sets than the limit of {}", kMaxGroupingSets);
  }
}

}  // namespace henge::sql::syntax
