#include "query/engine/operators.hpp"
#include "query/engine/scan.hpp"

namespace henge {
namespace {

class NoOverflow final : public Overflow {
 public:
  [[nodiscard]] bool isTooMuch(std::size_t /*bytes*/) const override { return false; }
  void add(const Table& /*states*/) override {}
  [[nodiscard]] bool empty() const override { return true; }
};

class AggregateOperator final : public BlockingOperator {
 public:
  AggregateOperator(const Aggregate& step, OperatorPtr pulled, AggregateInput stored,
                    const WorkContext& context)
      : BlockingOperator(std::move(pulled), context, "Grouping"),
        step_(step),
        input_(std::move(stored)),
        context_(context) {}

 private:
  void consume(Table table) override {
    memory().grow(table.decodedBytes());
    const Range all{0, static_cast<std::uint32_t>(table.rows)};
    input_.tables.push_back({std::move(table), {all}});
  }

  std::vector<Table> produce() override {
    NoOverflow overflow;
    return aggregate(step_, std::exchange(input_, {}), context_, overflow, memory());
  }

  const Aggregate& step_;
  AggregateInput input_;
  const WorkContext& context_;
};

}  // namespace

OperatorPtr makeOperator(const Aggregate& step, OperatorPtr input, QueryState& state) {
  return std::make_unique<AggregateOperator>(step, std::move(input), AggregateInput(), state.context);
}

OperatorPtr makeAggregatingScan(const Aggregate& step, const Scan& scan, QueryState& state) {
  AggregateInput stored{.filter = scan.filter, .idCache = state.idCache, .datasource = scan.datasource};
  for (const auto& source : state.sources) {
    if (auto rows = rowsToScan(source, scan.intervals); !rows.ranges.empty()) {
      stored.tables.push_back(std::move(rows));
    }
  }
  return std::make_unique<AggregateOperator>(step, nullptr, std::move(stored), state.context);
}

}  // namespace henge
