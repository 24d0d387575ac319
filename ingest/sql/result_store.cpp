#include "ingest/sql/result_store.hpp"

#include "base/iso_time.hpp"
#include "ingest/parse/timestamp.hpp"
#include "query/aggregate/aggregator.hpp"
#include "query/expression/functions.hpp"
#include "query/order/concatenate.hpp"

namespace henge {
namespace {

constexpr std::size_t kResultBytesPerLane = 16 * kMiB;
/// The rows as they come, and as they are stored.
constexpr std::size_t kResultCopies = 2;
/// What a column costs however few its rows.
constexpr std::size_t kResultColumnBytes = 256;

/// As Druid stores a multi-value string.
void sortEachRow(Vector& values, const Dictionary& dictionary) {
  for (std::size_t row = 0; row < values.rows(); ++row) {
    std::ranges::sort(values.ids.begin() + values.rowStart(row),
                      values.ids.begin() + values.rowStart(row + 1), {},
                      [&](std::uint32_t id) { return std::pair(id != kNullId, dictionary[id]); });
  }
}

ColumnPtr storedColumnOf(const Table& table, const sql::Output& output) {
  const auto given = bindExpr(Expr::column(output.column), table);
  auto column = conformColumn(given, valueTypeOf(output.field.type));
  if (!column->shape().multiValue) {
    return column;
  }
  auto values = column->readAll();
  if (values.valueCount() == values.rows()) {
    values.rowEnds.clear();
  } else if (values.type != ValueType::String) {
    fail(ErrorKind::InvalidInput,
         "ColumnTypeNotSupported: Column [{}] is computed from a multi-value string, and has several values "
         "in a row. Only text can; use UNNEST or a function of the whole list",
         excerpt(output.field.name));
  } else if (!isArray(given->type())) {
    sortEachRow(values, *column->dictionary());
  }
  return makeColumn(std::move(values), column->dictionary());
}

/// The state of a first or last holds its row's place in the query, which a stored one must not.
ColumnPtr storedMetricOf(ColumnPtr states, const AggregatorSpec& metric) {
  const auto aggregator = makeAggregator(metric);
  if (!aggregator->traits().readsOrder) {
    return states;
  }
  const auto rows = sequence(states->rows());
  const auto accumulator = aggregator->makeAccumulator(true);
  accumulator->resize(rows.size());
  accumulator->merge(states->readAll(), states->dictionary(), rows);
  return accumulator->stored(rows);
}

}  // namespace

ResultStore::ResultStore(const sql::PlannedIngestion& planned, const Tuning& tuning,
                         const IngestContext& context)
    : planned_(planned),
      context_(context),
      schema_{.datasource = planned.datasource,
              .rollup = planned.rollup,
              .segmentGranularity = planned.segmentGranularity},
      parts_(schema_, tuning, context),
      memory_(context.work.memory, "Ingestion") {}

void ResultStore::add(Table rows) {
  pendingBytes_ +=
      rows.decodedBytes() + (rows.columns.size() * kResultColumnBytes) + (rows.rows * sizeof(Timestamp));
  memory_.resize(kResultCopies * pendingBytes_);
  pending_.push_back(std::move(rows));
  if (pendingBytes_ > std::min(context_.memoryShare() / kResultCopies,
                               kResultBytesPerLane * context_.work.executor.lanes())) {
    flush();
  }
}

void ResultStore::flush() {
  const auto count = std::min(pending_.size(), context_.work.executor.lanes());
  parallelFor(context_.work.executor, count, [&](std::size_t at, std::size_t /*lane*/) {
    context_.work.throwIfStopped();
    const auto first = at * pending_.size() / count;
    const auto end = (at + 1) * pending_.size() / count;
    parts_.add(places_ + at, storedFormOf(std::span(pending_).subspan(first, end - first)));
  });
  places_ += count;
  pending_.clear();
  memory_.resize(pendingBytes_ = 0);
}

Table ResultStore::storedFormOf(std::span<const Table> tables) const {
  std::vector<Table> stored;
  for (const auto& table : tables) {
    auto& converted = stored.emplace_back(Table{table.rows});
    // As in Druid, rows without a time are at the start of 1970.
    converted.set(kTimeColumn, constantColumn(std::int64_t{0}, ValueType::Long, table.rows));
    for (const auto& output : planned_.query.outputs) {
      converted.set(output.field.name, storedColumnOf(table, output));
    }
  }
  auto all = concatenate(stored);
  auto times = all.find(kTimeColumn)->readAll();
  checkTimes(times);
  all.set(kTimeColumn, makeColumn({.longs = std::move(times.longs)}));
  for (const auto& metric : schema_.rollup.metrics) {
    all.set(metric.name, storedMetricOf(all.find(metric.name), metric));
  }
  return all;
}

void ResultStore::checkTimes(const Vector& times) const {
  const auto& allowed = planned_.overwritten;
  for (std::size_t row = 0; row < times.rows(); ++row) {
    if (times.isNullAt(row)) {
      fail(ErrorKind::InvalidInput,
           "InsertTimeNull: A row has null for __time. TIME_PARSE gives null for text that does not fit its "
           "pattern; give it another, or leave such rows out with WHERE");
    }
    const auto time = fromMillis(times.longs[row]);
    if (!kEventYears.contains(time)) {
      fail(ErrorKind::InvalidInput,
           "InsertTimeOutOfBounds: A row's __time, [{}] milliseconds, is not in the years 0 to 9999; check "
           "its unit",
           times.longs[row]);
    }
    if (allowed &&
        std::ranges::none_of(*allowed, [&](const Interval& interval) { return interval.contains(time); })) {
      fail(ErrorKind::InvalidInput,
           "InsertTimeOutOfBounds: A row's __time, [{}], is outside OVERWRITE WHERE; widen that, or leave "
           "such rows out with WHERE",
           formatTime(time));
    }
  }
}

std::vector<SegmentEntry> ResultStore::build(Version version) {
  flush();
  context_.report({.phase = "building segments"});
  return parts_.build(version);
}

}  // namespace henge
