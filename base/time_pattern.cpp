#include "base/time_pattern.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/time_fields.hpp"

namespace henge {
namespace {

bool isPatternLetter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

bool isKnownPart(const TimePattern::Part& part, TimePattern::Dialect dialect) {
  const auto isAmong = [&](std::string_view letters) { return letters.find(part.letter) != letters.npos; };
  if (dialect == TimePattern::Dialect::Joda) {
    return isAmong("GCYxweEyDMdaKhHkmsSZ") || (part.letter == 'z' && part.count < 4);
  }
  return isAmong("yDdKhHkmsS") || (isAmong("EM") && part.count < 5) || (isAmong("GaQz") && part.count < 4) ||
         (part.letter == 'Z' && part.count == 1);
}

/// Takes the text up to the next letter outside quotes. Two quotes stand for one.
std::string takeLiteralText(std::string_view& rest) {
  std::string text;
  for (bool quoted = false; !rest.empty() && (quoted || !isPatternLetter(rest[0])); rest.remove_prefix(1)) {
    if (rest.starts_with("''")) {
      rest.remove_prefix(1);
      text += '\'';
    } else if (rest[0] == '\'') {
      quoted = !quoted;
    } else {
      text += rest[0];
    }
  }
  return text;
}

/// What a wall clock and a calendar show at one instant.
class ClockReading {
 public:
  ClockReading(Timestamp time, const TimeZone& zone)
      : time_(time),
        zone_(&zone),
        local_(zone.toLocal(time)),
        date_(dateOf(local_)),
        clock_(local_ - midnightOf(date_)) {}

  [[nodiscard]] std::string textOf(const TimePattern::Part& part) const {
    if (part.letter == 'S') {
      auto digits = fmt::format("{:03}", clock_.count() % 1000);
      digits.resize(part.count, '0');
      return digits;
    }
    if (!part.isNumber()) {
      return nameOf(part);
    }
    const auto number = numberOf(part.letter);
    if (part.count == 2 && (part.letter == 'y' || part.letter == 'Y' || part.letter == 'x')) {
      return fmt::format("{:02}", std::abs(part.letter == 'x' ? number : date_.year) % 100);
    }
    return fmt::format("{}{:0{}}", number < 0 ? "-" : "", std::abs(number), part.count);
  }

 private:
  [[nodiscard]] std::int64_t numberOf(char letter) const {
    switch (letter) {
      case 'C':
        return std::abs(date_.year) / 100;
      case 'Y':
        return std::abs(date_.year);
      case 'y':
        return date_.year;
      case 'x':
        return IsoWeek::of(local_).year;
      case 'w':
        return IsoWeek::of(local_).week;
      case 'e':
        return weekdayOf(local_);
      case 'D':
        return dayOfYearOf(local_);
      case 'Q':
        return (date_.month + 2) / 3;
      case 'M':
        return date_.month;
      case 'd':
        return date_.day;
      case 'H':
        return clock_ / 1h;
      case 'k':
        return ((clock_ / 1h + 23) % 24) + 1;
      case 'K':
        return clock_ / 1h % 12;
      case 'h':
        return ((clock_ / 1h + 11) % 12) + 1;
      case 'm':
        return clock_ / 1min % 60;
      default:
        return clock_ / 1s % 60;
    }
  }

  [[nodiscard]] std::string nameOf(const TimePattern::Part& part) const {
    const auto length = part.count < 4 ? 3 : std::string_view::npos;
    switch (part.letter) {
      case 'G':
        return date_.year > 0 ? "AD" : "BC";
      case 'Q':
        return fmt::format("Q{}", numberOf('Q'));
      case 'M':
        return std::string(kMonthNames.at(date_.month - 1).substr(0, length));
      case 'E':
        return std::string(kWeekdayNames.at(weekdayOf(local_) - 1).substr(0, length));
      case 'a':
        return clock_ < 12h ? "AM" : "PM";
      case 'z':
        return abbreviation();
      case 'Z':
        return part.count < 3 ? offsetText(part.count == 1 ? "" : ":") : zoneName();
      default:
        return part.text;
    }
  }

  [[nodiscard]] std::string offsetText(std::string_view separator) const {
    const auto offset = zone_->offsetAt(time_);
    const auto size = std::chrono::abs(offset);
    return fmt::format("{}{:02}{}{:02}", offset < 0ms ? '-' : '+', size / 1h, separator, size / 1min % 60);
  }

  [[nodiscard]] std::string zoneName() const {
    if (!zone_->isFixed()) {
      return zone_->regionName();
    }
    return zone_->offsetAt(time_) == 0ms ? "UTC" : offsetText(":");
  }

  [[nodiscard]] std::string abbreviation() const {
    if (zone_->isFixed()) {
      return zoneName();
    }
    auto letters = zone_->abbreviationAt(time_);
    return isPatternLetter(letters[0]) ? letters : offsetText(":");
  }

  Timestamp time_;
  const TimeZone* zone_;
  LocalTime local_;
  Date date_;
  Millis clock_;
};

}  // namespace

bool TimePattern::Part::isNumber() const {
  return std::string_view("CYxweyDdKhHkmsS").find(letter) != std::string_view::npos ||
         ((letter == 'M' || letter == 'Q') && count < 3);
}

TimePattern::TimePattern(std::string_view pattern, Dialect dialect) {
  if (pattern.empty() || pattern.size() > kMaxBytes) {
    fail(ErrorKind::InvalidInput, "A time pattern must have from 1 to {} bytes", kMaxBytes);
  }
  for (auto rest = pattern; !rest.empty();) {
    if (!isPatternLetter(rest[0])) {
      parts_.push_back({.text = takeLiteralText(rest)});
      continue;
    }
    const Part part{rest[0], std::min(rest.find_first_not_of(rest[0]), rest.size())};
    if (!isKnownPart(part, dialect)) {
      fail(ErrorKind::InvalidInput, "[{}] in the time pattern [{}] is not supported",
           rest.substr(0, part.count), excerpt(pattern));
    }
    parts_.push_back(part);
    rest.remove_prefix(part.count);
  }
}

std::string TimePattern::format(Timestamp time, const TimeZone& zone) const {
  const ClockReading reading(std::clamp(time, kEternity.start, kEternity.end), zone);
  std::string text;
  for (const auto& part : parts_) {
    text += reading.textOf(part);
  }
  return text;
}

Millis TimePattern::precision() const {
  const auto has = [&](char letter) {
    return std::ranges::find(parts_, letter, &Part::letter) != parts_.end();
  };
  if (has('S')) {
    return 1ms;
  }
  return has('s') ? Millis(1s) : Millis(1min);
}

bool TimePattern::hasNames() const {
  return std::ranges::any_of(
      parts_, [](const Part& part) { return part.letter != 0 && part.letter != 'Z' && !part.isNumber(); });
}

void requireEnglish(std::string_view locale) {
  const auto language = lowerCase(locale.substr(0, locale.find_first_of("-_")));
  if (!language.empty() && language != "en" && language != "und") {
    fail(ErrorKind::InvalidInput, "The locale [{}] is not supported; only English is", excerpt(locale));
  }
}

}  // namespace henge
