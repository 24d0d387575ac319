#include "base/iso_time.hpp"

#include <algorithm>
#include <cctype>

#include "base/time_fields.hpp"

namespace henge {
namespace {

constexpr std::int64_t kLargestYear = 146'140'482;  // kEternity ends in it
constexpr Millis kLongestPeriod = 100'000 * 366 * kDay;

class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool atDigit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }

  bool take(char expected) {
    const bool found = rest_.starts_with(expected);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  /// -1 if there are fewer than `fewest` digits.
  std::int64_t number(int fewest, int most) {
    std::int64_t value = 0;
    int digits = 0;
    for (; digits < most && atDigit(); ++digits) {
      value = (value * 10) + (rest_[0] - '0');
      rest_.remove_prefix(1);
    }
    return digits < fewest ? -1 : value;
  }

  /// Digits past the millisecond are dropped.
  Millis fraction() {
    Millis value{0};
    if (take('.') || take(',')) {
      for (int scale = 100; atDigit(); scale /= 10) {
        value += Millis(number(1, 1) * scale);
      }
    }
    return value;
  }

 private:
  std::string_view rest_;
};

/// Such as W05-3.
std::optional<Date> scanWeekDate(std::int64_t year, TimeScanner& in) {
  const auto monday = IsoWeek{year, in.number(1, 2)}.start();
  const auto weekday = in.take('-') ? in.number(1, 1) : 1;
  if (weekday < 1 || weekday > 7 || IsoWeek::of(monday).year != year) {
    return std::nullopt;
  }
  return dateOf(monday + ((weekday - 1) * kDay));
}

std::optional<Date> dateOfOrdinal(std::int64_t year, std::int64_t day) {
  const auto date = dateOf(midnightOf({year, 1, 1}) + ((day - 1) * kDay));
  return date.year == year ? std::optional(date) : std::nullopt;
}

std::optional<Date> scanDate(TimeScanner& in) {
  const bool negative = in.take('-');
  if (!negative) {
    in.take('+');
  }
  const auto year = in.number(1, 9);
  if (year < 0 || year > kLargestYear) {
    return std::nullopt;
  }
  const auto signedYear = negative ? -year : year;
  const bool hasMore = in.take('-');
  if (hasMore && in.take('W')) {
    return scanWeekDate(signedYear, in);
  }
  const auto month = hasMore ? in.number(1, 2) : 1;
  if (hasMore && in.atDigit()) {
    return dateOfOrdinal(signedYear, (month * 10) + in.number(1, 1));
  }
  const auto day = in.take('-') ? in.number(1, 2) : 1;
  const Date date{signedYear, static_cast<int>(month), static_cast<int>(day)};
  if (month < 1 || month > 12 || day < 1 || (day > 28 && day > daysInMonth(date.year, date.month))) {
    return std::nullopt;
  }
  return date;
}

std::optional<Millis> scanTimeOfDay(TimeScanner& in) {
  if (!(in.take('T') || in.take('t') || in.take(' ')) || !in.atDigit()) {
    return 0ms;
  }
  const auto hour = in.number(1, 2);
  const auto minute = in.take(':') ? in.number(1, 2) : 0;
  const bool hasSeconds = in.take(':');
  const auto second = hasSeconds ? in.number(1, 2) : 0;
  if (hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 59) {
    return std::nullopt;
  }
  return hour * 1h + minute * 1min + second * 1s + (hasSeconds ? in.fraction() : 0ms);
}

/// Adds one number and its unit letter to `period`. False if there is none.
bool scanPeriodPart(TimeScanner& in, bool inTime, Period& period) {
  const auto count = in.number(1, 9);
  const auto fraction = in.fraction();
  if (count < 0) {
    return false;
  }
  if (inTime && in.take('S')) {
    period.exact += count * 1s + fraction;
    return true;
  }
  if (inTime && in.take('H')) {
    period.exact += count * 1h;
  } else if (inTime && in.take('M')) {
    period.exact += count * 1min;
  } else if (!inTime && in.take('Y')) {
    period.months += std::min<std::int64_t>(count, 1'000'000) * 12;  // beyond the limit, short of overflow
  } else if (!inTime && in.take('M')) {
    period.months += count;
  } else if (!inTime && in.take('W')) {
    period.weeks += count;
  } else if (!inTime && in.take('D')) {
    period.days += count;
  } else {
    return false;
  }
  return fraction == 0ms;
}

bool isPeriodText(std::string_view text) {
  return text.starts_with('P') || text.starts_with('p');
}

}  // namespace

