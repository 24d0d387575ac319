#include "query/aggregate/aggregator.hpp"
#include "query/engine/operators.hpp"

namespace henge {
namespace {

class GrandTotalOperator final : public Operator {
 public:
  GrandTotalOperator(const GrandTotal& step, OperatorPtr input, MemoryBudget& memory)
      : step_(step), input_(std::move(input)), memory_(memory, "The grand total") {
    for (const auto& spec : step.aggregators) {
      aggregators_.push_back(makeAggregator(spec));
      totals_.emplace_back(aggregators_.back()->makeAccumulator(true))->resize(1);
    }
  }

  Pulled next() override {
    auto pulled = input_->next();
    if (const auto* rows = std::get_if<Rows>(&pulled)) {
      std::size_t bytes = 0;
      for (std::size_t at = 0; at < totals_.size(); ++at) {
        const auto states = rows->table.find(stateColumnOf(step_.aggregators[at].name));
        totals_[at]->merge(states->readAll(), states->dictionary(), Buffer<std::uint32_t>(states->rows(), 0));
        bytes += totals_[at]->heapBytes();
      }
      memory_.resize(bytes);
    } else if (std::holds_alternative<Finished>(pulled) && !std::exchange(given_, true)) {
      return Rows{total()};
    }
    return pulled;
  }

 private:
  [[nodiscard]] Table total() const {
    Table table{1};
    table.set(kTotalColumn, constantColumn(std::int64_t{1}, ValueType::Long, 1));
    const std::array<std::uint32_t, 1> group{};
    for (std::size_t at = 0; at < totals_.size(); ++at) {
      table.set(step_.aggregators[at].name, totals_[at]->results(group));
      table.set(stateColumnOf(step_.aggregators[at].name), totals_[at]->states(group));
    }
    return table;
  }

  const GrandTotal& step_;
  OperatorPtr input_;
  Reservation memory_;
  std::vector<AggregatorPtr> aggregators_;
  std::vector<std::unique_ptr<Accumulator>> totals_;
  bool given_ = false;
};

}  // namespace

OperatorPtr makeOperator(const GrandTotal& step, OperatorPtr input, QueryState& state) {
  return std::make_unique<GrandTotalOperator>(step, std::move(input), state.context.memory);
}

}  // namespace henge
