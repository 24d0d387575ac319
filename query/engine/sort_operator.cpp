#include <map>

#include "base/text.hpp"
#include "query/engine/operators.hpp"
#include "query/order/concatenate.hpp"

namespace henge {
namespace {

class SortOperator final : public BlockingOperator {
 public:
  SortOperator(const Sort& step, OperatorPtr input, const WorkContext& context)
      : BlockingOperator(std::move(input), context, "Sorting"), step_(step), context_(context) {}

 private:
  /// How many rows may gather before those that cannot make the limit are thrown out.
  static constexpr std::size_t kPruneRows = 256 * kKiB;
  static constexpr std::size_t kSortedRowsPerTable = 8 * std::size_t{kBlockRows};

  void consume(Table table) override {
    checkKeyTypes(table);
    rows_ += table.rows;
    memory().grow(bytesToSort(table));
    tables_.push_back(std::move(table));
    if (step_.limit && rows_ > kPruneRows + (2 * rowsAfterPruning_)) {
      const auto all = joinCandidates();
      tables_ = {all.take(orderOf(all))};
      rows_ = rowsAfterPruning_ = tables_[0].rows;
      memory().resize(bytesToSort(tables_[0]));
    }
  }

  std::vector<Table> produce() override {
    const auto all = joinCandidates();
    const auto order = orderOf(all);
    std::vector<Table> sorted;
    for (std::size_t first = 0; first < order.size(); first += kSortedRowsPerTable) {
      sorted.push_back(
          all.take(std::span(order).subspan(first, std::min(kSortedRowsPerTable, order.size() - first))));
    }
    return sorted;
  }

  /// Numbers and text have no order in common, and pruning by one would lose rows that lead by the other.
  void checkKeyTypes(const Table& table) {
    for (const auto& key : step_.keys) {
      const auto column = table.find(key.column);
      if (!column || isOnlyNullText(*column)) {
        continue;
      }
      const bool numeric = isNumeric(column->type());
      if (holdsNumbers_.try_emplace(key.column, numeric).first->second != numeric) {
        fail(ErrorKind::InvalidInput,
             "Rows cannot be ordered by [{}], which holds numbers in some segments and text in others",
             excerpt(key.column));
      }
    }
  }

  static std::size_t bytesToSort(const Table& table) {
    return (2 * table.decodedBytes()) + (table.rows * RowSorter::kBytesPerRow);
  }

  /// A row that misses the limit within its own table misses it overall.
  Table joinCandidates() {
    parallelFor(context_.executor, tables_.size() > 1 ? tables_.size() : 0, [&](std::size_t at, std::size_t) {
      if (step_.limit && *step_.limit < tables_[at].rows / 4) {
        tables_[at] = tables_[at].take(orderOf(tables_[at]));
      }
    });
    return concatenate(std::exchange(tables_, {}));
  }

  [[nodiscard]] Buffer<std::uint32_t> orderOf(const Table& table) const {
    RowSorter sorter(table.rows);
    for (std::size_t at = 0; at <= step_.keys.size(); ++at) {
      context_.throwIfStopped();
      if (step_.limit && at == step_.limitPerKeys) {
        sorter.limitEachTie(*step_.limit);
      }
      // A column that the table lacks is null throughout, and decides nothing.
      if (const auto column = at < step_.keys.size() ? table.find(step_.keys[at].column) : nullptr) {
        sorter.sortBy(column, step_.keys[at].order);
      }
    }
    return sorter.takeOrder();
  }

  const Sort& step_;
  const WorkContext& context_;
  std::vector<Table> tables_;
  std::map<std::string_view, bool> holdsNumbers_;
  std::size_t rows_ = 0;
  std::size_t rowsAfterPruning_ = 0;
};

}  // namespace

OperatorPtr makeOperator(const Sort& step, OperatorPtr input, QueryState& state) {
  return std::make_unique<SortOperator>(step, std::move(input), state.context);
}

}  // namespace henge
