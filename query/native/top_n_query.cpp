#include "query/filter/conditions.hpp"
#include "query/native/common_fields.hpp"
#include "query/native/dimension_parser.hpp"
#include "query/native/grouping.hpp"
#include "query/plan/rewrites.hpp"

namespace henge::native {
namespace {

struct TopNMetric {
  SortKey key;
  /// Only values past this one are wanted.
  Value previousStop{};
};

TopNMetric readTopNMetric(const JsonField& field, const Grouping& grouping) {
  enum class Type : std::uint8_t { Numeric, Inverted, Dimension, Lexicographic, Alphanumeric };
  static const Choices<Type> kTypes{
      {"numeric", Type::Numeric},           {"inverted", Type::Inverted},
      {"dimension", Type::Dimension},       {"lexicographic", Type::Lexicographic},
      {"alphaNumeric", Type::Alphanumeric}, {"LegacyTopNMetricSpec", Type::Numeric}};
  const auto type = field.isObject() ? field["type"].chooseOr(kTypes, Type::Numeric) : Type::Numeric;
  if (type == Type::Numeric) {
    auto name = readOutputName(field.isObject() ? field["metric"] : field, grouping.outputs());
    if (grouping.isKey(name)) {
      field.reject(
          "must name an aggregator or a post-aggregator; to rank by the dimension use type [dimension]");
    }
    const auto ordering = grouping.orderingOf(name);
    return {{std::move(name), {.ordering = ordering, .descending = true}}};
  }
  if (type == Type::Inverted) {
    auto metric = readTopNMetric(field["metric"], grouping);
    metric.key.order.descending = !metric.key.order.descending;
    // Inverting leaves null where it was.
    metric.key.order.nulls = grouping.isKey(metric.key.column) ? NullPlace::First : NullPlace::Last;
    return metric;
  }
  const auto ordering = readOrderingOr(
      field["ordering"], type == Type::Alphanumeric ? Ordering::Alphanumeric : Ordering::Lexicographic);
  return {{grouping.keys()[0].name, {ordering}}, readTextOrNull(field["previousStop"])};
}

}  // namespace

LoweredQuery readTopN(const JsonField& query, QueryInput input) {
  Grouping grouping(query, std::move(input), {query["dimension"]});
  const auto metric = readTopNMetric(query["metric"], grouping);
  auto plan = grouping.takeRows();
  if (auto ranked = rowsWithValues(grouping.keys()[0].expr)) {
    pushFilter(plan, std::move(*ranked));
  }
  plan.then(grouping.aggregate());
  if (!isNull(metric.previousStop)) {
    std::array<conditions::Edge, 2> edges;
    edges.at(metric.key.order.descending ? 1 : 0) = {metric.previousStop, true};
    plan.then(Filter{
        conditions::within(Expr::column(metric.key.column), edges[0], edges[1], metric.key.order.ordering)});
  }
  const Sort top{.keys = {byBucket(), metric.key, {grouping.keys()[0].name}},
                 .limit = query["threshold"].integer(1),
                 .limitsEachBucket = true};
  // Post-aggregators that do not rank are computed only for the winners.
  const auto& computed = grouping.postAggregates().columns;
  const bool ranksByComputed =
      std::ranges::find(computed, metric.key.column, &NamedExpr::name) != computed.end();
  plan.then(ranksByComputed ? Plan::Step(grouping.postAggregates()) : top);
  plan.then(ranksByComputed ? Plan::Step(top) : grouping.postAggregates());
  if (!grouping.isSubquery() && !query["context"]["skipEmptyBuckets"].flagOr(false)) {
    auto fill = grouping.fill();
    fill.aggregators = {};
    plan.then(std::move(fill));
    plan.then(Sort{{byBucket()}});
  }
  return grouping.finish(std::move(plan), makeTopNWriter(grouping.shape()));
}

}  // namespace henge::native
