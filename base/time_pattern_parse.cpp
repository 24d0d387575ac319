// Reads a time by a pattern: first the fields as the text gives them, then the instant that they name.
#include <algorithm>
#include <span>
#include <utility>

#include "base/error.hpp"
#include "base/iso_time.hpp"
#include "base/time_fields.hpp"
#include "base/time_pattern.hpp"
#include "base/value.hpp"

namespace henge {
namespace {

/// By pattern letter.
class ParsedFields {
 public:
  void set(char letter, std::int64_t value) { values_.at(letter - 'A') = value; }
  [[nodiscard]] std::optional<std::int64_t> operator[](char letter) const { return values_.at(letter - 'A'); }

  [[nodiscard]] bool hasAny(std::string_view letters) const {
    return std::ranges::any_of(letters, [&](char letter) { return (*this)[letter].has_value(); });
  }

  [[nodiscard]] std::optional<LocalTime> localTime() const {
    auto day = hasAny("xw") && !hasAny("MdD") ? startOfWeek() : startOfDate();
    if (!day) {
      return std::nullopt;
    }
    if (const auto weekday = (*this)['e']) {
      *day += (*weekday - weekdayOf(*day)) * kDay;
    }
    auto hour = valueOr('H', valueOr('k', 0) % 24);
    hour = (valueOr('a', hour / 12) * 12) + (valueOr('K', valueOr('h', hour)) % 12);
    return *day + hour * 1h + valueOr('m', 0) * 1min + valueOr('s', 0) * 1s + Millis(valueOr('S', 0));
  }

  /// Joda moves a date to the weekday that it names, and takes 12 o'clock without AM or PM for midnight.
  [[nodiscard]] bool areDoubtful(LocalTime local) const {
    const auto day = dateOf(local).day;
    return valueOr('d', day) != day || (valueOr('h', 0) == 12 && !hasAny("a"));
  }

 private:
  [[nodiscard]] std::int64_t valueOr(char letter, std::int64_t fallback) const {
    return (*this)[letter].value_or(fallback);
  }

  /// A date without a year is in 2000, so that February 29 exists.
  [[nodiscard]] std::int64_t year() const {
    auto year = valueOr('y', valueOr('Y', valueOr('x', hasAny("QMdDwe") ? 2000 : 1970)));
    if (const auto century = (*this)['C']) {
      year = (*century * 100) + (hasAny("yY") ? year % 100 : 0);
    }
    return valueOr('G', 1) == 0 ? -std::abs(year) : year;
  }

  [[nodiscard]] std::optional<LocalTime> startOfWeek() const {
    const IsoWeek week{valueOr('x', year()), valueOr('w', 1)};
    const auto start = week.start();
    return IsoWeek::of(start).year == week.year ? std::optional(start) : std::nullopt;
  }

  [[nodiscard]] std::optional<LocalTime> startOfDate() const {
    const Date date{year(), static_cast<int>(valueOr('M', (valueOr('Q', 1) * 3) - 2)),
                    static_cast<int>(valueOr('d', 1))};
    if (const auto day = (*this)['D']; day && !hasAny("d")) {
      const auto start = midnightOf({date.year}) + (*day - 1) * kDay;
      return dateOf(start).year == date.year ? std::optional(start) : std::nullopt;
    }
    return date.day <= daysInMonth(date.year, date.month) ? std::optional(midnightOf(date)) : std::nullopt;
  }

  std::array<std::optional<std::int64_t>, 'z' - 'A' + 1> values_{};
};

struct FieldRange {
  char letter;
  std::size_t digits;
  std::int64_t least;
  std::int64_t most;
};

constexpr std::int64_t kLargestParsedYear = 146'000'000;
constexpr auto kFieldRanges = std::to_array<FieldRange>({{'y', 9, -kLargestParsedYear, kLargestParsedYear},
                                                         {'x', 9, -kLargestParsedYear, kLargestParsedYear},
                                                         {'Y', 9, 0, kLargestParsedYear},
                                                         {'C', 2, 0, kLargestParsedYear / 100},
                                                         {'Q', 1, 1, 4},
                                                         {'M', 2, 1, 12},
                                                         {'w', 2, 1, 53},
                                                         {'D', 3, 1, 366},
                                                         {'d', 2, 1, 31},
                                                         {'e', 1, 1, 7},
                                                         {'H', 2, 0, 23},
                                                         {'k', 2, 1, 24},
                                                         {'K', 2, 0, 11},
                                                         {'h', 2, 1, 12},
                                                         {'m', 2, 0, 59},
                                                         {'s', 2, 0, 59}});

/// Each method takes its part from the front of the text, and says whether it was there.
class PatternScanner {
 public:
  PatternScanner(std::string_view text, TimeZone zone, TimePattern::Reading reading)
      : rest_(text), zone_(std::move(zone)), isCareful_(reading == TimePattern::Reading::Careful) {}

  bool take(const TimePattern::Part& part, bool beforeNumber) {
    const bool afterNumber = std::exchange(afterNumber_, part.isNumber());
    if (part.isNumber()) {
      return part.letter == 'S' ? takeFraction(part.count) : takeNumber(part, beforeNumber, afterNumber);
    }
    switch (part.letter) {
      case 'G':
        return takeName('G', std::to_array<std::string_view>({"BC", "AD"}), 0);
      case 'a':
        return takeName('a', std::to_array<std::string_view>({"AM", "PM"}), 0);
      case 'Q':
        return takeName('Q', std::to_array<std::string_view>({"Q1", "Q2", "Q3", "Q4"}), 1);
      case 'M':
        return takeName('M', kMonthNames, 1);
      case 'E':
        return takeName('e', kWeekdayNames, 1);
      case 'z':
        return takeAbbreviation();
      case 'Z':
        return part.count < 3 ? takeOffset() : takeZoneName();
      default:
        return takeText(part.text);
    }
  }

