// The calendar's names and ISO 8601's weeks.
#pragma once

#include <array>
#include <string_view>

#include "base/calendar.hpp"

namespace henge {

inline constexpr std::array<std::string_view, 12> kMonthNames{
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};
inline constexpr std::array<std::string_view, 7> kWeekdayNames{"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                               "Friday", "Saturday", "Sunday"};

/// From 1 for Monday.
inline std::int64_t weekdayOf(LocalTime time) {
  const auto sinceMonday = floorDivide(time.time_since_epoch().count(), kDay.count()) + 3;
  return sinceMonday - (floorDivide(sinceMonday, 7) * 7) + 1;
}

/// From 1.
inline std::int64_t dayOfYearOf(LocalTime time) {
  return ((time - midnightOf({dateOf(time).year})) / kDay) + 1;
}

/// A week belongs to the year of its Thursday.
struct IsoWeek {
  std::int64_t year = 1970;
  std::int64_t week = 1;

  static IsoWeek of(LocalTime time) {
    const auto thursday = time + (4 - weekdayOf(time)) * kDay;
    return {dateOf(thursday).year, ((dayOfYearOf(thursday) - 1) / 7) + 1};
  }

  [[nodiscard]] LocalTime start() const {
    const auto inFirstWeek = midnightOf({year, 1, 4});
    return inFirstWeek + (((week - 1) * 7) + 1 - weekdayOf(inFirstWeek)) * kDay;
  }
};

}  // namespace henge
