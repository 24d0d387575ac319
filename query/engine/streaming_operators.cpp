// The operators that need only one table at a time.
#include "query/engine/operators.hpp"
#include "query/expression/functions.hpp"
#include "query/filter/filter.hpp"

namespace henge {
namespace {

class MapTables final : public Operator {
 public:
  MapTables(OperatorPtr input, std::function<Table(Table)> change)
      : input_(std::move(input)), change_(std::move(change)) {}

  Pulled next() override {
    while (true) {
      auto pulled = input_->next();
      auto* rows = std::get_if<Rows>(&pulled);
      if (rows != nullptr) {
        rows->table = change_(std::move(rows->table));
      }
      if (rows == nullptr || rows->table.rows > 0) {
        return pulled;
      }
    }
  }

 private:
  OperatorPtr input_;
  std::function<Table(Table)> change_;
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

}  // namespace

OperatorPtr makeOperator(const Compute& step, OperatorPtr input, QueryState& /*state*/) {
  return std::make_unique<MapTables>(std::move(input), [&step](Table table) {
    for (const auto& [name, expr] : step.columns) {
      // Decoded now, or a chain of columns that each read the last twice would take exponential time.
      const auto computed = bindExpr(expr, table);
      table.set(name, makeColumn(computed->readAll(), computed->dictionary()));
    }
    return table;
  });
}

OperatorPtr makeOperator(const Filter& step, OperatorPtr input, QueryState& /*state*/) {
  return std::make_unique<MapTables>(std::move(input),
                                     [condition = Condition(step.condition)](const Table& table) {
                                       const auto filter = condition.bind(table);
                                       Buffer<std::uint32_t> passed;
                                       for (std::uint32_t block = 0; block < blocksFor(table.rows); ++block) {
                                         Selection selection(block, table.rows);
                                         filter->narrow(selection);
                                         selection.appendRows(passed);
                                       }
                                       return table.take(passed);
                                     });
}

OperatorPtr makeOperator(const Limit& step, OperatorPtr input, QueryState& /*state*/) {
  return std::make_unique<LimitOperator>(step, std::move(input));
}

}  // namespace henge
