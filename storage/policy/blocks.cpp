#include "storage/policy/blocks.hpp"

#include <re2/re2.h>

#include "base/iso_time.hpp"
#include "base/json_time.hpp"
#include "storage/policy/fields.hpp"

namespace henge {
namespace {

std::set<std::string> readQueryTypes(const JsonField& field) {
  refuseEmptyList(field);
  std::set<std::string> types;
  for (const auto& item : field.items()) {
    item.required().allowOnly({"timeseries", "topN", "groupBy", "scan", "search", "timeBoundary",
                               "segmentMetadata", "dataSourceMetadata", "sql", "jdbc"});
    types.insert(lowerCase(item.text()));
  }
  return types;
}

std::shared_ptr<const RE2> readTextPattern(const JsonField& field) {
  if (field.text().empty()) {
    field.reject("must not be empty");
  }
  auto pattern = std::make_shared<const RE2>(field.text(), RE2::Quiet);
  if (!pattern->ok()) {
    field.reject(fmt::format("is no regular expression: {}", excerpt(pattern->error())));
  }
  return pattern;
}

/// So that P1M lets any one month pass, and P1Y any year.
Millis longestLengthOf(const Period& period) {
  const auto days = (period.months / 12 * 366) + (period.months % 12 * 31) + (period.weeks * 7) + period.days;
  return (days * kDay) + period.exact;
}

Millis totalLengthOf(const Intervals& intervals, Timestamp now) {
  Millis length{0};
  for (const auto& interval : intersect(intervals, {kEternity})) {
    length += (interval.end == kEternity.end ? std::max(now, interval.start) : interval.end) - interval.start;
  }
  return length;
}

}  // namespace

void Blocks::add(const std::string& name, const JsonField& root) {
  refuseOtherKeys(root, {"dataSources", "callers", "queryTypes", "text", "longerThan", "touching",
                         "exemptCallers", "message", "comment"});
  Rule rule{.datasources = readCondition(root["dataSources"]),
            .callers = readCondition(root["callers"]),
            .exemptCallers = NamePatterns::read(root["exemptCallers"]),
            .types = readQueryTypes(root["queryTypes"]),
            .text = root["text"].present() ? readTextPattern(root["text"]) : nullptr,
            .message = root["message"].textOr("")};
  if (const auto span = root["longerThan"]; span.present()) {
    std::ignore = readDurationOr(span, {});
    rule.longerThan = span.parsed(parsePeriod);
  }
  if (const auto times = root["touching"]; times.present()) {
    rule.touching = readIntervals(times);
    if (rule.touching->empty()) {
      times.reject("must cover some time");
    }
  }
  if (!rule.datasources && !rule.callers && rule.types.empty() && !rule.text && !rule.longerThan &&
      !rule.touching) {
    fail(ErrorKind::InvalidInput,
         "A block needs a condition: dataSources, callers, queryTypes, text, longerThan or touching");
  }
  rules_.emplace(name, std::move(rule));
}

std::set<std::string> Blocks::matchText(std::string_view text) const {
  std::set<std::string> names;
  for (const auto& [name, rule] : rules_) {
    if (rule.text && RE2::PartialMatch({text.data(), text.size()}, *rule.text)) {
      names.insert(name);
    }
  }
  return names;
}

void Blocks::check(const JudgedQuery& query) const {
  const auto type = lowerCase(query.type);
  for (const auto& [name, rule] : rules_) {
    if (rule.exemptCallers.matches(query.caller) || !meets(rule.callers, query.caller) ||
        (!rule.types.empty() && !rule.types.contains(type)) ||
        (rule.text && !query.textMatches.contains(name))) {
      continue;
    }
    if (const auto fault = rule.faultIn(query.reads, query.now)) {
      fail(ErrorKind::Forbidden, "The query is blocked by rule [{}]{}{}{}{}", name,
           fault->empty() ? "" : ", since ", *fault, rule.message.empty() ? "" : ": ", rule.message);
    }
  }
}

std::optional<std::string> Blocks::Rule::faultIn(const DatasourceReads& reads, Timestamp now) const {
  const bool judgesTimes = longerThan || touching;
  if (!datasources && !judgesTimes) {
    return "";
  }
  for (const auto& [datasource, times] : reads) {
    if (!meets(datasources, datasource)) {
      continue;
    }
    if (!judgesTimes) {
      return "";
    }
    if (!times) {
      return fmt::format("this cluster cannot tell which times of [{}] it reads", excerpt(datasource));
    }
    if (auto fault = faultIn(datasource, *times, now)) {
      return fault;
    }
  }
  return std::nullopt;
}

std::optional<std::string> Blocks::Rule::faultIn(const std::string& datasource, const Intervals& times,
                                                 Timestamp now) const {
  if (longerThan && totalLengthOf(times, now) <= longestLengthOf(*longerThan)) {
    return std::nullopt;
  }
  if (!touching) {
    return fmt::format("it reads more than {} of [{}]", formatPeriod(*longerThan), excerpt(datasource));
  }
  for (const auto& closed : *touching) {
    if (!intersect(times, {closed}).empty()) {
      return fmt::format("it reads [{}] within {}", excerpt(datasource), formatInterval(closed));
    }
  }
  return std::nullopt;
}

}  // namespace henge
