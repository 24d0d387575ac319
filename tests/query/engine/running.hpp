// Runs plans that are built by hand, over rows that are lists of values.
#pragma once

#include "query/expression/parser.hpp"
#include "query/plan/rewrites.hpp"
#include "tests/query/datasource.hpp"

namespace henge::test {

using Row = std::vector<Value>;
using Schema = std::vector<std::pair<std::string, ValueType>>;

/// In tables of that many rows, each with its own dictionaries and without the columns that are only null.
inline Plan inPieces(const Schema& schema, std::span<const Row> rows, std::size_t rowsPerTable) {
  Plan plan{UnionAll{}};
  for (std::size_t first = 0; first < rows.size(); first += rowsPerTable) {
    Table table{std::min(rowsPerTable, rows.size() - first)};
    for (std::size_t column = 0; column < schema.size(); ++column) {
      std::vector<Value> values;
      std::ranges::transform(rows.subspan(first, table.rows), std::back_inserter(values),
                             [&](const Row& row) { return row[column]; });
      if (!std::ranges::all_of(values, isNull)) {
        table.set(schema[column].first, columnOf(schema[column].second, values));
      }
    }
    plan.inputs.push_back({Values{std::move(table)}});
  }
  return plan;
}

/// A column `n` that counts from 0.
inline Plan countingTo(std::size_t rows) {
  const auto numbers = sequence(rows);
  return {Values{{rows, {{"n", makeColumn({.longs = {numbers.begin(), numbers.end()}})}}}}};
}

inline Plan then(Plan plan, Plan::Step step) {
  plan.then(std::move(step));
  return plan;
}

/// Goes on by a millisecond whenever it is read.
class TickingClock final : public Clock {
 public:
  [[nodiscard]] Timestamp now() const override { return {}; }
  [[nodiscard]] SteadyTime steady() const override { return SteadyTime(Millis(++ticks_)); }

 private:
  mutable std::int64_t ticks_ = 0;
};

struct Allowance {
  std::size_t bytes = kGiB;
  /// How often the work may check its deadline.
  std::int64_t checks = INT32_MAX;
};

/// Those columns of the plan's rows, once it is pruned to them.
inline std::vector<Row> run(Plan plan, const std::vector<std::string>& columns, Allowance allowance = {}) {
  plan.then(Project{columns});
  pruneColumns(plan, ColumnNames(columns.begin(), columns.end()));
  MemoryBudget memory(allowance.bytes);
  InlineExecutor executor;
  const TickingClock clock;
  MemoryFileSystem files;
  const WorkContext context{memory, executor, clock, SteadyTime(Millis(allowance.checks))};
  Execution execution(std::move(plan), {context, {memory, files, ".", std::nullopt}}, {});
  std::vector<Row> rows;
  for (Chunk chunk; !chunk.last;) {
    chunk = execution.nextChunk();
    for (const auto& [table, origin] : chunk.rows) {
      const auto first = rows.size();
      rows.resize(first + table.rows);
      for (const auto& [name, column] : table.columns) {
        const auto cells = rowsOf(*column);
        for (std::size_t row = 0; row < table.rows; ++row) {
          std::ranges::copy(cells[row], std::back_inserter(rows[first + row]));
        }
      }
    }
  }
  return rows;
}

/// Such as "a 1 | null 2.0".
inline std::string textOfRows(const std::vector<Row>& rows) {
  std::string text;
  for (const auto& row : rows) {
    text += text.empty() ? "" : " |";
    for (const auto& value : row) {
      text += (text.empty() ? "" : " ") + textOf(value);
    }
  }
  return text;
}

}  // namespace henge::test
