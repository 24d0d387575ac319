// The query types that group rows: timeseries, topN and groupBy. They differ only in what follows the
// aggregation, and in the shape of the answer.
#include <map>

#include "base/json_time.hpp"
#include "query/filter/conditions.hpp"
#include "query/native/aggregator_parser.hpp"
#include "query/native/dimension_parser.hpp"
#include "query/native/filter_parser.hpp"
#include "query/native/query_types.hpp"

namespace henge::native {
namespace {

constexpr std::size_t kMaxOutputs = 4096;

/// The fields that the three share.
class Grouping {
 public:
  Grouping(const JsonField& query, Scan scan, const std::vector<JsonField>& dimensions)
      : scan_(std::move(scan)), aggregate_{.granularity = readGranularityOr(query["granularity"], {})} {
    for (const auto& field : dimensions) {
      addOutput(field, aggregate_.keys.emplace_back(readDimension(field)).name);
    }
    for (const auto& field : query["aggregations"].items()) {
      addOutput(field, aggregate_.aggregators.emplace_back(readAggregator(field)).name);
    }
    ColumnNames read;
    static const Choices<Ordering> kOrderings{{"numericFirst", Ordering::FiniteLast}};
    for (const auto& field : query["postAggregations"].items()) {
      const auto name = field["name"].text();
      for (auto& column :
           readPostAggregator(field, {outputs_, aggregate_.aggregators, postAggregates_.columns})) {
        addColumnsOf(column.expr, read);
        postAggregates_.columns.push_back(std::move(column));
      }
      orderings_[name] = field["ordering"].chooseOr(kOrderings, Ordering::Natural);
      addOutput(field, name);
    }
    for (auto& aggregator : aggregate_.aggregators) {
      aggregator.keepsState = read.contains(stateColumnOf(aggregator.name));
    }
  }

  [[nodiscard]] const std::vector<std::string>& outputs() const { return outputs_; }
  [[nodiscard]] const std::vector<GroupKey>& keys() const { return aggregate_.keys; }
  [[nodiscard]] const Compute& postAggregates() const { return postAggregates_; }
  [[nodiscard]] GroupedShape shape() const { return {aggregate_.granularity, scan_.intervals, outputs_}; }

  [[nodiscard]] bool isKey(const std::string& name) const {
    return std::ranges::find(keys(), name, &GroupKey::name) != keys().end();
  }

  [[nodiscard]] Ordering orderingOf(const std::string& metric) const {
    const auto found = orderings_.find(metric);
    return found == orderings_.end() ? Ordering::Natural : found->second;
  }

  [[nodiscard]] Plan aggregated() const {
    Plan plan{scan_};
    plan.then(aggregate_);
    return plan;
  }

  [[nodiscard]] FillBuckets fill(bool evenWithoutData) const {
    return {aggregate_.granularity, scan_.intervals, aggregate_.aggregators, evenWithoutData};
  }

  /// The time of a group, as a having filter sees it.
  [[nodiscard]] Expr groupTime() const {
    return aggregate_.granularity.isAll() && !scan_.intervals.empty()
               ? Expr::literal(toMillis(scan_.intervals[0].start))
               : Expr::column(kBucketColumn);
  }

 private:
  void addOutput(const JsonField& field, const std::string& name) {
    if (name == kBucketColumn || name == kFilledColumn) {
      field.reject(fmt::format("the name [{}] is reserved", name));
    }
    if (std::ranges::find(outputs_, name) != outputs_.end()) {
      field.reject(fmt::format("the name [{}] is used twice", excerpt(name)));
    }
    if (outputs_.size() == kMaxOutputs) {
      field.reject(
          fmt::format("a query has at most {} dimensions, aggregators and post-aggregators", kMaxOutputs));
    }
    outputs_.push_back(name);
  }

