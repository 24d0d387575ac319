#include "query/expression/computed_column.hpp"

#include "query/expression/batch_charge.hpp"
#include "query/expression/precompute.hpp"

namespace henge::expression {
namespace {

class ComputedColumn final : public Column {
 public:
  ComputedColumn(NodePtr node, std::size_t rows, Evaluated stored)
      : Column(stored.values ? stored.values->shape() : node->shape(), rows),
        node_(std::move(node)),
        stored_(std::move(stored)) {}

  [[nodiscard]] const NodePtr& node() const { return node_; }

  [[nodiscard]] Vector read(const Selection& selection) const override {
    if (!stored_.values) {
      Frame frame(selection);
      return node_->evaluate(frame).values;
    }
    auto failed = selection;
    failed.keep(stored_.failed[selection.block()]);
    if (!failed.empty()) {
      Frame frame(failed);
      std::ignore = node_->evaluate(frame);  // throws what it did the first time
    }
    return stored_.values->read(selection);
  }

  [[nodiscard]] DictionaryPtr dictionary() const override {
    return stored_.values ? stored_.values->dictionary() : node_->dictionary();
  }

 private:
  NodePtr node_;
  /// Only if some row failed.
  Evaluated stored_;
};

}  // namespace

ColumnPtr computeColumn(NodePtr node, std::size_t rows) {
  if (const auto* value = node->constant()) {
    const auto* text = std::get_if<std::string>(value);
    return charged(constantColumn(*value, node->type(), rows), text != nullptr ? text->size() : 0);
  }
  if (const auto* variable = dynamic_cast<const Variable*>(node.get())) {
    return variable->column();
  }
  Evaluated stored;
  if (!isNumeric(node->type()) && !node->dictionary()) {
    stored = evaluateAll(*node, rows);
    if (stored.failed.empty()) {
      return keepingCharged(std::move(stored.values), std::move(stored.memory));
    }
  }
  return std::make_shared<const ComputedColumn>(std::move(node), rows, std::move(stored));
}

NodePtr nodeBehind(const Column& column) {
  const auto* computed = dynamic_cast<const ComputedColumn*>(&column);
  return computed != nullptr ? computed->node() : nullptr;
}

ColumnPtr chargedColumn(ColumnPtr column) {
  const auto bytesPerValue = isNumeric(column->type()) ? sizeof(double) : sizeof(std::uint32_t);
  const auto bytes = (column->valueCount() * bytesPerValue) + column->dictionarySize().heapBytes;
  return charged(std::move(column), bytes);
}

}  // namespace henge::expression
