#include "query/native/native_query.hpp"

#include "base/json_time.hpp"
#include "query/native/filter_parser.hpp"
#include "query/native/query_types.hpp"

namespace henge::native {
namespace {

constexpr Millis kDefaultTimeout = 5min;
constexpr Millis kLongestTimeout = 24h;

std::string readDatasource(const JsonField& field) {
  if (!field.isObject()) {
    return field.text();
  }
  static const Choices<bool> kTypes{{"table", true}};
  std::ignore = field["type"].chooseOr(kTypes, true);
  return field["name"].text();
}

void refuseUnsupportedOptions(const JsonField& query) {
  query["virtualColumns"].refuseIfSet();
  for (const auto* key :
       {"bySegment", "grandTotal", "resultAsArray", "serializeDateTimeAsLong", "timestampResultField"}) {
    query["context"][key].refuseIfSet();
  }
}

}  // namespace

Query readQuery(std::string_view json) {
  static const Choices<Query (*)(const JsonField&, Scan)> kTypes{{"timeseries", readTimeseries},
                                                                 {"topN", readTopN},
                                                                 {"groupBy", readGroupBy},
                                                                 {"scan", readScan},
                                                                 {"timeBoundary", readTimeBoundary}};
  const JsonDocument document(json);
  const auto root = document.root();
  const auto read = root["queryType"].choose(kTypes);
  refuseUnsupportedOptions(root);

  const auto intervals = root["intervals"];
  auto query =
      read(root, {.datasource = readDatasource(root["dataSource"]),
                  .intervals = read == readTimeBoundary && !intervals.present() ? Intervals{kEternity}
                                                                                : readIntervals(intervals),
                  .filter = readOptionalFilter(root["filter"])});
  query.id = root["context"]["queryId"].textOr("");
  // Zero is Druid's way to ask for no timeout.
  const Millis timeout(root["context"]["timeout"].integerOr(kDefaultTimeout.count(), 0));
  query.timeout = timeout == 0ms ? kLongestTimeout : std::min(timeout, kLongestTimeout);
  return query;
}

Limit readLimit(const JsonField& holder, std::int64_t leastLimit) {
  Limit limit{.offset = static_cast<std::uint64_t>(holder["offset"].integerOr(0, 0))};
  if (const auto count = holder["limit"].integerOr(0, leastLimit); count > 0) {
    limit.count = count;
  }
  return limit;
}

std::optional<std::uint64_t> rowsNeededBy(const Limit& limit) {
  return limit.count ? std::optional(limit.offset + *limit.count) : std::nullopt;
}

bool readIsDescending(const JsonField& direction) {
  const auto given = lowerCase(direction.textOr(""));
  if (std::string_view("ascending").starts_with(given)) {
    return false;
  }
  if (!std::string_view("descending").starts_with(given)) {
    direction.reject(fmt::format("must be ascending or descending, not [{}]", excerpt(given)));
  }
  return true;
}

}  // namespace henge::native
