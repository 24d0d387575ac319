#include "base/calendar.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <set>
#include <string>

#include <cctz/time_zone.h>

#include "base/iso_time.hpp"
#include "base/text.hpp"

namespace henge {
namespace {

// std::chrono's calendar ends at year 32767, and clients send intervals far beyond it. The Gregorian
// calendar repeats every 400 years, so dates are moved into range by whole cycles.
constexpr std::int64_t kCycleYears = 400;
constexpr std::int64_t kCycleDays = 146'097;
constexpr Millis kMeanMonth = std::chrono::months(1);

std::chrono::year yearInCycle(std::int64_t year) {
  return std::chrono::year(static_cast<int>(year - (floorDivide(year, kCycleYears) * kCycleYears)));
}

/// Java also knows zones by three letters, and offsets such as GMT+8.
std::string standardZoneName(std::string_view name) {
  static const std::map<std::string_view, std::string_view> kShortNames{
      {"ACT", "Australia/Darwin"},
      {"AET", "Australia/Sydney"},
      {"AGT", "America/Argentina/Buenos_Aires"},
      {"ART", "Africa/Cairo"},
      {"AST", "America/Anchorage"},
      {"BET", "America/Sao_Paulo"},
      {"BST", "Asia/Dhaka"},
      {"CAT", "Africa/Harare"},
      {"CNT", "America/St_Johns"},
      {"CST", "America/Chicago"},
      {"CTT", "Asia/Shanghai"},
      {"EAT", "Africa/Addis_Ababa"},
      {"ECT", "Europe/Paris"},
      {"IET", "America/Indiana/Indianapolis"},
      {"IST", "Asia/Kolkata"},
      {"JST", "Asia/Tokyo"},
      {"MIT", "Pacific/Apia"},
      {"NET", "Asia/Yerevan"},
      {"NST", "Pacific/Auckland"},
      {"PLT", "Asia/Karachi"},
      {"PNT", "America/Phoenix"},
      {"PRT", "America/Puerto_Rico"},
      {"PST", "America/Los_Angeles"},
      {"SST", "Pacific/Guadalcanal"},
      {"VST", "Asia/Ho_Chi_Minh"},
      {"utc", "UTC"}};
  if (name.starts_with("GMT+") || name.starts_with("GMT-")) {
    const auto digits = name.substr(4);
    return fmt::format("{}{}{}", name[3], digits.substr(0, digits.find(':')).size() % 2 == 1 ? "0" : "",
                       digits);
  }
  const auto found = kShortNames.find(name);
  return std::string(found == kShortNames.end() ? name : found->second);
}

/// The files where cctz looks for them. Those in lower case are copies, or depend on the machine.
std::set<std::string> listZoneNames() {
  const char* chosen = std::getenv("TZDIR");  // NOLINT(concurrency-mt-unsafe): Henge never sets any.
  const std::filesystem::path folder = chosen != nullptr && *chosen != '\0' ? chosen : "/usr/share/zoneinfo";
  std::set<std::string> names;
  std::error_code absent;
  for (std::filesystem::recursive_directory_iterator file(folder, absent); file != end(file); ++file) {
    auto name = file->path().lexically_relative(folder).string();
    if (name[0] >= 'A' && name[0] <= 'Z') {
      names.insert(std::move(name));
    } else {
      file.disable_recursion_pending();
    }
  }
  return names;
}

}  // namespace

int daysInMonth(std::int64_t year, int month) {
  return static_cast<int>(static_cast<unsigned>((yearInCycle(year) / month / std::chrono::last).day()));
}

LocalTime midnightOf(Date date) {
  const std::chrono::local_days inCycle(yearInCycle(date.year) / date.month / date.day);
  return inCycle + floorDivide(date.year, kCycleYears) * kCycleDays * kDay;
}

Date dateOf(LocalTime time) {
  const auto days = floorDivide(time.time_since_epoch().count(), kDay.count());
  const auto cycles = floorDivide(days, kCycleDays);
  const std::chrono::year_month_day date{
      std::chrono::local_days(std::chrono::days(days - (cycles * kCycleDays)))};
  return {static_cast<int>(date.year()) + (cycles * kCycleYears),
          static_cast<int>(static_cast<unsigned>(date.month())),
          static_cast<int>(static_cast<unsigned>(date.day()))};
}

struct TimeZone::Rules {
  cctz::time_zone zone;
};

TimeZone TimeZone::named(std::string_view given) {
  const auto name = standardZoneName(given);
  if (name == "UTC" || name == "Etc/UTC") {
    return {};
  }
  if (const auto offset = parseUtcOffset(name)) {
    return TimeZone(*offset);
  }
  // cctz would open any path, and keeps for good each name that it was asked for, also an unknown one.
  static const auto kNames = listZoneNames();
  Rules rules;
  if (!kNames.contains(name) || !cctz::load_time_zone(name, &rules.zone)) {
    fail(ErrorKind::InvalidInput, "Unknown time zone [{}]", excerpt(given));
  }
  TimeZone zone;
  zone.rules_ = std::make_shared<const Rules>(rules);
  return zone;
}

std::string TimeZone::regionName() const {
  return rules_->zone.name();
}

std::string TimeZone::abbreviationAt(Timestamp time) const {
  return rules_->zone.lookup(std::chrono::floor<std::chrono::seconds>(time)).abbr;
}

Millis TimeZone::offsetAt(Timestamp time) const {
  if (!rules_) {
    return fixedOffset_;
  }
  return std::chrono::seconds(rules_->zone.lookup(std::chrono::floor<std::chrono::seconds>(time)).offset);
}

Timestamp TimeZone::toInstant(LocalTime time) const {
  if (!rules_) {
    return Timestamp(time.time_since_epoch() - fixedOffset_);
  }
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  return rules_->zone.lookup(cctz::civil_second(1970) + seconds.time_since_epoch().count()).pre +
         (time - seconds);
}

Millis Period::meanLength() const {
  return months * kMeanMonth + ((weeks * 7) + days) * kDay + exact;
}

Timestamp Period::addTo(Timestamp time, std::int64_t times, const TimeZone& zone) const {
  if (times != 0 && (months != 0 || weeks != 0 || days != 0)) {
    const auto local = zone.toLocal(time);
    auto date = dateOf(local);
    const auto timeOfDay = local - midnightOf(date);
    const auto month = (date.year * 12) + (date.month - 1) + (months * times);
    date.year = floorDivide(month, 12);
    date.month = static_cast<int>(month - (date.year * 12)) + 1;
    date.day = std::min(date.day, daysInMonth(date.year, date.month));
    time = zone.toInstant(midnightOf(date) + ((weeks * 7) + days) * times * kDay + timeOfDay);
  }
  return time + exact * times;
}

}  // namespace henge