  Scan scan_;
  Aggregate aggregate_;
  Compute postAggregates_;
  std::vector<std::string> outputs_;
  std::map<std::string, Ordering> orderings_;
};

SortKey byBucket(bool descending = false) {
  return {std::string(kBucketColumn), {.descending = descending}};
}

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
    if (!isNull(metric.previousStop)) {
      field["metric"]["previousStop"].reject("is not supported inside an inverted metric");
    }
    metric.key.order.descending = !metric.key.order.descending;
    // Inverting leaves null where it was.
    metric.key.order.nulls = grouping.isKey(metric.key.column) ? NullPlace::First : NullPlace::Last;
    return metric;
  }
  const auto ordering = readOrderingOr(
      field["ordering"], type == Type::Alphanumeric ? Ordering::Alphanumeric : Ordering::Lexicographic);
  return {{grouping.keys()[0].name, {ordering}}, convert(field["previousStop"].scalar(), ValueType::String)};
}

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

}  // namespace

Query readTimeseries(const JsonField& query, Scan scan) {
  const Grouping grouping(query, std::move(scan), {});
  auto plan = grouping.aggregated();
  if (!query["context"]["skipEmptyBuckets"].flagOr(false)) {
    plan.then(grouping.fill(true));
  }
  plan.then(grouping.postAggregates());
  Sort sort{{byBucket(query["descending"].flagOr(false))}};
  if (const auto limit = query["limit"].integerOr(0, 0); limit > 0) {
    sort.limit = limit;
  }
  plan.then(std::move(sort));
  return {std::move(plan), makeTimeseriesWriter(grouping.shape())};
}

Query readTopN(const JsonField& query, Scan scan) {
  const Grouping grouping(query, std::move(scan), {query["dimension"]});
  const auto metric = readTopNMetric(query["metric"], grouping);
  auto plan = grouping.aggregated();
  plan.then(grouping.postAggregates());
  if (!isNull(metric.previousStop)) {
    plan.then(Filter{conditions::within(Expr::column(metric.key.column), {metric.previousStop, true}, {},
                                        metric.key.order.ordering)});
  }
  if (!query["context"]["skipEmptyBuckets"].flagOr(false)) {
    plan.then(grouping.fill(false));
  }
  plan.then(Sort{.keys = {byBucket(), metric.key, {grouping.keys()[0].name}},
                 .limit = query["threshold"].integer(1),
                 .limitPerKeys = 1});
  return {std::move(plan), makeTopNWriter(grouping.shape())};
}

Query readGroupBy(const JsonField& query, Scan scan) {
  query["subtotalsSpec"].refuseIfSet();
  const Grouping grouping(query, std::move(scan), query["dimensions"].items());
  if (std::ranges::find(grouping.outputs(), kTimeColumn) != grouping.outputs().end()) {
    query["dimensions"].reject("[__time] cannot be the name of an output; give it an outputName");
  }
  auto plan = grouping.aggregated();
  plan.then(grouping.postAggregates());
  if (query["having"].present()) {
    plan.then(Compute{{{std::string(kTimeColumn), grouping.groupTime()}}});
    plan.then(Filter{readHaving(query["having"], grouping.outputs())});
  }

  const auto limitSpec = query["limitSpec"];
  static const Choices<bool> kLimitTypes{{"default", true}, {"NoopLimitSpec", true}};
  std::ignore = limitSpec["type"].chooseOr(kLimitTypes, true);
  const auto limit = readLimit(limitSpec);
  Sort sort{.keys = {}, .limit = rowsNeededBy(limit)};
  for (const auto& column : limitSpec["columns"].items()) {
    sort.keys.push_back(readOrderByColumn(column, grouping));
  }
  const auto chosen = std::ssize(sort.keys);
  for (const auto& key : grouping.keys()) {
    sort.keys.push_back({key.name});
  }
  const auto timePlace = chosen > 0 ? sort.keys.begin() + chosen : sort.keys.end();
  sort.keys.insert(query["context"]["sortByDimsFirst"].flagOr(false) ? timePlace : sort.keys.begin(),
                   byBucket());
  plan.then(std::move(sort));
  plan.then(limit);
  return {std::move(plan), makeGroupByWriter(grouping.shape())};
}

}  // namespace henge::native
