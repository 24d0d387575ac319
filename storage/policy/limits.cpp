#include "storage/policy/limits.hpp"

#include "base/json_time.hpp"
#include "storage/policy/fields.hpp"

namespace henge {
namespace {

// These keep the time that a whole burst takes to come back within 64 bits of microseconds.
constexpr std::int64_t kMostQueriesCounted = 1'000'000;
constexpr Millis kLongestRatePeriod = 31 * kDay;

std::int64_t readQueryCount(const JsonField& field) {
  return field.integer(1, kMostQueriesCounted);
}

std::optional<QueryRate> readQueryRate(const JsonField& root) {
  if (!root["rate"].present()) {
    for (const auto* key : {"period", "burst"}) {
      if (root[key].present()) {
        root[key].reject("needs [rate]");
      }
    }
    return std::nullopt;
  }
  const QueryRate rate{readQueryCount(root["rate"]), readDurationOr(root["period"], 1s),
                       readQueryCount(root["burst"].present() ? root["burst"] : root["rate"])};
  if (rate.period > kLongestRatePeriod) {
    root["period"].reject(fmt::format("must be at most {} days", kLongestRatePeriod / kDay));
  }
  return rate;
}

}  // namespace

QueryLimit QueryLimit::read(const JsonField& root) {
  static const Choices<std::pair<bool, bool>> kHolders{{"caller", {true, false}},
                                                       {"dataSource", {false, true}},
                                                       {"callerAndDataSource", {true, true}},
                                                       {"limit", {false, false}}};
  refuseOtherKeys(root, {"dataSources", "callers", "exemptCallers", "per", "concurrent", "rate", "period",
                         "burst", "comment"});
  const auto [isPerCaller, isPerDatasource] = root["per"].required().choose(kHolders);
  QueryLimit limit{readCondition(root["dataSources"]), readCondition(root["callers"]),
                   NamePatterns::read(root["exemptCallers"]), isPerCaller, isPerDatasource};
  if (root["concurrent"].present()) {
    limit.concurrent = readQueryCount(root["concurrent"]);
  }
  limit.rate = readQueryRate(root);
  if (!limit.concurrent && !limit.rate) {
    fail(ErrorKind::InvalidInput, "A limit needs [concurrent] or [rate]");
  }
  return limit;
}

}  // namespace henge
