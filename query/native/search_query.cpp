#include "base/json_time.hpp"
#include "query/filter/conditions.hpp"
#include "query/native/common_fields.hpp"
#include "query/native/dimension_parser.hpp"
#include "query/native/filter_parser.hpp"
#include "query/native/query_types.hpp"

namespace henge::native {
namespace {

constexpr std::int64_t kDefaultSearchLimit = 1000;

}  // namespace

LoweredQuery readSearch(const JsonField& query, QueryInput input) {
  const std::string dimension(CountValues::kDimension);
  const std::string value(CountValues::kValue);
  const std::string count(CountValues::kCount);
  const auto granularity = readGranularityOr(query["granularity"], {});

  const auto spec = query["query"];
  CountValues counting{
      granularity, {}, spec.present() ? readSearchSpec(spec, Expr::column(value)) : conditions::allOf({})};
  ColumnNames names;
  for (const auto& field : query["searchDimensions"].items()) {
    auto key = readDimension(field);
    input.virtualColumns.inlineInto(key.expr);
    if (names.insert(key.name).second) {
      counting.dimensions.push_back({std::move(key.name), std::move(key.expr)});
    }
  }
  auto plan = std::move(input.relation.plan);
  plan.then(std::move(counting));
  plan.then(
      Aggregate{granularity, {{dimension, {}}, {value, {}}}, {{count, "count"}}, Aggregate::Phase::Final});
  const auto limit = query["limit"].integerOr(0, 0);
  plan.then(Sort{.keys = {byBucket(),
                          {value, {readOrderingOr(query["sort"], Ordering::Lexicographic)}},
                          {dimension},
                          {value}},
                 .limit = limit == 0 ? kDefaultSearchLimit : limit,
                 .limitsEachBucket = true});
  if (granularity.isAll()) {
    plan.then(FillBuckets{granularity, input.intervals});
  }
  std::vector outputs{dimension, value, count};
  return {{std::move(plan), outputs}, makeTopNWriter({granularity, input.intervals, outputs})};
}

}  // namespace henge::native
