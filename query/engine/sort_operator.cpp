#include <map>

#include "base/text.hpp"
#include "query/engine/operators.hpp"
#include "query/expression/cast.hpp"
#include "query/expression/functions.hpp"
#include "query/order/concatenate.hpp"
#include "query/plan/distribute.hpp"
#include "query/spill/sorted_runs.hpp"

namespace henge {
namespace {

/// The columns that concatenating all the tables seen would give.
class CommonSchema {
 public:
  void add(const Table& table, const std::vector<SortKey>& keys) {
    for (const auto& [name, column] : table.columns) {
      const auto [known, isNew] = types_.try_emplace(name);
      if (isNew) {
        names_.push_back(name);
      }
      if (isOnlyNullText(*column)) {
        continue;
      }
      auto& type = known->second;
      if (std::ranges::find(keys, name, &SortKey::column) != keys.end()) {
        checkKey(name, *column);
      }
      type = commonType(type.value_or(column->type()), column->type());
    }
  }

  [[nodiscard]] Table conform(const Table& table) const {
    Table conformed{table.rows};
    for (const auto& name : names_) {
      const auto type = types_.at(name).value_or(ValueType::String);
      conformed.columns.push_back({name, conformColumn(bindExpr(Expr::column(name), table), type)});
    }
    return conformed;
  }

 private:
  /// Numbers and text have no order in common, and pruning by one would lose rows that lead by the other.
  void checkKey(const std::string& name, const Column& column) {
    const bool numeric = isNumeric(column.type());
    const auto known = keyIsNumeric_.find(name);
    if ((known != keyIsNumeric_.end() && known->second == numeric) || isAllNull(column)) {
      return;
    }
    if (!keyIsNumeric_.emplace(name, numeric).second) {
      fail(ErrorKind::InvalidInput,
           "Rows cannot be ordered by [{}], which holds numbers in some segments and text in others",
           excerpt(name));
    }
  }

  /// An expression of columns that a segment lacks gives nulls of any type.
  static bool isAllNull(const Column& column) {
    const auto values = column.readAll();
    return std::ranges::all_of(sequence(values.valueCount()), [&](auto at) { return values.isNullAt(at); });
  }

  std::vector<std::string> names_;
  std::map<std::string, bool> keyIsNumeric_;
  std::map<std::string, std::optional<ValueType>> types_;
};

class SortOperator final : public BlockingOperator {
 public:
  SortOperator(const Sort& step, OperatorPtr input, const QueryState& state)
      : BlockingOperator(std::move(input), state.context, "Sorting"),
        step_(step),
        state_(state),
        runs_(step.keys, state.spill, state.context) {}

 private:
  /// How many rows may gather before those that cannot make the limit are thrown out.
  static constexpr std::size_t kPruneRows = 256 * kKiB;
  static constexpr std::size_t kSortedRowsPerTable = 8 * std::size_t{kBlockRows};

  void consume(Rows rows) override {
    if (isSplit(step_)) {
      mergesServers_ = rows.table.find(kOriginColumn) != nullptr;
      if (!mergesServers_) {
        rows.table.set(kOriginColumn,
                       constantColumn(std::int64_t{rows.origin}, ValueType::Long, rows.table.rows));
      }
    }
    schema_.add(rows.table, step_.keys);
    hold(std::move(rows.table));
    const bool full = state_.spill.isTooMuch(heldBytes_);
    if (!full && (!step_.limit || heldRows_ <= kPruneRows + (2 * rowsAfterPruning_))) {
      return;
    }
    sortHeld();
    const bool spills = state_.spill.isTooMuch(2 * heldBytes_ / heldRows_ * order_.size());
    heldBytes_ = heldRows_ = 0;
    if (spills) {
      runs_.add(sorted_, order_);
      memory().resize(0);
    } else {
      hold(sorted_.take(order_));
    }
    rowsAfterPruning_ = heldRows_;
    sorted_ = {};
    order_ = {};
  }

  void hold(Table table) {
    heldRows_ += table.rows;
    heldBytes_ += bytesToSort(table);
    memory().resize(heldBytes_);
    held_.push_back(std::move(table));
  }

  void sortHeld() {
    const auto& context = state_.context;
    // A row that misses the limit within its own table misses it overall.
    parallelFor(context.executor, held_.size() > 1 ? held_.size() : 0, [&](std::size_t at, std::size_t) {
      if (step_.limit && *step_.limit < held_[at].rows / 4) {
        held_[at] = held_[at].take(sortedRows(held_[at], step_, context));
      }
    });
    sorted_ = concatenate(std::exchange(held_, {}));
    order_ = sortedRows(sorted_, step_, context);
  }

  std::optional<std::vector<Table>> produce() override {
    if (!held_.empty()) {
      sortHeld();
      if (!runs_.empty()) {
        runs_.add(std::exchange(sorted_, {}), std::exchange(order_, {}));
        memory().resize(0);
      }
    }
    if (given_ < order_.size()) {
      const auto rows =
          std::span(order_).subspan(given_, std::min(kSortedRowsPerTable, order_.size() - given_));
      given_ += rows.size();
      return {{forOutput(sorted_).take(rows)}};
    }
    const bool limitReached = step_.limit && !step_.limitsEachBucket && rowsOfBucket_ >= *step_.limit;
    const auto merged = limitReached ? std::nullopt : runs_.next();
    if (!merged) {
      return std::nullopt;
    }
    return {{forOutput(schema_.conform(step_.limit ? merged->take(rowsWithinLimit(*merged)) : *merged))}};
  }

  [[nodiscard]] Table forOutput(Table table) const {
    if (mergesServers_) {
      std::erase_if(table.columns, [](const NamedColumn& column) { return column.name == kOriginColumn; });
    }
    return table;
  }

  Buffer<std::uint32_t> rowsWithinLimit(const Table& merged) {
    const auto column = step_.limitsEachBucket ? merged.find(step_.keys[0].column) : nullptr;
    const auto buckets = column ? column->readAll().longs : Buffer<std::int64_t>();
    Buffer<std::uint32_t> kept;
    for (std::uint32_t row = 0; row < merged.rows; ++row) {
      if (!buckets.empty() && std::exchange(bucket_, buckets[row]) != buckets[row]) {
        rowsOfBucket_ = 0;
      }
      if (rowsOfBucket_++ < step_.limit) {
        kept.push_back(row);
      }
    }
    return kept;
  }

  const Sort& step_;
  const QueryState& state_;
  CommonSchema schema_;
  bool mergesServers_ = false;

  std::vector<Table> held_;
  std::size_t heldRows_ = 0;
  std::size_t heldBytes_ = 0;
  std::size_t rowsAfterPruning_ = 0;

  Table sorted_;
  Buffer<std::uint32_t> order_;
  std::size_t given_ = 0;

  SortedRuns runs_;
  std::int64_t bucket_ = 0;
  std::uint64_t rowsOfBucket_ = 0;
};

}  // namespace

OperatorPtr makeOperator(const Sort& step, OperatorPtr input, QueryState& state) {
  return std::make_unique<SortOperator>(step, std::move(input), state);
}

}  // namespace henge
