#include "storage/retention/rules.hpp"

#include "base/iso_time.hpp"
#include "base/json_list.hpp"
#include "base/json_writer.hpp"

namespace henge {
namespace {

using RuleType = std::pair<Rule::Action, Rule::Span>;

constexpr std::size_t kMaxRules = 1000;

const Choices<RuleType>& ruleTypes() {
  using Action = Rule::Action;
  using Span = Rule::Span;
  static const Choices<RuleType> kTypes{{"loadForever", {Action::Load, Span::Forever}},
                                        {"loadByPeriod", {Action::Load, Span::Period}},
                                        {"loadByInterval", {Action::Load, Span::Interval}},
                                        {"dropForever", {Action::Drop, Span::Forever}},
                                        {"dropByPeriod", {Action::Drop, Span::Period}},
                                        {"dropBeforeByPeriod", {Action::Drop, Span::BeforePeriod}},
                                        {"dropByInterval", {Action::Drop, Span::Interval}},
                                        {"broadcastForever", {Action::Broadcast, Span::Forever}},
                                        {"broadcastByPeriod", {Action::Broadcast, Span::Period}},
                                        {"broadcastByInterval", {Action::Broadcast, Span::Interval}}};
  return kTypes;
}

void readReplicants(const JsonField& field, Rule& rule) {
  const auto replicants = field["tieredReplicants"];
  rule.useDefaultTierForNull = field["useDefaultTierForNull"].flagOr(true);
  if (replicants.present() || !rule.useDefaultTierForNull) {
    rule.tieredReplicants.clear();
  }
  for (const auto& tier : replicants.keys()) {
    rule.tieredReplicants[tier] = replicants[tier].integer(0);
    if (rule.tieredReplicants[tier] > INT32_MAX) {
      replicants[tier].reject(fmt::format("must be at most {}", INT32_MAX));
    }
  }
  if (std::ranges::none_of(rule.tieredReplicants, [](const auto& tier) { return tier.second > 0; })) {
    replicants.reject(
        "no replicas at all is not supported, since queries do not read from deep storage; give a tier at "
        "least one, or use a drop rule");
  }
}

Rule readRule(const JsonField& field) {
  const auto [action, span] = field.required()["type"].choose(ruleTypes());
  Rule rule{action, span};
  if (span == Rule::Span::Period || span == Rule::Span::BeforePeriod) {
    rule.period = field["period"].parsed(parsePeriod);
    rule.periodText = field["period"].text();
    rule.includeFuture = field["includeFuture"].flagOr(true);
  } else if (span == Rule::Span::Interval) {
    rule.interval = field["interval"].parsed(parseInterval);
  }
  if (action == Rule::Action::Load) {
    readReplicants(field, rule);
  }
  return rule;
}

void writeRule(JsonWriter& out, const Rule& rule) {
  out.beginObject();
  if (rule.span == Rule::Span::Period || rule.span == Rule::Span::BeforePeriod) {
    out.key("period").text(rule.periodText);
  }
  if (rule.span == Rule::Span::Period) {
    out.key("includeFuture").flag(rule.includeFuture);
  }
  if (rule.span == Rule::Span::Interval) {
    out.key("interval").text(formatInterval(rule.interval));
  }
  if (rule.action == Rule::Action::Load) {
    out.key("tieredReplicants").beginObject();
    for (const auto& [tier, replicas] : rule.tieredReplicants) {
      out.key(tier).integer(replicas);
    }
    out.endObject().key("useDefaultTierForNull").flag(rule.useDefaultTierForNull);
  }
  const auto type = std::ranges::find(ruleTypes(), RuleType(rule.action, rule.span),
                                      &Choices<RuleType>::value_type::second);
  out.key("type").text(type->first).endObject();
}

Interval spanOf(const Rule& rule, Timestamp now) {
  const auto periodAgo = [&] { return rule.period.addTo(now, -1, {}); };
  switch (rule.span) {
    case Rule::Span::Period:
      return {periodAgo(), rule.includeFuture ? Timestamp::max() : now};
    case Rule::Span::BeforePeriod:
      return {Timestamp::min(), periodAgo()};
    case Rule::Span::Interval:
      return rule.interval;
    default:
      return {Timestamp::min(), Timestamp::max()};
  }
}

}  // namespace

bool Rule::matches(const Interval& segment, Timestamp now) const {
  const auto [start, end] = spanOf(*this, now);
  // Unlike Interval::overlaps, and as in Druid, an empty span overlaps the segment that surrounds it.
  return action == Action::Drop ? start <= segment.start && segment.end <= end
                                : start < segment.end && segment.start < end;
}

Rules readRules(std::string_view json) {
  const JsonList list(json);
  const auto items = list.items();
  if (items.size() > kMaxRules) {
    fail(ErrorKind::ResourceLimit, "A datasource may have {} rules, not {}", kMaxRules, items.size());
  }
  Rules rules;
  std::ranges::transform(items, std::back_inserter(rules), readRule);
  return rules;
}

std::string writeRules(const Rules& rules) {
  JsonWriter out;
  out.beginArray();
  for (const auto& rule : rules) {
    writeRule(out, rule);
  }
  return out.endArray().take();
}

bool isDropped(const Rules& rules, const Interval& segment, Timestamp now) {
  const auto first =
      std::ranges::find_if(rules, [&](const Rule& rule) { return rule.matches(segment, now); });
  return first != rules.end() && first->action == Rule::Action::Drop;
}

}  // namespace henge
