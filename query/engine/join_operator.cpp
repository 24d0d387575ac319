#include "query/engine/fan_out.hpp"
#include "query/engine/join_side.hpp"
#include "query/engine/operators.hpp"
#include "query/expression/batch.hpp"
#include "query/order/concatenate.hpp"

namespace henge {
namespace {

/// The column's first row, which has one value, in constant time.
ColumnPtr repeatFirstRow(const Column& column, std::size_t rows) {
  const expression::Batch first{column.take(std::array<std::uint32_t, 1>{}), column.dictionary()};
  return constantColumn(first.valueAt(0), first.values.type, rows);
}

class JoinOperator final : public Operator {
 public:
  JoinOperator(const HashJoin& step, OperatorPtr left, OperatorPtr right, const WorkContext& context)
      : step_(step),
        left_(std::move(left)),
        rightInput_(std::move(right)),
        context_(context),
        memory_(context.memory, "The right side of a join") {}

  Pulled next() override {
    if (!right_ && !readRight()) {
      return Starved{};
    }
    while (left_ || !fanOut_.done()) {
      context_.throwIfStopped();
      if (!fanOut_.done()) {
        if (auto table = nextPairs(); table.rows > 0) {
          return Rows{std::move(table), origin_};
        }
        continue;
      }
      auto pulled = left_->next();
      if (std::holds_alternative<Finished>(pulled)) {
        left_.reset();
        pairUnmatched();
      } else if (auto* rows = std::get_if<Rows>(&pulled); rows == nullptr || joinInPlace(rows->table)) {
        return pulled;
      } else {
        beginPairs(std::move(*rows));
      }
    }
    return Finished{};
  }

 private:
  [[nodiscard]] bool matchesAllPairs() const {
    return step_.keys.empty() && !step_.condition && !step_.keepsRight;
  }

  /// False if starved.
  bool readRight() {
    // Where all pairs match, two rows settle a mark, or that there are too many.
    const auto rowsNeeded = matchesAllPairs() && (step_.mark || step_.matchesOnce) ? 2 : SIZE_MAX;
    while (rightRows_ < rowsNeeded) {
      context_.throwIfStopped();
      auto pulled = rightInput_->next();
      if (std::holds_alternative<Starved>(pulled)) {
        return false;
      }
      if (std::holds_alternative<Finished>(pulled)) {
        break;
      }
      const auto& table = rightTables_.emplace_back(std::move(std::get<Rows>(pulled).table));
      memory_.grow(JoinSide::bytesFor(table, step_.keys.size()));
      rightRows_ += table.rows;
    }
    rightInput_.reset();
    const auto right = concatenate(std::exchange(rightTables_, {}));
    right_.emplace(step_, step_.keys, right, context_);
    if (step_.mark && step_.marksUnknown) {
      unknown_.emplace(step_, right, context_);
    }
    rightMatched_.resize(right.rows);
    return true;
  }

  /// Adds the join's columns, if each row comes out exactly once. False if that takes pairing.
  bool joinInPlace(Table& left) {
    if (step_.mark) {
      Vector marks{.longs = right_->marks(left)};
      if (unknown_) {
        unknown_->markIn(left, marks);
      }
      left.set(*step_.mark, makeColumn(std::move(marks)));
      return true;
    }
    const auto& columns = right_->rows().columns;
    if (!matchesAllPairs() || rightRows_ > 1 || (rightRows_ == 0 && !step_.keepsLeft) ||
        std::ranges::any_of(columns, [](const auto& each) { return each.column->shape().multiValue; })) {
      return false;
    }
    hideRightNames(left);
    for (const auto& [name, column] : columns) {
      left.columns.push_back({name, repeatFirstRow(*column, left.rows)});
    }
    return true;
  }

  void hideRightNames(Table& left) const {
    std::erase_if(left.columns, [&](const auto& each) { return each.name.starts_with(step_.rightPrefix); });
  }

  void beginPairs(Rows left) {
    auto candidates = right_->candidates(left.table);
    hideRightNames(left.table);
    fanOut_ = {std::move(left.table), std::move(candidates)};
    origin_ = left.origin;
    unmatchedFrom_ = 0;
  }

  void pairUnmatched() {
    std::vector<Range> unmatched;
    for (std::uint32_t row = 0; step_.keepsRight && row < rightMatched_.size(); ++row) {
      if (!rightMatched_[row]) {
        unmatched.push_back({row, row + 1});
      }
    }
    const Table nulls{unmatched.size()};
    fanOut_ = {nulls, std::move(unmatched)};
  }

  Table nextPairs() {
    auto pairs = fanOut_.nextPairs();
    if (left_) {
      pairs = withUnmatchedLeft(right_->passing(fanOut_.table(), std::move(pairs)));
    }
    auto table = fanOut_.take(pairs.rows);
    std::ranges::move(right_->rows().take(pairs.partners).columns, std::back_inserter(table.columns));
    return table;
  }

  /// Notes the matches, and keeps in their places the left rows that have had all their candidates in vain.
  RowPairs withUnmatchedLeft(RowPairs matches) {
    if (!step_.keepsLeft && !step_.keepsRight && !step_.matchesOnce) {
      return matches;
    }
    RowPairs pairs;
    const auto keepUnmatchedBefore = [&](std::uint32_t row) {
      for (; step_.keepsLeft && unmatchedFrom_ < row; ++unmatchedFrom_) {
        pairs.add(unmatchedFrom_, right_->rowOfNulls());
      }
    };
    for (std::size_t at = 0; at < matches.rows.size(); ++at) {
      const auto row = matches.rows[at];
      if (step_.matchesOnce && row < unmatchedFrom_) {
        fail(ErrorKind::InvalidInput, "A subquery that is used as a value gave more than one row");
      }
      keepUnmatchedBefore(row);
      unmatchedFrom_ = row + 1;
      pairs.add(row, matches.partners[at]);
      rightMatched_[matches.partners[at]] = true;
    }
    keepUnmatchedBefore(fanOut_.rowsDone());
    return pairs;
  }

  const HashJoin& step_;
  OperatorPtr left_;
  OperatorPtr rightInput_;
  const WorkContext& context_;
  Reservation memory_;

  std::vector<Table> rightTables_;
  std::size_t rightRows_ = 0;
  std::optional<JoinSide> right_;
  std::optional<UnknownMatches> unknown_;
  std::vector<bool> rightMatched_;

  FanOut fanOut_;
  std::uint32_t origin_ = 0;
  /// No row of the left table from this one on has been given yet.
  std::uint32_t unmatchedFrom_ = 0;
};

}  // namespace

OperatorPtr makeOperator(const HashJoin& step, OperatorPtr left, OperatorPtr right, QueryState& state) {
  return std::make_unique<JoinOperator>(step, std::move(left), std::move(right), state.context);
}

}  // namespace henge
