// Functions of times. Without a zone of their own they use the query's.
#include "base/iso_time.hpp"
#include "base/text.hpp"
#include "query/sql/functions/casts.hpp"
#include "query/sql/functions/families/time_units.hpp"
#include "query/sql/functions/registry.hpp"

namespace henge::sql::functions {
namespace {

Expr takeZone(Call& call, std::size_t at) {
  const auto& own = call.settings.zoneName;
  if (at >= call.size()) {
    return Expr::literal(own);
  }
  return folded({callOf("coalesce", call.take(at), own), kVarchar}).expr;
}

/// As a bare literal where it is known, which is what the optimizer looks for and what can be checked.
Expr takeSetting(Call& call, std::size_t at) {
  auto setting = call.takeOr(at, {});
  auto known = knownValueOf(setting);
  return known ? Expr::literal(std::move(*known)) : std::move(setting);
}

Function roundingToPeriod(std::string_view name, std::string_view function) {
  return giving(name, "time, text[, time[, text]]", kTimestamp, [function](Call& call) {
    return checked(
        callOf(function, call.take(0), takeSetting(call, 1), takeSetting(call, 2), takeZone(call, 3)));
  });
}

Function roundingToUnit(std::string_view name, std::string_view function) {
  return giving(name, "time, unit", kTimestamp, [function](Call& call) {
    return callOf(function, call.take(0), std::string(periodOfUnit(call.text(1))), Value(),
                  call.settings.zoneName);
  });
}

Expr lowerDateTrunc(Call& call) {
  return floorOfTime(call.take(1), periodOfUnit(call.text(0)), call.settings);
}

Expr lowerTimeShift(Call& call) {
  return checked(
      callOf("timestamp_shift", call.take(0), takeSetting(call, 1), takeSetting(call, 2), takeZone(call, 3)));
}

Expr fieldOfTime(Call& call, std::size_t time, const std::string& unit) {
  auto field = checked(callOf("timestamp_extract", call.take(time), unit, takeZone(call, 2)));
  // As in Druid, the engine gives these two as doubles.
  const bool isDouble = lowerCase(unit) == "century" || lowerCase(unit) == "millennium";
  return castTo({std::move(field), isDouble ? kDouble : kBigint}, kBigint, call.settings).expr;
}

Function shortForExtract(std::string_view name, const char* unit) {
  return giving(name, "time", kBigint, [unit](Call& call) { return fieldOfTime(call, 0, unit); });
}

Function withPattern(std::string_view name, Signature signature, const Type& result,
                     std::string_view function) {
  return giving(name, std::move(signature), result, [function](Call& call) {
    return checked(callOf(function, call.take(0), takeSetting(call, 1), takeZone(call, 2)));
  });
}

Interval intervalInZone(std::string_view text, const TimeZone& zone) {
  // This refuses what is no interval, so an end that is no time is a period.
  parseInterval(text);
  const auto first = text.substr(0, text.find('/'));
  const auto second = text.substr(first.size() + 1);
  const auto start = tryParseTime(first, zone);
  const auto end = tryParseTime(second, zone);
  return {start ? *start : parsePeriod(first).addTo(*end, -1, zone),
          end ? *end : parsePeriod(second).addTo(*start, 1, zone)};
}

Expr lowerTimeInInterval(Call& call) {
  const auto interval = intervalInZone(call.text(1), call.settings.zone);
  return reusing(call.take(0), [&](const Expr& time) {
    return callOf("and", callOf("ge", time, toMillis(interval.start)),
                  callOf("lt", time, toMillis(interval.end)));
  });
}

Function timeLiteral(std::string_view name, const Type& type) {
  return giving(name, "constant text", type, [type](Call& call) { return call.takeAs(0, type); });
}

/// A precision is accepted, and times always have milliseconds.
Function clockReading(std::string_view name, const Type& type) {
  return {name, "[constant integer]", [type](Call& call) {
            return castTo({Expr::literal(toMillis(call.settings.now)), kTimestamp}, type, call.settings);
          }};
}

Expr sameValue(Call& call) {
  return call.take(0);
}

}  // namespace

std::string_view periodOfUnit(std::string_view unit) {
  static const std::map<std::string_view, std::string_view> kPeriods{{"millisecond", "PT0.001S"},
                                                                     {"second", "PT1S"},
                                                                     {"minute", "PT1M"},
                                                                     {"hour", "PT1H"},
                                                                     {"day", "P1D"},
                                                                     {"week", "P1W"},
                                                                     {"month", "P1M"},
                                                                     {"quarter", "P3M"},
                                                                     {"year", "P1Y"},
                                                                     {"decade", "P10Y"},
                                                                     {"century", "P100Y"},
                                                                     {"millennium", "P1000Y"}};
  constexpr std::string_view kOdbcPrefix = "sql_tsi_";
  const auto lower = lowerCase(unit);
  std::string_view name = lower;
  name.remove_prefix(name.starts_with(kOdbcPrefix) ? kOdbcPrefix.size() : 0);
  name.remove_suffix(name.ends_with('s') ? 1 : 0);
  const auto found = kPeriods.find(name);
  if (found == kPeriods.end()) {
    fail(ErrorKind::InvalidInput,
         "The unit must be MILLISECOND, SECOND, MINUTE, HOUR, DAY, WEEK, MONTH, QUARTER, YEAR, DECADE, "
         "CENTURY or MILLENNIUM, not [{}]",
         excerpt(unit));
  }
  return found->second;
}

Functions timeFunctions() {
  return withRole(Function::Role::Operator,
                  {timeLiteral("TIMESTAMP", kTimestamp), timeLiteral("DATE", kDate)},
                  {
                      clockReading("CURRENT_TIMESTAMP", kTimestamp),
                      clockReading("LOCALTIMESTAMP", kTimestamp),
                      clockReading("CURRENT_DATE", kDate),
                      roundingToPeriod("TIME_FLOOR", "timestamp_floor"),
                      roundingToPeriod("TIME_CEIL", "timestamp_ceil"),
                      roundingToUnit("FLOOR", "timestamp_floor"),
                      roundingToUnit("CEIL", "timestamp_ceil"),
                      roundingToUnit("CEILING", "timestamp_ceil"),
                      giving("DATE_TRUNC", "unit, time", kTimestamp, lowerDateTrunc),
                      giving("TIME_SHIFT", "time, text, integer[, text]", kTimestamp, lowerTimeShift),
                      giving("EXTRACT", "unit, time", kBigint,
                             [](Call& call) { return fieldOfTime(call, 1, call.text(0)); }),
                      giving("TIME_EXTRACT", "time, unit[, text]", kBigint,
                             [](Call& call) { return fieldOfTime(call, 0, call.text(1)); }),
                      shortForExtract("YEAR", "YEAR"),
                      shortForExtract("QUARTER", "QUARTER"),
                      shortForExtract("MONTH", "MONTH"),
                      shortForExtract("WEEK", "WEEK"),
                      shortForExtract("DAYOFYEAR", "DOY"),
                      shortForExtract("DAYOFMONTH", "DAY"),
                      shortForExtract("DAYOFWEEK", "DOW"),
                      shortForExtract("HOUR", "HOUR"),
                      shortForExtract("MINUTE", "MINUTE"),
                      shortForExtract("SECOND", "SECOND"),
                      withPattern("TIME_PARSE", "text[, text[, text]]", kTimestamp, "timestamp_parse"),
                      withPattern("TIME_FORMAT", "time[, text[, text]]", kVarchar, "timestamp_format"),
                      giving("TIME_IN_INTERVAL", "time, constant text", kBoolean, lowerTimeInInterval),
                      giving("MILLIS_TO_TIMESTAMP", "integer", kTimestamp, sameValue),
                      giving("TIMESTAMP_TO_MILLIS", "time", kBigint, sameValue),
                  });
}

}  // namespace henge::sql::functions
