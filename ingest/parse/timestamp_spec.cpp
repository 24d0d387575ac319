#include "ingest/parse/timestamp_spec.hpp"

#include "base/json_time.hpp"
#include "segment/table.hpp"

namespace henge {
namespace {

constexpr std::string_view kFormatChoices =
    "use auto, iso, posix, ruby, millis, micro, nano, or a Joda pattern such as yyyy-MM-dd HH:mm:ss";

}  // namespace

std::optional<std::string> findSlipIn(const TimePattern& pattern, bool needsYear) {
  const auto count = [&](std::string_view letters) {
    return std::ranges::count_if(pattern.parts(), [&](const auto& part) {
      return part.isNumber() && letters.find(part.letter) != letters.npos;
    });
  };
  const bool hasMonth = std::ranges::count(pattern.parts(), 'M', &TimePattern::Part::letter) > 0;
  if (count("m") > std::min<std::ptrdiff_t>(1, count("HhKk"))) {
    return "has mm, the minutes, where the month seems meant; write MM";
  }
  if (count("M") > 1 && count("m") == 0) {
    return "has MM, the month, where the minutes seem meant; write mm";
  }
  if (count("D") > 0 && count("d") == 0 && hasMonth) {
    return "has D, the day of the year, beside a month; write dd";
  }
  if (count("S") > 0 && count("s") == 0) {
    return "has S, the fraction of a second, but no seconds; write ss";
  }
  if (count("s") > 1) {
    return "has the seconds twice; write SSS for their fraction";
  }
  if (count("x") > 0 && count("w") == 0) {
    return "has x, the year of a week, but no week; write yyyy";
  }
  if (needsYear && count("yYx") == 0) {
    return fmt::format("has no year; add one with a transform of {}, or {}", kTimeColumn, kFormatChoices);
  }
  return std::nullopt;
}

TimestampSpec timestampSpecOf(std::string_view format) {
  using enum TimestampSpec::Format;
  static const std::map<std::string, TimestampSpec::Format> kFormats{
      {"auto", Auto},           {"iso", Iso},
      {"posix", Seconds},       {"ruby", Seconds},
      {"millis", Milliseconds}, {"micro", Microseconds},
      {"nano", Nanoseconds}};
  if (const auto named = kFormats.find(lowerCase(trim(format))); named != kFormats.end()) {
    return {.field = {}, .format = named->second, .formatName = named->first};
  }
  auto pattern = attempt([&] { return TimePattern(trim(format)); });
  if (!pattern.ok()) {
    fail(ErrorKind::InvalidInput, "{}; {}", pattern.error().what(), kFormatChoices);
  }
  return {.field = {}, .format = Pattern, .pattern = pattern.value(), .formatName = std::string(format)};
}

TimestampSpec readTimestampSpec(const JsonField& field, const TransformSpec& transform) {
  auto spec = field["format"].present() ? field["format"].parsed(timestampSpecOf) : TimestampSpec();
  if (const auto slip = spec.pattern ? findSlipIn(*spec.pattern, !transform.setsTime()) : std::nullopt) {
    field["format"].reject(fmt::format("[{}] {}", excerpt(spec.formatName), *slip));
  }
  spec.field = field["column"].textOr("timestamp");
  if (field["timeZone"].present()) {
    spec.zone = field["timeZone"].parsed(TimeZone::named);
  }
  if (field["missingValue"].present()) {
    spec.whenMissing = readTime(field["missingValue"]);
  }
  return spec;
}

void parseTimesCarefully(Expr& expr) {
  forEachNode(expr, [](Expr& node) {
    if (!node.isCallOf("timestamp_parse")) {
      return;
    }
    node.name = "time_parse";
    const auto* format =
        node.arguments.size() > 1 ? std::get_if<std::string>(&node.arguments[1].value) : nullptr;
    // Without a year it may well be a duration, such as mm:ss.
    if (format != nullptr && format->find_first_of("yY") != std::string::npos) {
      if (const auto slip = findSlipIn(TimePattern(*format), false)) {
        fail(ErrorKind::InvalidInput, "The time pattern [{}] {}", excerpt(*format), *slip);
      }
    }
  });
}

}  // namespace henge
