#include "query/native/grouping.hpp"

#include "base/json_time.hpp"
#include "query/aggregators/registry.hpp"
#include "query/native/aggregator_parser.hpp"
#include "query/native/dimension_parser.hpp"
#include "query/native/shown_outputs.hpp"

namespace henge::native {
namespace {

constexpr std::size_t kMaxOutputs = 4096;
constexpr std::size_t kMaxGroupingFlags = 63;

}  // namespace

Grouping::Grouping(const JsonField& query, QueryInput input, const std::vector<JsonField>& dimensions,
                   bool isGroupBy)
    : input_(std::move(input)),
      aggregate_{.granularity = readGranularityOr(query["granularity"], {})},
      finalizes_(query["context"]["finalize"].flagOr(!isGroupBy)) {
  const bool unnests = !isGroupBy || query["context"]["groupByEnableMultiValueUnnesting"].flagOr(true);
  for (const auto& field : dimensions) {
    auto& key = aggregate_.keys.emplace_back(readDimension(field));
    input_.virtualColumns.inlineInto(key.expr);
    key.refusesMultiValue = !unnests;
    addOutput(field, key.name);
  }
  for (const auto& field : query["aggregations"].items()) {
    if (lowerCase(field["type"].text()) != "grouping") {
      addAggregator(field);
    } else if (isGroupBy) {
      addGroupingFlags(field);
    } else {
      field["type"].reject("[grouping] is only for groupBy queries");
    }
  }
  static const Choices<Ordering> kOrderings{{"numericFirst", Ordering::FiniteLast}};
  for (const auto& field : query["postAggregations"].items()) {
    const auto name = field["name"].text();
    std::ranges::move(readPostAggregator(field, {outputs_, aggregate_.aggregators, postAggregates_.columns}),
                      std::back_inserter(postAggregates_.columns));
    orderings_[name] = field["ordering"].chooseOr(kOrderings, Ordering::Natural);
    addOutput(field, name);
  }
  shownOutputs_.columns =
      readShownOutputs(query, {outputs_, aggregate_.aggregators, postAggregates_.columns}, input_.isSubquery);
}

void Grouping::addAggregator(const JsonField& field) {
  auto& aggregator = aggregate_.aggregators.emplace_back(readAggregator(field));
  for (auto* expr : {&aggregator.input, &aggregator.filter, &aggregator.time}) {
    if (*expr) {
      input_.virtualColumns.inlineInto(**expr);
    }
  }
  // A sketch of a subquery's sketches merges them, rather than counting their estimates.
  if (auto& read = aggregator.input;
      read && read->kind == Expr::Kind::Column && functionOf(aggregator).takesStates) {
    const auto state = input_.relation.states.find(read->name);
    if (state != input_.relation.states.end() &&
        (state->second.type.empty() || state->second.type == storedTypeName(aggregator))) {
      read->name = state->second.name;
    }
  }
  addOutput(field, aggregator.name);
}

void Grouping::addGroupingFlags(const JsonField& field) {
  const auto& flags =
      groupingFlags_.emplace_back(GroupingFlags{field["name"].text(), field["groupings"].texts()});
  if (flags.dimensions.empty() || flags.dimensions.size() > kMaxGroupingFlags ||
      !std::ranges::all_of(flags.dimensions, [&](const auto& name) { return isKey(name); })) {
    field["groupings"].reject(fmt::format("must list 1 to {} of the query's dimensions", kMaxGroupingFlags));
  }
  addOutput(field, flags.name);
}

void Grouping::addOutput(const JsonField& field, const std::string& name) {
  if (name == kBucketColumn || name == kFilledColumn || name == kTotalColumn || name == kSubtotalColumn ||
      name == kPlaceColumn || name.starts_with(kStatePrefix)) {
    field.reject(fmt::format("the name [{}] is reserved", excerpt(name)));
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

bool Grouping::isKey(const std::string& name) const {
  return std::ranges::find(keys(), name, &GroupKey::name) != keys().end();
}

Ordering Grouping::orderingOf(const std::string& metric) const {
  const auto found = orderings_.find(metric);
  return found == orderings_.end() ? Ordering::Natural : found->second;
}

Timestamp Grouping::start() const {
  return input_.intervals.empty() ? Timestamp() : input_.intervals[0].start;
}

Compute Grouping::groupTime() const {
  return {{{std::string(kTimeColumn), aggregate_.granularity.isAll() ? Expr::literal(toMillis(start()))
                                                                     : Expr::column(kBucketColumn)}}};
}

LoweredQuery Grouping::finish(Plan plan, ResultWriterPtr writer, bool hasTime) const {
  LoweredQuery lowered{{std::move(plan), outputs_}, std::move(writer)};
  auto& relation = lowered.relation;
  if (!shownOutputs_.columns.empty()) {
    relation.plan.then(shownOutputs_);
  }
  if (!input_.isSubquery) {
    return lowered;
  }
  if (hasTime && std::ranges::find(outputs_, kTimeColumn) == outputs_.end()) {
    relation.plan.then(groupTime());
    relation.columns->emplace(relation.columns->begin(), kTimeColumn);
  }
  if (aggregate_.granularity.isAll()) {
    lowered.timeOfAll = start();
  }
  for (const auto& aggregator : aggregate_.aggregators) {
    const bool standsForValue = functionOf(aggregator).takesTimeColumn || aggregator.function == "doubleMean";
    if (auto type = storedTypeName(aggregator); !type.empty() && !(standsForValue && finalizes_)) {
      relation.states[aggregator.name] = {stateColumnOf(aggregator.name), std::move(type), standsForValue};
    }
  }
  for (const auto& column : postAggregates_.columns) {
    if (column.name.starts_with(kStatePrefix)) {
      relation.states[column.name.substr(kStatePrefix.size())] = {column.name};
    }
  }
  return lowered;
}

}  // namespace henge::native
