#include "query/sql/ingestion/ingestion.hpp"

#include "base/iso_time.hpp"
#include "base/json_time.hpp"
#include "query/plan/rewrites.hpp"
#include "query/sql/explain/explain.hpp"
#include "query/sql/ingestion/external_columns.hpp"
#include "query/sql/ingestion/rollup.hpp"
#include "query/sql/ingestion/stored_columns.hpp"
#include "query/sql/ingestion/time_chunks.hpp"
#include "query/sql/planner/queries.hpp"

namespace henge::sql {
namespace {

/// Parentheses around the whole query change nothing.
const ast::Query* innerQueryOf(const ast::Query& query) {
  const auto* inner = std::get_if<ast::QueryPtr>(&query.body);
  return inner == nullptr ? nullptr : inner->get();
}

void checkClauses(const ast::Query& query, const ast::Ingestion& ingestion, const Granularity& chunks) {
  if (!query.orderBy.empty()) {
    ast::failAt(query.orderBy[0].key.position, "{} cannot have an ORDER BY; use CLUSTERED BY instead",
                ingestion.verb());
  }
  if (query.offset) {
    ast::failAt(query.offset->position, "{} cannot have an OFFSET", ingestion.verb());
  }
  if (query.limit && !chunks.isAll()) {
    ast::failAt(query.limit->position, "{} cannot have a LIMIT unless it is PARTITIONED BY ALL",
                ingestion.verb());
  }
  if (const auto* inner = innerQueryOf(query)) {
    checkClauses(*inner, ingestion, chunks);
  }
}

/// Where each column of the result is written, as far as the select list tells.
std::vector<ast::Position> positionsOfColumns(const ast::Query& query, std::size_t count) {
  if (const auto* inner = innerQueryOf(query)) {
    return positionsOfColumns(*inner, count);
  }
  std::vector positions(count, query.position);
  if (const auto* select = std::get_if<ast::Select>(&query.body);
      select != nullptr && select->items.size() == count) {
    std::ranges::transform(select->items, positions.begin(),
                           [](const auto& item) { return item.value.position; });
  }
  return positions;
}

/// The result's columns that CLUSTERED BY begins with. Its keys mean what they would in ORDER BY.
std::vector<std::string> planClustering(ast::Query ordered, planner::Planning planning) {
  const auto& keys = ordered.orderBy;
  if (const auto item = std::ranges::find(keys, true, &ast::OrderItem::descending); item != keys.end()) {
    ast::failAt(item->key.position, "CLUSTERED BY cannot sort in descending order");
  }
  ordered.limit.reset();
  const auto relation = planner::planQuery(ordered, {&planning, nullptr});
  std::vector<std::string> names;
  for (std::size_t at = 0; at < std::min(keys.size(), relation.order.size()); ++at) {
    const auto shown = std::ranges::find_if(relation.attributes, [&](const planner::Attribute& attribute) {
      return isSameExpr(attribute.value.expr, Expr::column(relation.order[at].column));
    });
    if (shown == relation.attributes.end()) {
      break;
    }
    if (shown->name != kTimeColumn) {
      names.push_back(shown->name);
    } else if (at > 0) {
      ast::failAt(keys[at].key.position,
                  "CLUSTERED BY can have __time only first, since segments are sorted by it");
    }
  }
  return names;
}

/// Rows are sorted by their columns from left to right.
void orderOutputs(PlannedIngestion& planned, const IngestionOptions& options) {
  auto leading = options.sortOrder;
  leading.emplace_back(kTimeColumn);
  leading.insert(leading.end(), planned.clusteredBy.begin(), planned.clusteredBy.end());
  auto& outputs = planned.query.outputs;
  std::ranges::stable_sort(outputs, {}, [&](const Output& output) {
    return std::ranges::find(leading, output.field.name) - leading.begin();
  });
  for (const auto& name : options.sortOrder) {
    if (name != kTimeColumn &&
        std::ranges::none_of(outputs, [&](const Output& output) { return output.field.name == name; })) {
      fail(ErrorKind::InvalidInput, "Field [context.segmentSortOrder]: the query has no column [{}]",
           excerpt(name));
    }
  }
}

/// Ranges are of dimensions that hold no arrays.
void keepClusteredDimensions(PlannedIngestion& planned, const planner::Attributes& attributes) {
  auto& names = planned.clusteredBy;
  const auto isOther = [&](const std::string& name) {
    return planned.rollup.findMetric(name) != nullptr ||
           std::ranges::find(attributes, name, &planner::Attribute::name)->value.type.kind == TypeKind::Array;
  };
  names.erase(std::ranges::find_if(names, isOther), names.end());
}

void lowerRelation(planner::Relation relation, planner::Planning& planning, PlannedIngestion& planned) {
  materialize(relation, planning);
  ColumnNames read;
  for (const auto& attribute : relation.attributes) {
    planned.query.outputs.push_back({{attribute.name, attribute.value.type}, attribute.value.expr.name});
    read.insert(attribute.value.expr.name);
  }
  planned.query.plan = std::move(relation.plan);
  planned.externals = std::move(planning.externals().value());
  findReadFields(planned.query, planned.externals);
  optimize(planned.query.plan, read);
}

}  // namespace

PlannedIngestion planIngestion(const ast::Statement& statement, const Catalog& catalog,
                               const IngestionOptions& options, std::span<const Typed> parameters) {
  auto query = *statement.query;
  if (!statement.ingestion) {
    ast::failAt(query.position, "A task runs only INSERT and REPLACE; post a SELECT to /druid/v2/sql");
  }
  const auto& ingestion = *statement.ingestion;
  planner::Planning planning(catalog, options.settings, parameters, statement.parameters.size());
  planning.externals().emplace();
  PlannedIngestion planned{.query = {},
                           .datasource = ingestion.target,
                           .segmentGranularity = planPartitioning(ingestion.partitionedBy, planning)};
  checkClauses(query, ingestion, planned.segmentGranularity);
  if (ingestion.replaces) {
    planned.overwritten = ingestion.overwriteWhere
                              ? planOverwrite(*ingestion.overwriteWhere, planned.segmentGranularity, planning)
                              : Intervals{kEternity};
  }
  if (!ingestion.clusteredBy.empty()) {
    query.orderBy = ingestion.clusteredBy;
    planned.clusteredBy = planClustering(query, planning);
    // The order matters only to a limit, since segments sort their own rows.
    query.orderBy.resize(query.limit ? query.orderBy.size() : 0);
  }
  auto relation = planner::planQuery(query, {&planning, nullptr});
  planned.rollup =
      planner::blaming(query.position, [&] { return planRollup(relation, options.finalizesAggregations); });
  planStoredColumns(relation.attributes, positionsOfColumns(query, relation.attributes.size()),
                    {ingestion, planned.segmentGranularity, catalog, options});
  keepClusteredDimensions(planned, relation.attributes);
  lowerRelation(std::move(relation), planning, planned);
  orderOutputs(planned, options);
  return planned;
}

PlannedQuery explained(const PlannedIngestion& ingestion) {
  JsonWriter out;
  out.beginObject().key("statementType").text(ingestion.overwritten ? "REPLACE" : "INSERT");
  out.key("targetDataSource").text(ingestion.datasource);
  writeGranularity(out.key("partitionedBy"), ingestion.segmentGranularity);
  if (!ingestion.clusteredBy.empty()) {
    out.key("clusteredBy").texts(ingestion.clusteredBy);
  }
  if (ingestion.overwritten) {
    std::string chunks;
    for (const auto& interval : *ingestion.overwritten) {
      chunks.append(chunks.empty() ? "" : ",")
          .append(interval == kEternity ? "all" : formatInterval(interval));
    }
    out.key("replaceTimeChunks").text(chunks);
  }
  out.key("rollup").flag(ingestion.rollup.enabled).endObject();
  return explained(ingestion.query, {out.take(), ingestion.datasource, !ingestion.externals.empty()});
}

}  // namespace henge::sql
