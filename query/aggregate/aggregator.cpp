#include "query/aggregate/aggregator.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "query/expression/cast.hpp"
#include "query/expression/functions.hpp"

namespace henge {

AggregatorBatch AggregatorBatch::take(std::span<const std::uint32_t> picked,
                                      std::span<const std::uint32_t> rows) const {
  AggregatorBatch taken{values.valueCount() == 0 ? values : values.takeValues(picked), dictionary};
  if (!places.empty()) {
    taken.times = times.take(rows);
    taken.places = gather(places, rows);
  }
  return taken;
}

bool readsOrder(const Aggregate& aggregate) {
  return std::ranges::any_of(aggregate.aggregators, [](const AggregatorSpec& aggregator) {
    return makeAggregator(aggregator)->traits().readsOrder;
  });
}

ColumnPtr bindTimes(const Expr& time, const Table& table) {
  auto times = castColumn(bindExpr(time, table), ValueType::Long);
  if (times->shape().multiValue) {
    fail(ErrorKind::InvalidInput, "The timeColumn has several values in a row");
  }
  return times;
}

}  // namespace henge
