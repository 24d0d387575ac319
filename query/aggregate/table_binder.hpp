// Binds an aggregation's expressions to its tables, as many at a time as memory allows.
#pragma once

#include "query/aggregate/aggregation.hpp"
#include "query/aggregate/block_aggregator.hpp"

namespace henge {

/// Tables whose keys are coded alike, so that their rows can meet in one table of groups.
struct BoundTables {
  std::span<const TableRows> rows;
  std::vector<BoundTable> tables;
  std::vector<KeyCoderPtr> coders;
};

class TableBinder {
 public:
  TableBinder(const Aggregate& spec, const AggregateInput& input, const WorkContext& context,
              const Overflow& overflow);

  [[nodiscard]] const std::vector<AggregatorPtr>& aggregators() const { return aggregators_; }
  [[nodiscard]] bool done() const { return unbound_.empty(); }

  /// At least one table. What the last call returned must be gone.
  BoundTables bindNext();

 private:
  struct Bound {
    BoundTable table;
    std::vector<ColumnPtr> keys;
    /// What its dictionaries may add to the common ones, and what was computed for it.
    std::size_t dictionaryBytes = 0;
    std::size_t computedBytes = 0;
  };

  [[nodiscard]] bool readsStates() const { return spec_.phase == Aggregate::Phase::Final; }
  void findCachedIds(const Expr& expr);
  /// Null unless the cache has the ids of what `expr` reads, for all tables.
  [[nodiscard]] const CommonIds* cachedIdsOf(const Expr& expr) const;
  [[nodiscard]] Bound bind(const TableRows& rows) const;
  /// The first of them, as many as there is room for. At least one.
  std::vector<Bound> bindAtOnce(std::span<const TableRows> tables);
  /// At least one table.
  std::vector<Bound> bindWhatFits();
  [[nodiscard]] AggregatorInput bindInput(std::size_t aggregator, const Table& table) const;
  [[nodiscard]] KeyCoderPtr bucketCoder(std::span<const TableRows> tables) const;
  [[nodiscard]] CommonIds commonIds(const Expr& expr, std::span<const TableRows> tables,
                                    std::span<const ColumnPtr> columns) const;
  void giveInputsCommonIds(std::size_t aggregator, BoundTables& bound) const;

  const Aggregate& spec_;
  const AggregateInput& input_;
  const WorkContext& context_;
  const Overflow& overflow_;
  std::span<const TableRows> unbound_;
  std::vector<AggregatorPtr> aggregators_;
  Condition filter_;
  std::vector<Condition> aggregatorFilters_;
  /// By the name of the column.
  std::map<std::string, CommonIds> cachedIds_;
  Reservation memory_;
  std::size_t mostAtOnce_ = SIZE_MAX;
};

}  // namespace henge