  [[nodiscard]] std::optional<Timestamp> finish() const {
    const auto local = rest_.empty() ? fields_.localTime() : std::nullopt;
    if (!local || (isCareful_ && fields_.areDoubtful(*local))) {
      return std::nullopt;
    }
    const auto time = zone_.toInstant(*local);
    return isCareful_ || zone_.toLocal(time) == *local ? std::optional(time) : std::nullopt;
  }

 private:
  bool takeText(std::string_view text) {
    const bool found = std::ranges::equal(rest_.substr(0, text.size()), text, {}, foldCase, foldCase);
    rest_.remove_prefix(found ? text.size() : 0);
    return found;
  }

  static char foldCase(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }

  std::string_view takeAmong(std::string_view characters, std::size_t most) {
    const auto taken = rest_.substr(0, std::min(most, rest_.find_first_not_of(characters)));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view takeDigits(std::size_t most) { return takeAmong("0123456789", most); }

  bool takeName(char letter, std::span<const std::string_view> names, std::int64_t first) {
    for (std::size_t at = 0; at < names.size(); ++at) {
      if (takeText(names[at]) || takeText(names[at].substr(0, 3))) {
        fields_.set(letter, first + static_cast<std::int64_t>(at));
        return true;
      }
    }
    return false;
  }

  bool takeNumber(const TimePattern::Part& part, bool beforeNumber, bool afterNumber) {
    const auto& range = *std::ranges::find(kFieldRanges, part.letter, &FieldRange::letter);
    const bool isYear = range.digits == 9;
    const bool negative = range.least < 0 && takeText("-");
    const bool hasSign = negative || (range.least < 0 && takeText("+"));
    const auto digits = takeDigits(isYear && beforeNumber ? part.count : std::max(range.digits, part.count));
    auto value = parseLong(digits).value_or(INT64_MAX) * (negative ? -1 : 1);
    const bool isShortYear = isYear && part.count == 2 && digits.size() == 2 && !hasSign;
    if (isShortYear) {
      value += value < 50 ? 2000 : 1900;
    }
    // Where nothing parts two numbers, a missing digit could be of either.
    const bool lacksDigits = (isYear && !isShortYear && digits.size() < 4) ||
                             ((beforeNumber || afterNumber) && digits.size() < part.count);
    if (isCareful_ && lacksDigits) {
      return false;
    }
    fields_.set(part.letter, value);
    return value >= range.least && value <= range.most;
  }

  bool takeFraction(std::size_t most) {
    std::string digits(takeDigits(most));
    if (digits.empty()) {
      return false;
    }
    digits.resize(3, '0');
    fields_.set('S', *parseLong(digits));
    return true;
  }

  bool takeOffset() {
    if (takeText("Z")) {
      zone_ = {};
      return true;
    }
    const auto start = rest_;
    if (takeAmong("+-", 1).empty() || takeDigits(2).empty()) {
      return false;
    }
    takeText(":");
    takeDigits(2);
    const auto offset = parseUtcOffset(start.substr(0, start.size() - rest_.size()));
    zone_ = TimeZone(offset.value_or(0ms));
    return offset.has_value();
  }

  bool takeZoneName() {
    const auto name =
        takeAmong("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789/_+-", rest_.size());
    auto zone = attempt([&] { return TimeZone::named(name); });
    zone_ = zone.ok() ? zone.value() : TimeZone();
    return zone.ok();
  }

  /// Others are ambiguous. As in Joda, these name a region, so PST in July means summer time.
  bool takeAbbreviation() {
    static constexpr auto kRegions =
        std::to_array<std::pair<std::string_view, std::string_view>>({{"UTC", "UTC"},
                                                                      {"UT", "UTC"},
                                                                      {"GMT", "UTC"},
                                                                      {"EST", "America/New_York"},
                                                                      {"EDT", "America/New_York"},
                                                                      {"CST", "America/Chicago"},
                                                                      {"CDT", "America/Chicago"},
                                                                      {"MST", "America/Denver"},
                                                                      {"MDT", "America/Denver"},
                                                                      {"PST", "America/Los_Angeles"},
                                                                      {"PDT", "America/Los_Angeles"}});
    for (const auto& [letters, region] : kRegions) {
      if (takeText(letters)) {
        zone_ = TimeZone::named(region);
        return true;
      }
    }
    return false;
  }

  std::string_view rest_;
  TimeZone zone_;
  bool isCareful_;
  bool afterNumber_ = false;
  ParsedFields fields_;
};

}  // namespace

std::optional<Timestamp> TimePattern::parse(std::string_view text, const TimeZone& zone,
                                            Reading reading) const {
  PatternScanner scanner(text, zone, reading);
  for (std::size_t at = 0; at < parts_.size(); ++at) {
    if (!scanner.take(parts_[at], at + 1 < parts_.size() && parts_[at + 1].isNumber())) {
      return std::nullopt;
    }
  }
  return scanner.finish();
}

}  // namespace henge
