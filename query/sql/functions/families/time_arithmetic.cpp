// Adding to times, and their differences. As in Druid, a day is 24 hours here, and only months follow the
// zone.
#include "base/iso_time.hpp"
#include "query/sql/functions/families/time_units.hpp"
#include "query/sql/functions/registry.hpp"

namespace henge::sql::functions {
namespace {

/// Its value is a literal.
Typed intervalOfUnit(std::string_view unit) {
  const auto period = parsePeriod(periodOfUnit(unit));
  return period.months != 0 ? Typed{Expr::literal(period.months), {TypeKind::MonthInterval}}
                            : Typed{Expr::literal(period.meanLength().count()), {TypeKind::DayInterval}};
}

Typed shiftedBy(Typed interval, Typed time, const Settings& settings) {
  interval = folded(std::move(interval));
  if (interval.type.kind == TypeKind::MonthInterval) {
    return {checked(callOf("timestamp_shift", std::move(time.expr), "P1M", std::move(interval.expr),
                           settings.zoneName)),
            time.type};
  }
  const auto* millis = std::get_if<std::int64_t>(&interval.expr.value);
  const bool keepsMidnight = millis != nullptr && *millis % kDay.count() == 0 && settings.zone.isFixed();
  return {callOf("plus", std::move(time.expr), std::move(interval.expr)),
          keepsMidnight ? time.type : kTimestamp};
}

Typed lowerTimePlus(Call& call) {
  const std::size_t time = isTime(call.type(0).kind) ? 0 : 1;
  return shiftedBy(std::move(call.arguments[1 - time]), std::move(call.arguments[time]), call.settings);
}

Typed lowerTimeMinus(Call& call) {
  return shiftedBy({callOf("negate", call.take(1)), call.type(1)}, std::move(call.arguments[0]),
                   call.settings);
}

Function ofIntervals(std::string_view name, std::string_view function) {
  return {name, "interval, interval", [function](Call& call) -> Typed {
            return {Expr::call(function, call.takeAll()), call.commonType()};
          }};
}

Typed lowerTimestampAdd(Call& call) {
  if (!call.hasConstants) {
    return constantOfType({}, kTimestamp);
  }
  auto interval = intervalOfUnit(call.text(0));
  interval.expr = callOf("times", call.take(1), std::move(interval.expr));
  return shiftedBy(std::move(interval), std::move(call.arguments[2]), call.settings);
}

Expr lowerTimestampDiff(Call& call) {
  auto unit = intervalOfUnit(call.text(0));
  auto distance = unit.type.kind == TypeKind::MonthInterval
                      ? callOf("subtract_months", call.take(2), call.take(1), call.settings.zoneName)
                      : callOf("minus", call.take(2), call.take(1));
  return callOf("quotient", std::move(distance), std::move(unit.expr));
}

}  // namespace

Functions timeArithmetic() {
  return withRole(Function::Role::Operator,
                  {
                      {"+", "time, interval", lowerTimePlus},
                      {"+", "interval, time", lowerTimePlus},
                      {"-", "time, interval", lowerTimeMinus},
                      // These come last, so that a parameter beside an interval is a time.
                      ofIntervals("+", "plus"),
                      ofIntervals("-", "minus"),
                  },
                  {
                      {"TIMESTAMPADD", "unit, integer, time", lowerTimestampAdd},
                      giving("TIMESTAMPDIFF", "unit, time, time", kBigint, lowerTimestampDiff),
                  });
}

}  // namespace henge::sql::functions
