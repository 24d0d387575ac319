// Functions of times, which are longs: milliseconds since 1970 in UTC.
#include "query/expression/families/times.hpp"

#include "base/iso_time.hpp"
#include "base/text.hpp"
#include "base/time_fields.hpp"
#include "query/expression/coercion.hpp"
#include "query/expression/families/prepared.hpp"
#include "query/expression/precompute.hpp"

namespace henge::expression {
namespace {

using enum ValueType;

/// Of an origin from 1970, or of a shift. Added to a time within kEternity, it cannot overflow.
constexpr auto kLongestShift = kEternity.end.time_since_epoch() / 2;

/// A long that is too large to be a time becomes null.
template <class Compute>
void replaceTimes(Vector& times, Compute compute) {
  for (std::size_t row = 0; row < times.longs.size(); ++row) {
    if (const auto time = fromMillis(times.longs[row]); kEternity.contains(time)) {
      times.longs[row] = compute(time);
    } else {
      times.nulls.resize(times.longs.size(), 0);
      times.nulls[row] = 1;
    }
  }
}

template <bool Upwards>
UnaryKernel prepareTimeRounding(const Settings& settings) {
  const auto& [period, origin, zone] = settings;
  if (isNull(period)) {
    return nullptr;
  }
  const auto granularity = roundingGranularity(std::get<std::string>(period), origin, zone);
  return [buckets = TimeBuckets(granularity)](Vector& times) {
    BucketCursor cursor(buckets);
    replaceTimes(times, [&](Timestamp time) {
      const auto& bucket = cursor.bucketOf(time);
      return toMillis(Upwards && time != bucket.start ? bucket.end : bucket.start);
    });
  };
}

template <bool Upwards>
NodePtr bindTimeRounding(const Call& call) {
  std::vector arguments{call.as(0, Long), call.as(1, String)};
  for (std::size_t at = 2; at < call.size(); ++at) {
    auto argument = call.scalar(at);
    const auto type = at == 2 && isNumeric(argument->type()) ? Long : String;
    arguments.push_back(castTo(std::move(argument), type));
  }
  return preparedNumberWise(call, std::move(arguments), prepareTimeRounding<Upwards>);
}

UnaryKernel prepareTimeShift(const Settings& settings) {
  if (isNull(settings[0]) || isNull(settings[1])) {
    return nullptr;
  }
  const auto period = parsePeriod(std::get<std::string>(settings[0]));
  const auto steps = std::get<std::int64_t>(settings[1]);
  if (const auto most = kLongestShift / std::max(period.meanLength(), 1ms); steps > most || steps < -most) {
    fail(ErrorKind::InvalidInput, "a shift by {} periods is out of range", steps);
  }
  return [period, steps, zone = TimeZone::named(zoneNameIn(settings[2]))](Vector& times) {
    replaceTimes(times, [&](Timestamp time) { return toMillis(period.addTo(time, steps, zone)); });
  };
}

NodePtr bindTimeShift(const Call& call) {
  std::vector arguments{call.as(0, Long), call.as(1, String), call.as(2, Long)};
  if (call.size() > 3) {
    arguments.push_back(call.as(3, String));
  }
  return preparedNumberWise(call, std::move(arguments), prepareTimeShift);
}

/// How many whole `Unit`s have passed in the current span of `Count` of them.
template <class Unit, std::int64_t Count>
std::int64_t clockFieldOf(LocalTime time) {
  const std::int64_t units = std::chrono::floor<Unit>(time).time_since_epoch().count();
  return units - (floorDivide(units, Count) * Count);
}

using TimeField = std::int64_t (*)(LocalTime);

TimeField timeFieldNamed(const std::string& unit) {
  using std::int64_t;
  static const std::map<std::string_view, TimeField> kFields{
      {"epoch", [](LocalTime time) -> int64_t { return time.time_since_epoch() / 1s; }},
      {"millisecond", clockFieldOf<Millis, 1000>},
      {"second", clockFieldOf<std::chrono::seconds, 60>},
      {"minute", clockFieldOf<std::chrono::minutes, 60>},
      {"hour", clockFieldOf<std::chrono::hours, 24>},
      {"day", [](LocalTime time) -> int64_t { return dateOf(time).day; }},
      {"dow", weekdayOf},
      {"isodow", weekdayOf},
      {"doy", dayOfYearOf},
      {"week", [](LocalTime time) { return IsoWeek::of(time).week; }},
      {"month", [](LocalTime time) -> int64_t { return dateOf(time).month; }},
      {"quarter", [](LocalTime time) -> int64_t { return (dateOf(time).month + 2) / 3; }},
      {"year", [](LocalTime time) { return dateOf(time).year; }},
      // Druid's is the calendar's year too, not that of the ISO week.
      {"isoyear", [](LocalTime time) { return dateOf(time).year; }},
      {"decade", [](LocalTime time) { return dateOf(time).year / 10; }},
      {"century", [](LocalTime time) { return floorDivide(dateOf(time).year + 99, 100); }},
      {"millennium", [](LocalTime time) { return floorDivide(dateOf(time).year + 999, 1000); }},
  };
  const auto found = kFields.find(unit);
  if (found == kFields.end()) {
    fail(ErrorKind::InvalidInput, "there is no unit [{}]", excerpt(unit));
  }
  return found->second;
}

/// The field is the same throughout each local span of this length. The epoch is rounded towards zero, so
/// before 1970 its seconds do not begin where the clock's do.
Millis steadySpanOf(std::string_view unit) {
  static const std::map<std::string_view, Millis> kSpans{
      {"millisecond", 1ms}, {"epoch", 1ms}, {"second", 1s}, {"minute", 1min}, {"hour", 1h}};
  const auto found = kSpans.find(unit);
  return found == kSpans.end() ? 24h : found->second;
}

/// Rows come in the order of their times, so one value of the field mostly serves many.
void replaceByField(Vector& times, TimeField field, Millis span, const TimeZone& zone) {
  Interval steady{};
  std::int64_t value = 0;
  replaceTimes(times, [&](Timestamp time) {
    if (!steady.contains(time)) {
      const auto local = zone.toLocal(time);
      const auto sinceEpoch = local.time_since_epoch();
      const auto passed = sinceEpoch - (floorDivide(sinceEpoch.count(), span.count()) * span);
      const auto keepsOffset = [&](Millis shift) { return zone.toLocal(time + shift) == local + shift; };
      value = field(local);
      steady = {time - (keepsOffset(-passed) ? passed : 0ms),
                time + (keepsOffset(span - passed - 1ms) ? span - passed : 1ms)};
    }
    return value;
  });
}

NodePtr bindTimeExtract(const Call& call) {
  const auto unit = lowerCase(call.constantText(1).value_or("null"));
  const auto field = call.naming([&] { return timeFieldNamed(unit); });
  const auto zone = call.size() > 2 ? call.as(2, String) : constantNode({}, String);
  auto time = call.scalar(0);
  if (time->type() == String) {
    time = precompute(preparedRowWise(call, Long, {time, zone}, [](const Settings& settings) {
      return [in = TimeZone::named(zoneNameIn(settings[0]))](const Row& row) {
        return millisOrNull(tryParseTime(row.text(0), in));
      };
    }));
  }
  const auto prepare = [field, span = steadySpanOf(unit),
                        isLocal = unit != "epoch"](const Settings& settings) {
    const auto named = TimeZone::named(zoneNameIn(settings[0]));
    return [field, span, in = isLocal ? named : TimeZone()](Vector& times) {
      replaceByField(times, field, span, in);
    };
  };
  auto parts = preparedNumberWise(call, {castTo(time, Long), zone}, prepare);
  return castTo(std::move(parts), unit == "century" || unit == "millennium" ? Double : Long);
}

std::int64_t wholeMonthsBetween(Timestamp from, Timestamp to, const TimeZone& zone) {
  if (to < from) {
    return -wholeMonthsBetween(to, from, zone);
  }
  const auto first = dateOf(zone.toLocal(from));
  const auto last = dateOf(zone.toLocal(to));
  const auto months = ((last.year - first.year) * 12) + last.month - first.month;
  return Period{.months = 1}.addTo(from, months, zone) > to ? months - 1 : months;
}

Value subtractMonths(const Row& row) {
  const auto to = fromMillis(row.integer(0));
  const auto from = fromMillis(row.integer(1));
  return kEternity.contains(from) && kEternity.contains(to)
             ? Value(wholeMonthsBetween(from, to, TimeZone::named(row.text(2))))
             : Value();
}

}  // namespace

Granularity roundingGranularity(const std::string& period, const Value& origin, const Value& zone) {
  Granularity granularity{.period = parsePeriod(period), .timeZone = zoneNameIn(zone)};
  if (granularity.meanLength() <= 0ms) {
    fail(ErrorKind::InvalidInput, "the period must be longer than zero");
  }
  if (const auto* text = std::get_if<std::string>(&origin)) {
    granularity.origin = parseTime(*text, TimeZone::named(granularity.timeZone));
  } else if (!isNull(origin)) {
    granularity.origin = fromMillis(std::get<std::int64_t>(convert(origin, Long)));
  }
  if (!Interval{Timestamp(-kLongestShift), Timestamp(kLongestShift)}.contains(
          granularity.origin.value_or(Timestamp()))) {
    fail(ErrorKind::InvalidInput, "the origin is out of range");
  }
  return granularity;
}

Functions timeFunctions() {
  return {
      {"now",
       {0, 0},
       [](const Call& call) -> NodePtr { call.reject("a front end must put the time in its place"); }},
      {"timestamp_floor", {2, 4}, bindTimeRounding<false>},
      {"timestamp_ceil", {2, 4}, bindTimeRounding<true>},
      {"timestamp_shift", {3, 4}, bindTimeShift},
      {"timestamp_extract", {2, 3}, bindTimeExtract},
      simple("subtract_months", Long, {Long, Long, String}, subtractMonths),
  };
}

}  // namespace henge::expression
