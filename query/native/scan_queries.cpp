// The query types that read rows without grouping them: scan and timeBoundary.
#include "query/native/query_types.hpp"

namespace henge::native {
namespace {

constexpr std::int64_t kDefaultBatchSize = 20480;

std::vector<SortKey> readScanOrder(const JsonField& query) {
  std::vector<SortKey> keys;
  for (const auto& item : query["orderBy"].items()) {
    keys.push_back({item["columnName"].text(), {.descending = readIsDescending(item["order"])}});
  }
  const auto order = query["order"];
  if (keys.empty() && lowerCase(order.textOr("none")) != "none") {
    keys.push_back({std::string(kTimeColumn), {.descending = readIsDescending(order)}});
  }
  return keys;
}

void addOnce(std::vector<std::string>& names, std::string_view name) {
  if (std::ranges::find(names, name) == names.end()) {
    names.emplace_back(name);
  }
}

}  // namespace

Query readScan(const JsonField& query, Scan scan) {
  static const Choices<bool> kCompacted{{"list", false}, {"compactedList", true}};
  query["legacy"].refuseIfSet();
  auto keys = readScanOrder(query);
  const auto limit = readLimit(query, 0);
  ScanShape shape{.columns = query["columns"].texts(),
                  .compacted = query["resultFormat"].chooseOr(kCompacted, false),
                  .batchSize = static_cast<std::size_t>(query["batchSize"].integerOr(0, 0)),
                  .namesSegments = keys.empty()};
  shape.batchSize = shape.batchSize == 0 ? kDefaultBatchSize : shape.batchSize;

  const bool needsSort = keys.size() > 1 || (!keys.empty() && keys[0].column != kTimeColumn);
  if (needsSort) {
    keys.push_back({std::string(kTimeColumn)});
  } else {
    scan.rowsWanted = rowsNeededBy(limit);
    if (!keys.empty()) {
      scan.order = keys[0].order.descending ? RowOrder::NewestFirst : RowOrder::OldestFirst;
    }
  }
  scan.columns = shape.columns;
  for (const auto& key : shape.columns.empty() ? std::vector<SortKey>() : keys) {
    addOnce(scan.columns, key.column);
  }

  Plan plan{std::move(scan)};
  if (needsSort) {
    plan.then(Sort{std::move(keys), rowsNeededBy(limit)});
  }
  plan.then(limit);
  return {std::move(plan), makeScanWriter(std::move(shape))};
}

Query readTimeBoundary(const JsonField& query, Scan scan) {
  static const Choices<std::vector<std::string>> kBounds{
      {"", {"minTime", "maxTime"}}, {"minTime", {"minTime"}}, {"maxTime", {"maxTime"}}};
  auto outputs = query["bound"].chooseOr(kBounds, kBounds[0].second);
  scan.columns = {std::string(kTimeColumn)};
  scan.edgesOnly = true;
  Plan plan{std::move(scan)};
  plan.then(Aggregate{.aggregators = {{"minTime", "longMin", Expr::column(kTimeColumn)},
                                      {"maxTime", "longMax", Expr::column(kTimeColumn)}}});
  return {std::move(plan), makeTimeBoundaryWriter(std::move(outputs))};
}

}  // namespace henge::native
