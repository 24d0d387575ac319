#include "query/native/native_query.hpp"

#include "base/json_time.hpp"
#include "query/expression/preparation.hpp"
#include "query/native/context.hpp"
#include "query/native/filter_parser.hpp"
#include "query/native/query_types.hpp"
#include "query/plan/rewrites.hpp"

namespace henge::native {
namespace {

constexpr std::size_t kMaxTables = 256;
/// Columns are found by search, so a longer list would take quadratic time.
constexpr std::size_t kMaxListedColumns = 16'384;

struct QueryType {
  LoweredQuery (*read)(const JsonField&, QueryInput);
  bool needsIntervals = true;
  bool canBeSubquery = true;
};

void checkTableCount(const Plan& plan, const JsonField& datasource) {
  std::size_t tables = 0;
  for (const auto* scan : scansOf(plan)) {
    tables += scan->datasources.size();
  }
  if (tables > kMaxTables) {
    datasource.reject(fmt::format("reads {} tables, and at most {} are allowed", tables, kMaxTables));
  }
}

/// What the writer reads of the plan's rows.
std::optional<ColumnNames> writtenColumns(const Relation& relation) {
  if (!relation.columns) {
    return std::nullopt;
  }
  return ColumnNames(relation.columns->begin(), relation.columns->end());
}

}  // namespace

LoweredQuery lowerQuery(const JsonField& query, bool isSubquery) {
  static const Choices<QueryType> kTypes{{"timeseries", {readTimeseries}},
                                         {"topN", {readTopN}},
                                         {"groupBy", {readGroupBy}},
                                         {"scan", {readScan}},
                                         {"search", {readSearch, true, false}},
                                         {"timeBoundary", {readTimeBoundary, false}},
                                         {"dataSourceMetadata", {readDataSourceMetadata, false}},
                                         {"segmentMetadata", {readSegmentMetadata, false, false}}};
  const auto type = query["queryType"].choose(kTypes);
  if (isSubquery && !type.canBeSubquery) {
    query["queryType"].reject(fmt::format("[{}] cannot be a subquery", query["queryType"].text()));
  }
  refuseUnsupportedOptions(query["context"]);

  for (const auto* list : {"columns", "searchDimensions", "virtualColumns"}) {
    if (query[list].isArray() && query[list].items().size() > kMaxListedColumns) {
      query[list].reject(fmt::format("may list at most {} columns", kMaxListedColumns));
    }
  }

  const auto given = query["intervals"];
  const auto intervals = type.needsIntervals || given.present() ? readIntervals(given) : Intervals{kEternity};
  const VirtualColumns virtualColumns(query["virtualColumns"]);
  auto relation = readDatasource(query["dataSource"], intervals, virtualColumns);
  checkTableCount(relation.plan, query["dataSource"]);
  const auto source = query["dataSource"];
  if (type.read != readGroupBy || !source.isObject() || lowerCase(source["type"].textOr("")) != "query") {
    std::erase_if(relation.states, [](const auto& entry) { return entry.second.isOnlyForGroupBy; });
  }
  if (auto filter = readOptionalFilter(query["filter"])) {
    virtualColumns.inlineInto(*filter);
    pushFilter(relation.plan, std::move(*filter));
  }
  return type.read(query, {std::move(relation), intervals, virtualColumns, isSubquery});
}

Query readQuery(std::string_view json) {
  const JsonDocument document(json);
  const auto context = document.root()["context"];
  const auto timeout = readTimeout(context);
  Preparation::setTimeout(timeout);
  Preparation::addBytes(json.size());
  auto [relation, writer, timeOfAll] = lowerQuery(document.root(), false);
  pruneColumns(relation.plan, writtenColumns(relation));

  if (context["serializeDateTimeAsLong"].flagOr(false)) {
    writer->writeTimesAsMillis();
  }
  Query query{std::move(relation.plan), std::move(writer), context["queryId"].textOr("")};
  query.timeout = timeout;
  query.options = readOptions(context);
  query.type = document.root()["queryType"].text();
  return query;
}

}  // namespace henge::native
