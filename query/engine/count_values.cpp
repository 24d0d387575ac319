// Search: one small aggregation for each dimension.
#include "query/engine/aggregate_operator.hpp"
#include "query/engine/operators.hpp"
#include "query/filter/conditions.hpp"

namespace henge {
namespace {

class CountValuesOperator final : public Operator {
 public:
  CountValuesOperator(const CountValues& step, OperatorPtr input, QueryState& state)
      : step_(step), input_(std::move(input)), state_(state), matching_{step.condition} {}

  /// Queues the dimensions of these rows. `isMetric` says which columns of which table are none.
  void search(AggregateInput rows,
              const std::function<bool(const TableRows&, const std::string&)>& isMetric) {
    rows_ = std::move(rows);
    for (const auto& dimension : step_.dimensions) {
      searches_.push_back({dimension});
    }
    std::map<std::string, std::vector<const TableRows*>> holders;
    for (const auto& table : step_.dimensions.empty() ? std::span(rows_.tables) : std::span<TableRows>()) {
      for (const auto& [name, column] : table.table->columns) {
        if (name != kTimeColumn && column->type() <= ValueType::String && !isMetric(table, name)) {
          holders[name].push_back(&table);
        }
      }
    }
    for (auto& [name, tables] : holders) {
      searches_.push_back({{name, Expr::column(name)}, std::move(tables)});
    }
  }

  Pulled next() override {
    while (true) {
      auto pulled = counts_ ? counts_->next() : Finished{};
      if (auto* rows = std::get_if<Rows>(&pulled)) {
        rows->table.set(CountValues::kDimension,
                        constantColumn(dimension_, ValueType::String, rows->table.rows));
        return pulled;
      }
      counts_.reset();
      if (!searches_.empty()) {
        beginCounting(searches_.back());
        searches_.pop_back();
        continue;
      }
      pulled = input_ ? input_->next() : Finished{};
      auto* rows = std::get_if<Rows>(&pulled);
      if (rows == nullptr) {
        return pulled;
      }
      search({{allRowsOf(std::move(rows->table))}}, [](const auto&, const auto&) { return false; });
    }
  }

 private:
  struct Search {
    NamedExpr dimension;
    /// Those of rows_ that have it, or empty for all. Copies for each of many dimensions could take
    /// gigabytes.
    std::vector<const TableRows*> holders{};
  };

  [[nodiscard]] std::vector<TableRows> tablesOf(const Search& search) const {
    if (search.holders.empty()) {
      return rows_.tables;
    }
    std::vector<TableRows> tables;
    tables.reserve(search.holders.size());
    for (const auto* table : search.holders) {
      tables.push_back(*table);
    }
    return tables;
  }

  /// Rows are filtered before they are counted, and values after, since a row may have several.
  void beginCounting(const Search& search) {
    dimension_ = search.dimension.name;
    auto filter = step_.condition;
    forEachNode(filter, [&](Expr& node) {
      if (node.kind == Expr::Kind::Column) {
        node = search.dimension.expr;
      }
    });
    counting_ = {step_.granularity,
                 {{std::string(CountValues::kValue), search.dimension.expr}},
                 {{std::string(CountValues::kCount), "count"}},
                 Aggregate::Phase::Partial};
    AggregateInput input{tablesOf(search), rows_.filter ? conditions::allOf({filter, *rows_.filter}) : filter,
                         rows_.idCache, rows_.datasource};
    counts_ = makeOperator(matching_, makeAggregateOperator(counting_, std::move(input), state_), state_);
  }

  const CountValues& step_;
  OperatorPtr input_;
  QueryState& state_;
  Filter matching_;
  AggregateInput rows_;
  std::vector<Search> searches_;

  std::string dimension_;
  Aggregate counting_;
  OperatorPtr counts_;
};

}  // namespace

OperatorPtr makeOperator(const CountValues& step, OperatorPtr input, QueryState& state) {
  return std::make_unique<CountValuesOperator>(step, std::move(input), state);
}

OperatorPtr makeOperator(const CountValues& step, const Scan& scan, Sources sources, QueryState& state) {
  std::map<const Column*, const RollupSpec*> rollups;
  for (const auto& source : sources) {
    rollups[source.table->find(kTimeColumn).get()] = &source.description->rollup;
  }
  auto counter = std::make_unique<CountValuesOperator>(step, nullptr, state);
  counter->search(storedInput(scan, sources, state), [&](const TableRows& rows, const std::string& name) {
    return rollups.at(rows.table->find(kTimeColumn).get())->findMetric(name) != nullptr;
  });
  return counter;
}

}  // namespace henge
