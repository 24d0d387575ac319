// Time zones and calendar arithmetic. Immutable, so safe to share between threads.
#pragma once

#include <memory>
#include <string_view>

#include "base/time.hpp"

namespace henge {

/// What a wall clock shows, counted from its own 1970-01-01T00:00.
using LocalTime = std::chrono::local_time<Millis>;

inline constexpr Millis kDay = 24h;

struct Date {
  std::int64_t year = 1970;
  int month = 1;
  int day = 1;
};

int daysInMonth(std::int64_t year, int month);
LocalTime midnightOf(Date date);
Date dateOf(LocalTime time);

class TimeZone {
 public:
  /// UTC.
  TimeZone() = default;
  explicit TimeZone(Millis fixedOffset) : fixedOffset_(fixedOffset) {}

  /// Takes an IANA name, or an offset such as "+05:30". Throws InvalidInput.
  static TimeZone named(std::string_view name);

  [[nodiscard]] bool isFixed() const { return !rules_; }

  // Only for a zone that is not fixed.
  [[nodiscard]] std::string regionName() const;
  [[nodiscard]] std::string abbreviationAt(Timestamp time) const;

  [[nodiscard]] Millis offsetAt(Timestamp time) const;
  [[nodiscard]] LocalTime toLocal(Timestamp time) const {
    return LocalTime(time.time_since_epoch() + offsetAt(time));
  }

  /// A time that the clocks skipped moves forward by the gap; one that they repeated is its first occurrence.
  [[nodiscard]] Timestamp toInstant(LocalTime time) const;

 private:
  struct Rules;

  Millis fixedOffset_{0};
  std::shared_ptr<const Rules> rules_;
};

/// An ISO 8601 period. Months and days vary in length, so they are kept apart from the exact part.
struct Period {
  std::int64_t months = 0;
  std::int64_t weeks = 0;
  std::int64_t days = 0;
  Millis exact{0};

  /// With months and days at their mean length.
  [[nodiscard]] Millis meanLength() const;

  /// A day past the end of a shorter month becomes its last day.
  [[nodiscard]] Timestamp addTo(Timestamp time, std::int64_t times, const TimeZone& zone) const;

  friend bool operator==(const Period&, const Period&) = default;
};
HENGE_FIELDS(Period, months, weeks, days, exact)

}  // namespace henge
