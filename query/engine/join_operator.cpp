#include "query/engine/fan_out.hpp"
#include "query/engine/join_index.hpp"
#include "query/engine/operators.hpp"
#include "query/order/concatenate.hpp"

namespace henge {
namespace {

class JoinOperator final : public Operator {
 public:
  JoinOperator(const HashJoin& step, OperatorPtr left, OperatorPtr right, const WorkContext& context)
      : step_(step),
        left_(std::move(left)),
        rightInput_(std::move(right)),
        context_(context),
        memory_(context.memory, "The right side of a join") {}

  Pulled next() override {
    if (!index_ && !readRight()) {
      return Starved{};
    }
    while (left_ || !fanOut_.done()) {
      context_.throwIfStopped();
      if (fanOut_.done() && !readLeft()) {
        return Starved{};
      }
      if (auto pairs = fanOut_.done() ? FanOut::Pairs() : fanOut_.next(); pairs.table.rows > 0) {
        return Rows{withRight(std::move(pairs)), origin_};
      }
    }
    return Finished{};
  }

 private:
  /// False if starved.
  bool readRight() {
    auto pulled = rightInput_->next();
    for (; std::holds_alternative<Rows>(pulled); pulled = rightInput_->next()) {
      const auto& table = rightTables_.emplace_back(std::move(std::get<Rows>(pulled).table));
      memory_.grow((2 * table.decodedBytes()) +
                   (table.rows * (step_.keys.size() + 1) * JoinIndex::kBytesPerKey));
    }
    if (std::holds_alternative<Starved>(pulled)) {
      return false;
    }
    rightInput_.reset();
    const auto right = concatenate(std::exchange(rightTables_, {}));
    index_.emplace(step_.keys, right);
    right_ = concatenate(std::array{right.take(index_->rows()), Table{1}});
    matched_.resize(right.rows);
    return true;
  }

  /// False if starved.
  bool readLeft() {
    auto pulled = left_->next();
    if (auto* rows = std::get_if<Rows>(&pulled)) {
      auto matches = index_->matches(rows->table);
      if (step_.keepsLeft) {
        const auto nulls = static_cast<std::uint32_t>(matched_.size());
        std::ranges::replace_if(
            matches, [](Range range) { return range.size() == 0; }, Range{nulls, nulls + 1});
      }
      std::erase_if(rows->table.columns,
                    [&](const auto& column) { return column.name.starts_with(step_.rightPrefix); });
      fanOut_ = {std::move(rows->table), std::move(matches)};
      origin_ = rows->origin;
    } else if (std::holds_alternative<Finished>(pulled)) {
      left_.reset();
      pairUnmatched();
    }
    return !std::holds_alternative<Starved>(pulled);
  }

  void pairUnmatched() {
    std::vector<Range> unmatched;
    for (std::uint32_t row = 0; step_.keepsRight && row < matched_.size(); ++row) {
      if (!matched_[row]) {
        unmatched.push_back({row, row + 1});
      }
    }
    Table nulls{unmatched.size()};
    nulls.set(kTimeColumn, constantColumn(std::int64_t{0}, ValueType::Long, nulls.rows));
    fanOut_ = {std::move(nulls), std::move(unmatched)};
  }

  Table withRight(FanOut::Pairs pairs) {
    for (const auto partner : pairs.partners) {
      if (step_.keepsRight && partner < matched_.size()) {
        matched_[partner] = true;
      }
    }
    for (auto& [name, column] : right_.take(pairs.partners).columns) {
      pairs.table.columns.push_back({step_.rightPrefix + name, std::move(column)});
    }
    return std::move(pairs.table);
  }

  const HashJoin& step_;
  OperatorPtr left_;
  OperatorPtr rightInput_;
  const WorkContext& context_;
  Reservation memory_;
  std::vector<Table> rightTables_;
  std::optional<JoinIndex> index_;
  /// In the index's order, and then a row of nulls.
  Table right_;
  std::vector<bool> matched_;
  FanOut fanOut_;
  std::uint32_t origin_ = 0;
};

}  // namespace

OperatorPtr makeOperator(const HashJoin& step, OperatorPtr left, OperatorPtr right, QueryState& state) {
  return std::make_unique<JoinOperator>(step, std::move(left), std::move(right), state.context);
}

}  // namespace henge
