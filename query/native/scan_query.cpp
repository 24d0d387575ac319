#include "query/native/common_fields.hpp"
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

/// The scan whose order the plan's rows keep, if there is one.
Scan* leadingScan(Plan& plan) {
  const auto* join = plan.as<HashJoin>();
  const bool keepsOrder = (join != nullptr && !join->keepsRight) || plan.is<Filter, Unnest>();
  return keepsOrder ? leadingScan(plan.inputs[0]) : plan.as<Scan>();
}

}  // namespace

LoweredQuery readScan(const JsonField& query, QueryInput input) {
  static const Choices<bool> kCompacted{{"list", false}, {"compactedList", true}};
  query["legacy"].refuseIfSet();
  auto keys = readScanOrder(query);
  const auto limit = readLimit(query, 0);
  auto& relation = input.relation;
  auto* scan = leadingScan(relation.plan);
  const bool namesSegments = keys.empty() && scan != nullptr;

  const bool byTimeAlone = keys.size() == 1 && keys[0].column == kTimeColumn;
  if (byTimeAlone && scan != nullptr) {
    scan->order = keys[0].order.descending ? RowOrder::NewestFirst : RowOrder::OldestFirst;
    keys.clear();
  }
  if (keys.empty() && scan != nullptr && scan == relation.plan.as<Scan>()) {
    scan->rowsWanted = rowsNeededBy(limit);
  }
  const auto& virtualColumns = input.virtualColumns.all();
  if (!virtualColumns.empty()) {
    relation.plan.then(Compute{virtualColumns});
  }
  if (!keys.empty()) {
    keys.push_back({std::string(kTimeColumn)});
    relation.plan.then(Sort{std::move(keys), rowsNeededBy(limit)});
  }
  relation.plan.then(limit);

  for (const auto& column : virtualColumns) {
    relation.states.erase(column.name);
    if (relation.columns && std::ranges::find(*relation.columns, column.name) == relation.columns->end()) {
      relation.columns->push_back(column.name);
    }
  }
  if (auto chosen = query["columns"].texts(); !chosen.empty()) {
    std::erase_if(relation.states,
                  [&](const auto& entry) { return std::ranges::find(chosen, entry.first) == chosen.end(); });
    relation.columns = std::move(chosen);
  }
  const auto batchSize = query["batchSize"].integerOr(0, 0);
  auto writer =
      makeScanWriter({.columns = relation.columns.value_or(std::vector<std::string>()),
                      .compacted = query["resultFormat"].chooseOr(kCompacted, false),
                      .batchSize = static_cast<std::size_t>(batchSize == 0 ? kDefaultBatchSize : batchSize),
                      .namesSegments = namesSegments});
  return {std::move(relation), std::move(writer)};
}

}  // namespace henge::native
