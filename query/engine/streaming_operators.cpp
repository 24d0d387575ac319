// The operators that need only one table at a time.
#include "query/engine/operators.hpp"
#include "query/expression/batch_charge.hpp"
#include "query/expression/cast.hpp"
#include "query/expression/functions.hpp"
#include "query/expression/work_scope.hpp"
#include "query/filter/filter.hpp"

namespace henge {
namespace {

class MapTables final : public Operator {
 public:
  MapTables(OperatorPtr input, std::function<Table(Table)> change, bool keepsOrigins = true)
      : input_(std::move(input)), change_(std::move(change)), keepsOrigins_(keepsOrigins) {}

  Pulled next() override {
    while (true) {
      auto pulled = input_->next();
      auto* rows = std::get_if<Rows>(&pulled);
      if (rows != nullptr) {
        rows->table = change_(std::move(rows->table));
        rows->origin = keepsOrigins_ ? rows->origin : 0;
      }
      if (rows == nullptr || rows->table.rows > 0) {
        return pulled;
      }
    }
  }

 private:
  OperatorPtr input_;
  std::function<Table(Table)> change_;
  bool keepsOrigins_;
};

class LimitOperator final : public Operator {
 public:
  LimitOperator(const Limit& step, OperatorPtr input)
      : input_(std::move(input), [this](const Table& table) { return cut(table); }),
        toSkip_(step.offset),
        toGive_(step.count.value_or(UINT64_MAX)) {}

  Pulled next() override { return toGive_ == 0 ? Finished{} : input_.next(); }

 private:
  Table cut(const Table& table) {
    const auto skipped = std::min<std::uint64_t>(toSkip_, table.rows);
    const auto given = std::min<std::uint64_t>(toGive_, table.rows - skipped);
    toSkip_ -= skipped;
    toGive_ -= given;
    return sliceTable(table, skipped, given);
  }

  MapTables input_;
  std::uint64_t toSkip_;
  std::uint64_t toGive_;
};

Table withComputed(const Compute& step, Table table) {
  expression::BatchCharge charge;
  for (const auto& [name, expr] : step.columns) {
    expression::WorkScope::throwIfStopped();
    // Decoded now, or a chain of columns that each read the last twice would take exponential time.
    const auto computed = bindExpr(expr, table);
    auto values = computed->readAll();
    // Larger texts are charged by themselves, or belong to a segment.
    charge.add(values.heapBytes() + std::min(computed->dictionarySize().heapBytes, kMiB));
    table.set(name, makeColumn(std::move(values), computed->dictionary()));
  }
  return table;
}

class ExpandOperator final : public Operator {
 public:
  ExpandOperator(const Expand& step, OperatorPtr input) : step_(step), input_(std::move(input)) {}

  Pulled next() override {
    if (variantsLeft_.empty()) {
      auto pulled = input_->next();
      if (!std::holds_alternative<Rows>(pulled)) {
        return pulled;
      }
      rows_ = std::get<Rows>(std::move(pulled));
      variantsLeft_ = step_.variants;
    }
    const auto& variant = std::exchange(variantsLeft_, variantsLeft_.subspan(1)).front();
    return Rows{withComputed(variant, rows_.table), rows_.origin};
  }

 private:
  const Expand& step_;
  OperatorPtr input_;
  Rows rows_;
  std::span<const Compute> variantsLeft_;
};

Table rowsWithinIntervals(const Within& step, Table table, std::optional<Interval>& extent) {
  auto times = castColumn(bindExpr(Expr::column(kTimeColumn), table), ValueType::Long)->readAll();
  if (times.isMultiValue()) {
    fail(ErrorKind::InvalidInput, "A row has several values of [{}]", kTimeColumn);
  }
  Buffer<std::uint32_t> kept;
  for (std::uint32_t row = 0; row < table.rows; ++row) {
    times.longs[row] = times.isNullAt(row) ? toMillis(step.defaultTime) : times.longs[row];
    const auto time = fromMillis(times.longs[row]);
    const auto next = std::ranges::upper_bound(step.intervals, time, {}, &Interval::end);
    if (next != step.intervals.end() && next->contains(time)) {
      kept.push_back(row);
    }
    extent = kEternity.contains(time) ? hull(extent, Interval{time, time + 1ms}) : extent;
  }
  table.set(kTimeColumn, makeColumn({.longs = std::move(times.longs)}));
  return kept.size() == table.rows ? table : table.take(kept);
}

}  // namespace

OperatorPtr makeOperator(const Compute& step, OperatorPtr input, QueryState& /*state*/) {
  return std::make_unique<MapTables>(std::move(input),
                                     [&step](Table table) { return withComputed(step, std::move(table)); });
}

OperatorPtr makeOperator(const Expand& step, OperatorPtr input, QueryState& /*state*/) {
  return std::make_unique<ExpandOperator>(step, std::move(input));
}

OperatorPtr makeOperator(const Project& step, OperatorPtr input, QueryState& /*state*/) {
  return std::make_unique<MapTables>(std::move(input), [&step](const Table& table) {
    Table projected{table.rows};
    for (const auto& name : step.columns) {
      projected.set(name, bindExpr(Expr::column(name), table));
    }
    return projected;
  });
}

OperatorPtr makeOperator(const Within& step, OperatorPtr input, QueryState& state) {
  return std::make_unique<MapTables>(
      std::move(input),
      [&](Table table) { return rowsWithinIntervals(step, std::move(table), state.extent); }, false);
}

OperatorPtr makeOperator(const Filter& step, OperatorPtr input, QueryState& /*state*/) {
  return std::make_unique<MapTables>(std::move(input),
                                     [condition = Condition(step.condition)](const Table& table) {
                                       return table.take(condition.bind(table)->passingRows(table.rows));
                                     });
}

OperatorPtr makeOperator(const Limit& step, OperatorPtr input, QueryState& /*state*/) {
  return std::make_unique<LimitOperator>(step, std::move(input));
}

}  // namespace henge
