#include "ingest/sql/sql_task.hpp"

#include "ingest/parse/timestamp_spec.hpp"
#include "ingest/parse/transform_lookups.hpp"
#include "ingest/sql/external_check.hpp"
#include "ingest/sql/local_run.hpp"
#include "ingest/sql/result_store.hpp"
#include "ingest/sql/sql_spec.hpp"
#include "ingest/task/batch_rounds.hpp"
#include "query/aggregators/registry.hpp"
#include "query/sql/request/parameters.hpp"
#include "query/sql/syntax/parser.hpp"

namespace henge {
namespace {

/// Holds references into itself.
struct SqlLoad {
  explicit SqlLoad(const SqlSpec& spec) {
    const auto statement = sql::parseStatement(spec.request.text);
    auto context = spec.request.context;
    sql::applyAssignments(context, statement.assignments);
    options = sql::readIngestionContext(std::move(context), spec.submitted);
    planned = sql::planIngestion(
        statement, spec.catalog(), options,
        sql::bindParameters(spec.request.parameters.value(), statement.parameters, options.settings));
    forEachExpr(planned.query.plan, parseTimesCarefully);
    checkTarget(statement.ingestion.value());
    for (const auto& table : planned.externals) {
      externals.emplace_back(table);
    }
  }
  SqlLoad(const SqlLoad&) = delete;
  SqlLoad& operator=(const SqlLoad&) = delete;
  ~SqlLoad() = default;

  static void checkTarget(const sql::ast::Ingestion& ingestion) {
    if (const auto name = attempt([&] { return checkedDatasourceName(ingestion.target); }); !name.ok()) {
      throw sql::ast::SqlError(ingestion.targetPosition, name.error().what());
    }
  }

  sql::IngestionOptions options;
  sql::PlannedIngestion planned;
  std::vector<ExternalInput> externals;
};

std::vector<SegmentChoice> rowsReadBy(const Plan& plan) {
  std::vector<SegmentChoice> reads;
  for (const auto& [datasource, intervals] : intervalsReadBy(plan)) {
    if (!intervals.empty()) {
      reads.push_back({datasource, intervals});
    }
  }
  return reads;
}

std::set<std::string> lookupsReadBy(Plan& plan) {
  std::set<std::string> names;
  forEachExpr(plan, [&](const Expr& root) { addLookupsOf(root, names); });
  return names;
}

TaskEntry describeSqlTask(const JsonField& root, std::uint64_t /*maxTimeChunks*/) {
  SqlLoad load(readSqlSpec(root));
  auto& planned = load.planned;
  return {.id = {},
          .type = {},
          .datasource = planned.datasource,
          .effect = planned.overwritten ? TaskEffect::Replace : TaskEffect::Append,
          .scope = planned.overwritten,
          .reads = rowsReadBy(planned.query.plan),
          .lookups = lookupsReadBy(planned.query.plan)};
}

/// They may have other columns than the datasource had when the task was posted.
void addSchemasOf(std::span<const SegmentEntry> inputs, SqlSpec& spec) {
  for (auto& [datasource, schema] : spec.schemas) {
    SchemaMerger merger;
    merger.add(schema);
    for (const auto& segment : inputs) {
      if (segment.datasource != datasource) {
        continue;
      }
      for (const auto& [name, shape] : segment.columns) {
        merger.add(describeColumn(name, shape.type, segment.rollup));
      }
    }
    schema = merger.schema();
  }
}

/// A type's name tells neither a sketch's size nor whether a pair is a first or a last.
void inheritCopiedMetrics(sql::PlannedIngestion& planned, std::span<const SegmentEntry> inputs) {
  for (auto& metric : planned.rollup.metrics) {
    const auto output = std::ranges::find(planned.query.outputs, metric.name,
                                          [](const sql::Output& each) { return each.field.name; });
    for (const auto& segment : inputs) {
      const auto* stored = segment.rollup.findMetric(output->column);
      if (stored != nullptr && storedTypeName(*stored) == storedTypeName(metric)) {
        auto renamed = *stored;
        renamed.name = metric.name;
        metric = combinerOf(renamed);
      }
    }
  }
}

Tuning tuningOf(const SqlLoad& load) {
  const auto& dimensions = load.planned.clusteredBy;
  return {.maxRowsPerSegment = load.options.rowsPerSegment,
          .maxBadRows = load.options.maxBadRows,
          .partitioning = {dimensions.empty() ? PartitionBounds::Kind::Dynamic : PartitionBounds::Kind::Range,
                           dimensions},
          .maxTimeChunks = load.options.maxTimeChunks};
}

void checkExternalRows(const RowReport& report, const Tuning& tuning) {
  if (const auto checked = attempt([&] { checkBadRows(report, tuning); }); !checked.ok()) {
    fail(ErrorKind::InvalidInput, "{}: {}", tuning.maxBadRows == 0 ? kParseFault : "TooManyWarnings",
         checked.error().what());
  }
}

/// The counts are of the external tables' events, or without those, of the rows that the query gives.
void runSqlLoad(SqlLoad& load, const LoadOrder& order, const IngestContext& context, LoadOutcome& outcome) {
  const auto tuning = tuningOf(load);
  const auto count = [&](const RowReport& rows) {
    outcome.rows.add(rows);
    context.report({.rows = rows});
    checkExternalRows(outcome.rows, tuning);
  };
  context.report({.phase = "running the query"});
  ResultStore store(load.planned, tuning, context);
  const QueryState state{
      context.work, {context.work.memory, context.files, context.spillFolder, load.options.spillAfterBytes}};
  auto read = runLocally(load.planned.query.plan, {order.inputs, load.externals, count}, state, context);
  for (Chunk chunk; !chunk.last;) {
    chunk = read();
    for (auto& [table, origin] : chunk.rows) {
      if (load.externals.empty()) {
        count({.processed = table.rows});
      }
      store.add(std::move(table));
    }
  }
  // What the operators hold is needed for merging.
  read = nullptr;
  outcome.segments = store.build(order.attempt);
  if (outcome.segments.empty() && load.options.failsIfEmpty) {
    fail(ErrorKind::InvalidInput,
         "InsertCannotBeEmpty: The query gave no rows, and failOnEmptyInsert is set");
  }
  outcome.replaced = load.planned.overwritten.value_or(Intervals());
}

void runSqlTask(const JsonField& root, const LoadOrder& order, const IngestContext& context,
                LoadOutcome& outcome) {
  auto spec = readSqlSpec(root);
  addSchemasOf(order.inputs, spec);
  SqlLoad load(spec);
  inheritCopiedMetrics(load.planned, order.inputs);
  forEachExpr(load.planned.query.plan, [&](Expr& expr) { fillLookups(expr, order.lookups); });
  auto limited = context;
  if (load.options.timeout) {
    limited.work.deadline = context.work.clock.steady() + *load.options.timeout;
  }
  runSqlLoad(load, order, limited, outcome);
}

}  // namespace

TaskKind sqlTask() {
  return {describeSqlTask, runSqlTask};
}

}  // namespace henge
