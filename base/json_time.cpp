#include "base/json_time.hpp"

#include <algorithm>

#include "base/iso_time.hpp"

namespace henge {
namespace {

Period readPositivePeriod(const JsonField& field) {
  const auto period = field.parsed(parsePeriod);
  if (period.meanLength() <= 0ms) {
    field.reject("must be longer than zero");
  }
  return period;
}

const Choices<Granularity>& simpleGranularities() {
  static const Choices<Granularity> kSimple{
      {"all", {}},
      {"none", Granularity::every(1ms)},
      {"second", Granularity::every(1s)},
      {"minute", Granularity::every(1min)},
      {"five_minute", Granularity::every(5min)},
      {"ten_minute", Granularity::every(10min)},
      {"fifteen_minute", Granularity::every(15min)},
      {"thirty_minute", Granularity::every(30min)},
      {"hour", Granularity::every(1h)},
      {"six_hour", Granularity::every(6h)},
      {"eight_hour", Granularity::every(8h)},
      {"day", {.period = Period{.days = 1}}},
      {"week", {.period = Period{.weeks = 1}}},
      {"month", {.period = Period{.months = 1}}},
      {"quarter", {.period = Period{.months = 3}}},
      {"year", {.period = Period{.months = 12}}},
  };
  return kSimple;
}

Granularity withOrigin(Granularity granularity, const JsonField& origin) {
  if (origin.present()) {
    granularity.origin = readTime(origin);
  }
  return granularity;
}

Granularity readPeriodGranularity(const JsonField& field) {
  Granularity granularity{.period = readPositivePeriod(field["period"])};
  if (const auto zone = field["timeZone"]; zone.present()) {
    std::ignore = zone.parsed(TimeZone::named);
    granularity.timeZone = zone.text();
  }
  return withOrigin(granularity, field["origin"]);
}

Granularity readDurationGranularity(const JsonField& field) {
  const Millis length(std::min(field["duration"].integer(1), toMillis(kEternity.end) / 2));
  return withOrigin(Granularity::every(length), field["origin"]);
}

}  // namespace

Timestamp readTime(const JsonField& field) {
  const auto given = field.scalar();
  if (const auto* millis = std::get_if<std::int64_t>(&given)) {
    return std::clamp(fromMillis(*millis), kEternity.start, kEternity.end);
  }
  return field.parsed([](std::string_view text) { return parseTime(text); });
}

Intervals readIntervals(const JsonField& field) {
  if (field.isObject()) {
    field["type"].allowOnly({"intervals", "LegacySegmentSpec"});
    return readIntervals(field["intervals"]);
  }
  std::vector<Interval> intervals;
  for (const auto& item : field.isArray() ? field.items() : std::vector{field}) {
    intervals.push_back(item.parsed(parseInterval));
  }
  return condense(std::move(intervals));
}

Millis readDurationOr(const JsonField& field, Millis fallback) {
  return field.present() ? readPositivePeriod(field).meanLength() : fallback;
}

Granularity readGranularityOr(const JsonField& field, Granularity fallback) {
  static const Choices<Granularity (*)(const JsonField&)> kTypes{
      {"period", readPeriodGranularity},
      {"duration", readDurationGranularity},
      {"all", [](const JsonField&) { return Granularity(); }},
      {"none", [](const JsonField&) { return Granularity::every(1ms); }},
  };
  if (field.isObject()) {
    return field["type"].choose(kTypes)(field);
  }
  return field.chooseOr(simpleGranularities(), std::move(fallback));
}

void writeGranularity(JsonWriter& out, const Granularity& granularity) {
  const auto& simple = simpleGranularities();
  const auto found = std::ranges::find(simple, granularity, &Choices<Granularity>::value_type::second);
  if (found != simple.end() && found->first != "all" && found->first != "none") {
    std::string name(found->first);
    std::ranges::transform(name, name.begin(),
                           [](char letter) { return static_cast<char>(std::toupper(letter)); });
    out.text(name);
    return;
  }
  out.beginObject().key("type").text(found != simple.end() ? found->first : "period");
  if (found == simple.end()) {
    out.key("period").text(formatPeriod(granularity.period.value_or(Period())));
    out.key("timeZone").text(granularity.timeZone).key("origin");
    granularity.origin ? out.text(formatTime(*granularity.origin)) : out.null();
  }
  out.endObject();
}

}  // namespace henge
