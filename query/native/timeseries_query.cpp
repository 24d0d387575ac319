#include "query/native/grouping.hpp"

namespace henge::native {

LoweredQuery readTimeseries(const JsonField& query, QueryInput input) {
  Grouping grouping(query, std::move(input), {});
  const auto context = query["context"];
  Sort sort{{byBucket(query["descending"].flagOr(false))}};
  if (const auto limit = query["limit"].integerOr(0, 0); limit > 0) {
    sort.limit = limit;
  }
  auto plan = grouping.takeRows();
  plan.then(grouping.aggregate());
  if (!context["skipEmptyBuckets"].flagOr(false)) {
    auto fill = grouping.fill();
    fill.evenWithoutData = true;
    fill.bucketsWanted = sort.limit;
    fill.latestFirst = sort.keys[0].order.descending;
    if (sort.limit) {
      plan.then(sort);
    }
    plan.then(std::move(fill));
  }
  plan.then(std::move(sort));
  if (grouping.isSubquery()) {
    context["grandTotal"].refuseIfSet();
  } else if (context["grandTotal"].flagOr(false)) {
    plan.then(GrandTotal{grouping.aggregate().aggregators});
  }
  plan.then(grouping.postAggregates());

  auto shape = grouping.shape();
  const auto timeField = shape.timeField = context["timestampResultField"].textOr("");
  if (std::ranges::find(shape.outputs, timeField) != shape.outputs.end() && !timeField.empty()) {
    context["timestampResultField"].reject(fmt::format("the name [{}] is used twice", excerpt(timeField)));
  }
  auto lowered = grouping.finish(std::move(plan), makeTimeseriesWriter(std::move(shape)));
  if (auto& relation = lowered.relation; grouping.isSubquery() && !timeField.empty() && relation.columns) {
    relation.plan.then(Compute{{{timeField, Expr::column(kTimeColumn)}}});
    relation.columns->push_back(timeField);
  }
  return lowered;
}

}  // namespace henge::native
