#include "base/array.hpp"
#include "query/engine/fan_out.hpp"
#include "query/engine/operators.hpp"
#include "query/expression/batch_charge.hpp"
#include "query/expression/functions.hpp"
#include "segment/dictionary_order.hpp"

namespace henge {
namespace {

struct Elements {
  ColumnPtr values;
  /// For each row, where its own are.
  std::vector<Range> ofRow;
};

/// Each distinct array is decoded once. Null is an array of none.
Elements elementsOfArrays(const Column& column) {
  auto ids = column.readAll().ids;
  const auto arrays = trimDictionary(column.dictionary(), ids);
  const auto type = elementTypeOf(column.type());
  std::vector<Value> values;
  std::vector<std::uint32_t> ends{0, 0};
  expression::BatchCharge charge;
  for (std::uint32_t id = 1; id < arrays->size(); ++id) {
    auto array = decodeArray((*arrays)[id], type);
    charge.add(2 * ((array.size() * sizeof(Value)) + (*arrays)[id].size()));
    std::ranges::move(array, std::back_inserter(values));
    ends.push_back(static_cast<std::uint32_t>(values.size()));
  }
  Elements elements{columnOfValues(values, type), {}};
  for (const auto id : ids) {
    elements.ofRow.push_back({ends[id], ends[id + 1]});
  }
  return elements;
}

Elements elementsOfCells(const Column& column) {
  auto values = column.readAll();
  Elements elements;
  for (std::size_t row = 0; row < column.rows(); ++row) {
    elements.ofRow.push_back({values.rowStart(row), values.rowStart(row + 1)});
  }
  values.rowEnds = {};
  elements.values = makeColumn(std::move(values), column.dictionary());
  return elements;
}

class UnnestOperator final : public Operator {
 public:
  UnnestOperator(const Unnest& step, OperatorPtr input, const WorkContext& context)
      : step_(step), input_(std::move(input)), context_(context) {}

  Pulled next() override {
    while (true) {
      context_.throwIfStopped();
      if (fanOut_.done()) {
        auto pulled = input_->next();
        auto* rows = std::get_if<Rows>(&pulled);
        if (rows == nullptr) {
          return pulled;
        }
        begin(std::move(*rows));
      }
      if (const auto [rows, partners] = fanOut_.nextPairs(); !rows.empty()) {
        auto table = fanOut_.take(rows);
        table.set(step_.column.name, makeColumn(values_->take(partners), values_->dictionary()));
        return Rows{std::move(table), origin_};
      }
    }
  }

 private:
  void begin(Rows rows) {
    const auto column = bindExpr(step_.column.expr, rows.table);
    auto elements = isArray(column->type()) ? elementsOfArrays(*column) : elementsOfCells(*column);
    values_ = std::move(elements.values);
    fanOut_ = {std::move(rows.table), std::move(elements.ofRow)};
    origin_ = rows.origin;
  }

  const Unnest& step_;
  OperatorPtr input_;
  const WorkContext& context_;
  FanOut fanOut_;
  ColumnPtr values_;
  std::uint32_t origin_ = 0;
};

}  // namespace

OperatorPtr makeOperator(const Unnest& step, OperatorPtr input, QueryState& state) {
  return std::make_unique<UnnestOperator>(step, std::move(input), state.context);
}

}  // namespace henge