std::optional<Millis> parseUtcOffset(std::string_view text) {
  if (text == "Z" || text == "z" || text == "UTC" || text == "GMT") {
    return 0ms;
  }
  TimeScanner in(text);
  const bool negative = in.take('-');
  if (!negative && !in.take('+')) {
    return std::nullopt;
  }
  const auto hours = in.number(2, 2);
  const auto minutes = in.take(':') || in.atDigit() ? in.number(2, 2) : 0;
  const auto seconds = in.take(':') ? in.number(2, 2) : 0;
  if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59 || seconds < 0 || seconds > 59 ||
      !in.rest().empty()) {
    return std::nullopt;
  }
  return (hours * 1h + minutes * 1min + seconds * 1s) * (negative ? -1 : 1);
}

[[gnu::flatten]] std::optional<Timestamp> tryParseTime(std::string_view text, const TimeZone& zone) {
  TimeScanner in(text);
  const auto date = scanDate(in);
  const auto timeOfDay = scanTimeOfDay(in);
  if (!date || !timeOfDay) {
    return std::nullopt;
  }
  const auto local = midnightOf(*date) + *timeOfDay;
  if (in.rest().empty()) {
    return zone.toInstant(local);
  }
  in.take(' ');
  const auto offset = parseUtcOffset(in.rest());
  return offset ? std::optional(Timestamp(local.time_since_epoch() - *offset)) : std::nullopt;
}

Timestamp parseTime(std::string_view text, const TimeZone& zone) {
  const auto time = tryParseTime(text, zone);
  if (!time) {
    fail(ErrorKind::InvalidInput, "[{}] is not an ISO 8601 time such as 2024-01-31T12:00:00Z", text);
  }
  return std::clamp(*time, kEternity.start, kEternity.end);
}

Period parsePeriod(std::string_view text) {
  std::string upper(text);
  std::ranges::transform(upper, upper.begin(), [](unsigned char letter) { return std::toupper(letter); });
  TimeScanner in(upper);
  Period period;
  bool valid = in.take('P') && !in.rest().empty();
  for (bool inTime = false; valid && !in.rest().empty();) {
    inTime = inTime || in.take('T');
    valid = scanPeriodPart(in, inTime, period) && period.meanLength() <= kLongestPeriod;
  }
  if (!valid) {
    fail(ErrorKind::InvalidInput,
         "[{}] is not an ISO 8601 period, such as PT5M or P1D, of up to 100,000 years", text);
  }
  return period;
}

Interval parseInterval(std::string_view text) {
  const auto slash = text.find('/');
  if (slash == std::string_view::npos) {
    fail(ErrorKind::InvalidInput, "[{}] is not an interval such as 2024-01-01/2024-02-01", text);
  }
  const auto first = text.substr(0, slash);
  const auto second = text.substr(slash + 1);
  Interval interval;
  if (isPeriodText(first)) {
    interval.end = parseTime(second);
    interval.start = parsePeriod(first).addTo(interval.end, -1, {});
  } else {
    interval.start = parseTime(first);
    interval.end =
        isPeriodText(second) ? parsePeriod(second).addTo(interval.start, 1, {}) : parseTime(second);
  }
  if (interval.end < interval.start) {
    fail(ErrorKind::InvalidInput, "The interval [{}] ends before it starts", text);
  }
  return interval.intersection(kEternity);
}

std::string formatTime(Timestamp time, const TimeZone& zone) {
  const auto offset = zone.offsetAt(time);
  const LocalTime local(time.time_since_epoch() + offset);
  const auto date = dateOf(local);
  const auto clock = local - midnightOf(date);
  auto text = fmt::format("{}{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}", date.year < 0 ? "-" : "",
                          std::abs(date.year), date.month, date.day, clock / 1h, clock / 1min % 60,
                          clock / 1s % 60, clock.count() % 1000);
  if (offset == 0ms) {
    return text + 'Z';
  }
  const auto size = std::chrono::abs(offset);
  text += fmt::format("{}{:02}:{:02}", offset < 0ms ? '-' : '+', size / 1h, size / 1min % 60);
  return size % 1min == 0ms ? text : text + fmt::format(":{:02}", size / 1s % 60);
}

std::string formatPeriod(const Period& period) {
  const auto part = [](std::int64_t count, char unit) {
    return count == 0 ? "" : fmt::format("{}{}", count, unit);
  };
  const auto millis = period.exact % 1min;
  const auto time = part(period.exact / 1h, 'H') + part(period.exact % 1h / 1min, 'M') +
                    (millis % 1s == 0ms ? part(millis / 1s, 'S')
                                        : fmt::format("{}.{:03}S", millis / 1s, millis.count() % 1000));
  return fmt::format("P{}{}{}{}{}", part(period.months, 'M'), part(period.weeks, 'W'), part(period.days, 'D'),
                     time.empty() ? "" : "T", time);
}

std::string formatInterval(const Interval& interval) {
  return formatTime(interval.start) + '/' + formatTime(interval.end);
}

}  // namespace henge
