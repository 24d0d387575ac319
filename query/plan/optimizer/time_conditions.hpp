// What a filter says about the times of a scan's rows.
#pragma once

#include "base/granularity.hpp"
#include "query/expression/expr.hpp"

namespace henge::optimizer {

struct PassingTimes {
  /// No row outside these passes.
  Intervals intervals{kEternity};
  /// Whether all rows within them do.
  bool isExact = false;
};

PassingTimes timesPassing(const Expr& filter);

/// Of a call of timestamp_floor or timestamp_ceil. Null unless its settings are valid literals.
std::optional<Granularity> granularityOf(const Expr& rounding);

}  // namespace henge::optimizer
