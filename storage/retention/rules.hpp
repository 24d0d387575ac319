// Druid's retention rules: their JSON, and which segments they match.
#pragma once

#include <map>

#include "base/calendar.hpp"

namespace henge {

struct Rule {
  enum class Action : std::uint8_t { Load, Broadcast, Drop };
  enum class Span : std::uint8_t { Forever, Period, BeforePeriod, Interval };

  Action action = Action::Load;
  Span span = Span::Forever;
  Period period{};
  /// As it was posted, so that P1Y is not shown as P12M.
  std::string periodText{};
  bool includeFuture = true;
  Interval interval{};
  std::map<std::string, std::int64_t> tieredReplicants{{"_default_tier", 2}};
  bool useDefaultTierForNull = true;

  /// A rule that keeps matches a segment that overlaps its span; one that drops, only a segment within it.
  [[nodiscard]] bool matches(const Interval& segment, Timestamp now) const;
};

using Rules = std::vector<Rule>;

/// Takes a JSON list. Throws InvalidInput, naming the field.
Rules readRules(std::string_view json);
std::string writeRules(const Rules& rules);

/// The first rule that matches decides. If none does, the segment stays.
bool isDropped(const Rules& rules, const Interval& segment, Timestamp now);

}  // namespace henge
