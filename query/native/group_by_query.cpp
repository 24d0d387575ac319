#include "query/expression/preparation.hpp"
#include "query/native/common_fields.hpp"
#include "query/native/filter_parser.hpp"
#include "query/native/grouping.hpp"

namespace henge::native {
namespace {

constexpr std::size_t kMaxSubtotals = 4096;

SortKey readOrderByColumn(const JsonField& field, const Grouping& grouping) {
  const bool detailed = field.isObject();
  auto name = readOutputName(detailed ? field["dimension"] : field, grouping.outputs());
  auto ordering = grouping.orderingOf(name);
  if (grouping.isKey(name)) {
    ordering =
        detailed ? readOrderingOr(field["dimensionOrder"], Ordering::Lexicographic) : Ordering::Lexicographic;
  }
  return {std::move(name), {ordering, detailed && readIsDescending(field["direction"])}};
}

/// Blanks the dimensions that are not in the subtotal, and says which it is.
Compute subtotalOf(const std::vector<std::string>& dimensions, std::int64_t number,
                   const Grouping& grouping) {
  const auto isLeftOut = [&](const std::string& name) {
    return std::ranges::find(dimensions, name) == dimensions.end();
  };
  Compute subtotal{{{std::string(kSubtotalColumn), Expr::literal(number)}}};
  for (const auto& key : grouping.keys()) {
    if (isLeftOut(key.name)) {
      subtotal.columns.push_back({key.name, Expr::literal({})});
    }
  }
  for (const auto& flags : grouping.groupingFlags()) {
    std::int64_t bits = 0;
    for (const auto& name : flags.dimensions) {
      bits = (2 * bits) + (isLeftOut(name) ? 1 : 0);
    }
    subtotal.columns.push_back({flags.name, Expr::literal(bits)});
  }
  Preparation::addTerms(subtotal.columns.size());
  return subtotal;
}

Expand readSubtotals(const JsonField& field, const Grouping& grouping) {
  Expand expand;
  for (const auto& item : field.items()) {
    const auto dimensions = item.texts();
    for (const auto& name : dimensions) {
      if (!grouping.isKey(name)) {
        item.reject(fmt::format("[{}] is not one of the query's dimensions", excerpt(name)));
      }
    }
    if (expand.variants.size() == kMaxSubtotals) {
      field.reject(fmt::format("may list at most {} subtotals", kMaxSubtotals));
    }
    expand.variants.push_back(subtotalOf(dimensions, std::ssize(expand.variants), grouping));
  }
  return expand;
}

/// Subtotals merge the states of the finest groups, so the rows are read once.
void addAggregation(Plan& plan, Expand subtotals, const Grouping& grouping) {
  auto aggregate = grouping.aggregate();
  if (subtotals.variants.empty()) {
    plan.then(std::move(aggregate));
    // As in SQL, the total of no rows is still a row.
    if (grouping.keys().empty() && grouping.aggregate().granularity.isAll()) {
      auto fill = grouping.fill();
      fill.evenWithoutData = true;
      plan.then(std::move(fill));
    }
    for (const auto& flags : grouping.groupingFlags()) {
      plan.then(Compute{{{flags.name, Expr::literal(std::int64_t{0})}}});
    }
    return;
  }
  aggregate.phase = Aggregate::Phase::Partial;
  plan.then(aggregate);
  plan.then(std::move(subtotals));
  aggregate.phase = Aggregate::Phase::Final;
  aggregate.keys.push_back({std::string(kSubtotalColumn), {}, ValueType::Long});
  for (const auto& flags : grouping.groupingFlags()) {
    aggregate.keys.push_back({flags.name, {}, ValueType::Long});
  }
  plan.then(std::move(aggregate));
}

std::vector<SortKey> readGroupOrder(const JsonField& query, const Grouping& grouping) {
  std::vector<SortKey> keys;
  for (const auto& column : query["limitSpec"]["columns"].items()) {
    keys.push_back(readOrderByColumn(column, grouping));
  }
  const bool isChosen = !keys.empty();
  const bool timeLast = query["context"]["sortByDimsFirst"].flagOr(false);
  if (isChosen) {
    keys.insert(timeLast ? keys.end() : keys.begin(), byBucket());
  }
  keys.push_back({std::string(kSubtotalColumn)});
  if (!isChosen && !timeLast) {
    keys.push_back(byBucket());
  }
  for (const auto& key : grouping.keys()) {
    keys.push_back({key.name});
  }
  if (!isChosen && timeLast) {
    keys.push_back(byBucket());
  }
  return keys;
}

}  // namespace

LoweredQuery readGroupBy(const JsonField& query, QueryInput input) {
  query["context"]["timestampResultField"].refuseIfSet();
  Grouping grouping(query, std::move(input), query["dimensions"].items(), true);
  if (std::ranges::find(grouping.outputs(), kTimeColumn) != grouping.outputs().end()) {
    query["dimensions"].reject("[__time] cannot be the name of an output; give it an outputName");
  }
  auto plan = grouping.takeRows();
  addAggregation(plan, readSubtotals(query["subtotalsSpec"], grouping), grouping);
  plan.then(grouping.postAggregates());
  if (query["having"].present()) {
    plan.then(grouping.groupTime());
    plan.then(Filter{readHaving(query["having"], grouping.outputs())});
  }

  const auto limitSpec = query["limitSpec"];
  limitSpec["type"].allowOnly({"default", "NoopLimitSpec"});
  const auto limit = readLimit(limitSpec);
  plan.then(Sort{readGroupOrder(query, grouping), rowsNeededBy(limit)});
  plan.then(limit);

  auto shape = grouping.shape();
  shape.asArrays = query["context"]["resultAsArray"].flagOr(false);
  const bool hasTime = !shape.granularity.isAll();
  return grouping.finish(std::move(plan), makeGroupByWriter(std::move(shape)), hasTime);
}

}  // namespace henge::native
