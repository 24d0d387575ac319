#include "query/plan/optimizer/time_conditions.hpp"

#include <array>

#include "query/expression/families/times.hpp"
#include "query/plan/optimizer/expr_tools.hpp"

namespace henge::optimizer {
namespace {

/// Some 35,000 years. Times and shifts within this cannot overflow in any expression's depth.
constexpr std::int64_t kFarthestMillis = std::int64_t{1} << 50;

std::optional<Millis> nearMillisIn(const Value& value) {
  const auto* millis = std::get_if<std::int64_t>(&value);
  return millis != nullptr && *millis > -kFarthestMillis && *millis < kFarthestMillis
             ? std::optional(Millis(*millis))
             : std::nullopt;
}

/// The arguments after the first, with null for those left out. Null unless all are literals.
std::optional<std::array<Value, 3>> settingsOf(const Expr& call) {
  std::array<Value, 3> settings;
  for (std::size_t at = 1; at < call.arguments.size(); ++at) {
    if (call.arguments[at].kind != Expr::Kind::Literal) {
      return std::nullopt;
    }
    settings.at(at - 1) = call.arguments[at].value;
  }
  return settings;
}

/// Null unless the call adds the same to every time, which months do not, nor days where clocks change.
std::optional<Millis> distanceAddedBy(const Expr& call) {
  const bool isShift = call.isCallOf("timestamp_shift");
  const auto settings =
      isShift || call.isCallOf("plus") || call.isCallOf("minus") ? settingsOf(call) : std::nullopt;
  const auto amount = settings ? nearMillisIn(settings->at(isShift ? 1 : 0)) : std::nullopt;
  if (!amount || !isShift) {
    return amount && call.isCallOf("minus") ? -*amount : amount;
  }
  auto shift = attempt([&]() -> std::optional<Millis> {
    const Granularity step =
        expression::roundingGranularity(std::get<std::string>((*settings)[0]), {}, (*settings)[2]);
    const Millis length = step.meanLength();
    const bool isEven = step.period->months == 0 &&
                        (length == step.period->exact || TimeZone::named(step.timeZone).isFixed());
    return isEven && std::abs(amount->count()) < kFarthestMillis / length.count()
               ? std::optional(length * amount->count())
               : std::nullopt;
  });
  return shift.ok() ? shift.value() : std::nullopt;
}

/// The earliest time of a row for which `subject` gives `wanted` or more. Null unless the subject is a
/// function of the time that never falls.
std::optional<Timestamp> firstTimeReaching(const Expr& subject, Timestamp wanted) {
  if (isTimeColumn(subject)) {
    return wanted;
  }
  if (const auto distance = distanceAddedBy(subject)) {
    return firstTimeReaching(subject.arguments[0], wanted - *distance);
  }
  const bool isFloor = subject.isCallOf("timestamp_floor");
  const auto granularity =
      isFloor || subject.isCallOf("timestamp_ceil") ? granularityOf(subject) : std::nullopt;
  if (!granularity) {
    return std::nullopt;
  }
  const Interval before = TimeBuckets(*granularity).bucketOf(wanted - 1ms);
  return firstTimeReaching(subject.arguments[0], isFloor ? before.end : before.start + 1ms);
}

/// The times at which `subject` gives `value`. If there are none it is still where they would be.
std::optional<Interval> timesGiving(const Expr& subject, const Value& value) {
  const auto millis = nearMillisIn(value);
  const auto start = millis ? firstTimeReaching(subject, Timestamp(*millis)) : std::nullopt;
  if (!start) {
    return std::nullopt;
  }
  return Interval{*start, *firstTimeReaching(subject, Timestamp(*millis + 1ms))};
}

PassingTimes timesOfComparison(const Comparison& comparison) {
  const auto equal = timesGiving(*comparison.subject, comparison.value);
  if (!equal) {
    return {};
  }
  return {condense({comparison.below ? Interval{kEternity.start, equal->start} : Interval(),
                    comparison.equal ? *equal : Interval(),
                    comparison.above ? Interval{equal->end, kEternity.end} : Interval()}),
          true};
}

PassingTimes timesOfList(const Expr& subject, const Expr& list) {
  const auto values = columnsOf(subject).contains(kTimeColumn) ? elementsIn(list) : std::nullopt;
  if (!values || values->empty()) {
    return {};
  }
  Intervals intervals;
  for (const Value& value : *values) {
    const auto equal = timesGiving(subject, value);
    if (!equal) {
      return {};
    }
    intervals.push_back(*equal);
  }
  return {condense(std::move(intervals)), true};
}

Intervals allTimesBut(const Intervals& intervals) {
  return subtract({kEternity}, intervals);
}

/// An AND fails wherever any part does, so both junctions are one union.
PassingTimes timesOfJunction(const Expr& junction) {
  const bool isAnd = junction.isCallOf("and");
  Intervals united;
  bool isExact = true;
  for (const Expr& part : junction.arguments) {
    const PassingTimes times = timesPassing(part);
    std::ranges::copy(isAnd ? allTimesBut(times.intervals) : times.intervals, std::back_inserter(united));
    isExact = isExact && times.isExact;
  }
  united = condense(std::move(united));
  return {isAnd ? allTimesBut(united) : united, isExact};
}

}  // namespace

PassingTimes timesPassing(const Expr& filter) {
  if (const auto* truth = literalIn<std::int64_t>(filter)) {
    return {*truth > 0 ? Intervals{kEternity} : Intervals(), true};
  }
  if (filter.isCallOf("and") || filter.isCallOf("or")) {
    return timesOfJunction(filter);
  }
  if (filter.isCallOf("not")) {
    const PassingTimes inner = timesPassing(filter.arguments[0]);
    return inner.isExact ? PassingTimes{allTimesBut(inner.intervals), true} : PassingTimes();
  }
  if (filter.isCallOf("istrue")) {
    return timesPassing(filter.arguments[0]);
  }
  if (filter.isCallOf("scalar_in_array")) {
    return timesOfList(filter.arguments[0], filter.arguments[1]);
  }
  const auto comparison = comparisonIn(filter);
  return comparison ? timesOfComparison(*comparison) : PassingTimes();
}

std::optional<Granularity> granularityOf(const Expr& rounding) {
  const auto settings = settingsOf(rounding);
  if (!settings || !std::holds_alternative<std::string>((*settings)[0])) {
    return std::nullopt;
  }
  auto granularity = attempt([&] {
    const auto& [period, origin, zone] = *settings;
    Granularity valid = expression::roundingGranularity(std::get<std::string>(period), origin, zone);
    TimeZone::named(valid.timeZone);
    return valid;
  });
  return granularity.ok() ? std::optional(granularity.value()) : std::nullopt;
}

}  // namespace henge::optimizer
