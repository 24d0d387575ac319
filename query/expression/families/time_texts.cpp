// Functions that read times from text, and write them as text.
#include "base/iso_time.hpp"
#include "base/text.hpp"
#include "base/time_pattern.hpp"
#include "query/expression/families/prepared.hpp"
#include "query/expression/families/times.hpp"
#include "query/expression/registry.hpp"

namespace henge::expression {
namespace {

using enum ValueType;

/// A pattern and a zone. Without the pattern, times are in ISO 8601.
struct TimeText {
  std::optional<TimePattern> pattern;
  TimeZone zone;

  explicit TimeText(const Settings& settings) : zone(TimeZone::named(zoneNameIn(settings[1]))) {
    if (!isNull(settings[0])) {
      pattern.emplace(std::get<std::string>(settings[0]));
    }
  }

  [[nodiscard]] std::optional<Timestamp> parse(std::string_view text) const {
    return pattern ? pattern->parse(text, zone) : tryParseTime(text, zone);
  }

  [[nodiscard]] std::optional<Timestamp> parseCarefully(std::string_view text) const {
    if (pattern) {
      return pattern->parse(text, zone, TimePattern::Reading::Careful);
    }
    const bool hasWholeYear = text.size() >= 4 && text.find_first_not_of("0123456789", 1) >= 4;
    return hasWholeYear ? tryParseTime(text, zone) : std::nullopt;
  }
};

NodePtr bindTimeFormat(const Call& call) {
  std::vector arguments{call.as(0, Long)};
  for (std::size_t at = 1; at < call.size(); ++at) {
    arguments.push_back(call.as(at, String));
  }
  return preparedRowWise(call, String, std::move(arguments), [](const Settings& settings) {
    return [as = TimeText(settings)](const Row& row) -> Value {
      const auto time = fromMillis(row.integer(0));
      if (!kEternity.contains(time)) {
        return {};
      }
      return as.pattern ? as.pattern->format(time, as.zone) : formatTime(time, as.zone);
    };
  });
}

NodePtr bindTimeParse(const Call& call) {
  return preparedRowWise(call, Long, call.allAs(String), [](const Settings& settings) {
    return [as = TimeText(settings)](const Row& row) { return millisOrNull(as.parse(row.text(0))); };
  });
}

/// For times that get stored: it fails where timestamp_parse gives another time than was meant.
NodePtr bindCarefulTimeParse(const Call& call) {
  return preparedRowWise(call, Long, call.allAs(String), [](const Settings& settings) {
    const auto format = isNull(settings[0]) ? "ISO 8601" : std::get<std::string>(settings[0]);
    return [as = TimeText(settings), format](const Row& row) {
      const auto text = row.text(0);
      const auto time = as.parseCarefully(text);
      if (const auto misread = time ? std::nullopt : as.parse(text)) {
        fail(ErrorKind::InvalidInput,
             "[{}] does not fit [{}], which would read it as {}; give the pattern that it has", excerpt(text),
             excerpt(format), formatTime(*misread));
      }
      return millisOrNull(time);
    };
  });
}

template <class Unit>
NodePtr bindStrictTimeParse(const Call& call) {
  return preparedRowWise(call, Long, call.allAs(String), [](const Settings& settings) {
    return [as = TimeText(settings)](const Row& row) -> Value {
      const auto time = as.parse(row.text(0));
      if (!time) {
        fail(ErrorKind::InvalidInput, "[{}] is not a time in the expected format", excerpt(row.text(0)));
      }
      return std::int64_t{time->time_since_epoch() / Unit(1)};
    };
  });
}

}  // namespace

Functions timeTextFunctions() {
  return {
      {"timestamp", {1, 2}, bindStrictTimeParse<Millis>},
      {"unix_timestamp", {1, 2}, bindStrictTimeParse<std::chrono::seconds>},
      {"timestamp_format", {1, 3}, bindTimeFormat},
      {"timestamp_parse", {1, 3}, bindTimeParse},
      internal({"time_parse", {1, 3}, bindCarefulTimeParse}),
  };
}

}  // namespace henge::expression
