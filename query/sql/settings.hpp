// What a query's context and its SET statements choose, where that changes its plan.
#pragma once

#include "base/calendar.hpp"

namespace henge::sql {

struct Settings {
  /// sqlTimeZone, as TimeZone::named takes it.
  std::string zoneName = "UTC";
  TimeZone zone{};
  /// sqlCurrentTimestamp.
  Timestamp now{};
  /// sqlOuterLimit.
  std::optional<std::uint64_t> outerLimit{};
  /// useApproximateCountDistinct.
  bool approximatesCountDistinct = false;
  /// groupByEnableMultiValueUnnesting.
  bool groupsMultiValues = true;
};

}  // namespace henge::sql
