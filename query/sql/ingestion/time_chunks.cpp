#include "query/sql/ingestion/time_chunks.hpp"

#include "base/iso_time.hpp"
#include "base/json_time.hpp"
#include "query/plan/optimizer/rules.hpp"
#include "query/plan/optimizer/time_conditions.hpp"
#include "query/sql/functions/families/time_units.hpp"
#include "query/sql/planner/binder.hpp"

namespace henge::sql {
namespace {

using planner::NodeKind;

/// A name such as DAY, or a period. Empty if the clause has another form.
std::string spellingOf(const ast::Node& node, const planner::Planning& planning) {
  if (node.kind == NodeKind::Literal || node.kind == NodeKind::Parameter) {
    const auto value = node.kind == NodeKind::Literal ? node.value : planning.valueOf(node).expr.value;
    return std::holds_alternative<std::string>(value) ? std::get<std::string>(value) : "";
  }
  if ((node.name != "FLOOR" && node.name != "TIME_FLOOR") || node.arguments.size() != 2 ||
      node.arguments[0].path != std::vector{std::string(kTimeColumn)}) {
    return "";
  }
  const auto step = spellingOf(node.arguments[1], planning);
  return node.name == "FLOOR" ? std::string(functions::periodOfUnit(step)) : step;
}

/// Null unless it is one of the granularities that Druid has a name for.
std::optional<Granularity> standardGranularity(const std::string& spelling) {
  static constexpr std::array kNames{"second",        "minute", "five_minute", "ten_minute", "fifteen_minute",
                                     "thirty_minute", "hour",   "six_hour",    "eight_hour", "day",
                                     "week",          "month",  "quarter",     "year"};
  const auto name = lowerCase(spelling);
  if (name == "all" || name == "all time") {
    return Granularity();
  }
  auto period = attempt([&] { return parsePeriod(spelling); });
  for (const auto* known : kNames) {
    const JsonDocument document(fmt::format(R"({{"name":"{}"}})", known));
    auto granularity = readGranularityOr(document.root()["name"], {});
    if (name == known || (period.ok() && period.value() == granularity.period)) {
      return granularity;
    }
  }
  return std::nullopt;
}

void checkAligned(const Interval& interval, const Granularity& chunks, ast::Position position) {
  const TimeBuckets buckets(chunks);
  for (const auto bound : {interval.start, interval.end}) {
    if (bound != kEternity.start && bound != kEternity.end && buckets.bucketOf(bound).start != bound) {
      ast::failAt(
          position,
          "OVERWRITE WHERE has the bound [{}], which is not aligned with PARTITIONED BY [{}] in UTC. Write "
          "__time >= start AND __time < end with the bounds of time chunks, or partition more finely",
          formatTime(bound), chunks.period ? formatPeriod(*chunks.period) : "ALL");
    }
  }
}

}  // namespace

Granularity planPartitioning(const ast::Node& partitionedBy, planner::Planning& planning) {
  const auto granularity = standardGranularity(
      planner::blaming(partitionedBy.position, [&] { return spellingOf(partitionedBy, planning); }));
  if (!granularity) {
    ast::failAt(partitionedBy.position,
                "PARTITIONED BY takes HOUR, DAY, MONTH, YEAR, ALL, FLOOR(__time TO unit), TIME_FLOOR(__time, "
                "period), or a period: 'PT1S', 'PT1M', 'PT5M', 'PT10M', 'PT15M', 'PT30M', 'PT1H', 'PT6H', "
                "'PT8H', 'P1D', 'P1W', 'P1M', 'P3M' or 'P1Y'");
  }
  return *granularity;
}

Intervals planOverwrite(const ast::Node& condition, const Granularity& chunks, planner::Planning& planning) {
  const planner::Attributes time{
      {std::string(kTimeColumn), {Expr::column(kTimeColumn), {TypeKind::Timestamp}}}};
  auto bound = planner::Binder{&planning, nullptr, "OVERWRITE WHERE", &time}.bindCondition(condition);
  optimizer::foldConstants(bound);
  auto [intervals, isExact] = optimizer::timesPassing(bound);
  if (!isExact) {
    ast::failAt(condition.position,
                "OVERWRITE WHERE can only compare __time with constants, under AND, OR and NOT");
  }
  if (intervals.empty()) {
    ast::failAt(condition.position, "OVERWRITE WHERE holds at no time; are its bounds swapped?");
  }
  for (const auto& interval : intervals) {
    checkAligned(interval, chunks, condition.position);
  }
  return intervals;
}

}  // namespace henge::sql
