#include "query/expression/node.hpp"

#include <algorithm>

#include "query/expression/computed_column.hpp"
#include "query/expression/limits.hpp"
#include "segment/vector_loop.hpp"

namespace henge::expression {
namespace {

class Constant final : public Node {
 public:
  Constant(Value value, const Column& oneRow, bool untyped)
      : Node(oneRow.shape(), {}, oneRow.dictionary()),
        value_(std::move(value)),
        one_(oneRow.readAll()),
        untyped_(untyped) {}

  [[nodiscard]] Batch evaluate(Frame& frame) const override {
    Vector values{.type = type()};
    values.withValues([&](auto array) {
      (values.*array).resize(frame.rows());
      kernels::vectorLoop(frame.rows(), [all = (values.*array).data(),
                                         one = (one_.*array)[0]](std::size_t row) { all[row] = one; });
    });
    values.nulls.assign(one_.nulls.empty() ? 0 : frame.rows(), 1);
    return {std::move(values), dictionary()};
  }

  [[nodiscard]] const Value* constant() const override { return &value_; }
  [[nodiscard]] bool isUntyped() const override { return untyped_; }
  [[nodiscard]] bool isLeaf() const override { return true; }
  [[nodiscard]] bool isTotal() const override { return true; }

 private:
  Value value_;
  Vector one_;
  bool untyped_;
};

}  // namespace

Node::Node(ColumnShape shape, const std::vector<NodePtr>& parts, DictionaryPtr dictionary,
           std::span<const VariablePtr> bound)
    : shape_(shape), dictionary_(std::move(dictionary)) {
  for (const auto& part : parts) {
    sources_.insert(sources_.end(), part->sources_.begin(), part->sources_.end());
  }
  std::sort(sources_.begin(), sources_.end(), std::less());
  sources_.erase(std::unique(sources_.begin(), sources_.end()), sources_.end());
  for (const auto& variable : bound) {
    std::erase(sources_, variable.get());
  }
}

Variable::Variable(ColumnShape shape, DictionaryPtr dictionary, ColumnPtr column)
    : Node(shape, {}, std::move(dictionary)), column_(std::move(column)) {
  addSource(this);
}

VariablePtr Variable::of(const ColumnPtr& column) {
  return std::make_shared<const Variable>(column->shape(), column->dictionary(), column);
}

VariablePtr Variable::over(const Node& values) {
  // Without a constant's dictionary, whatever is computed ahead from literals is a constant, and is limited.
  return std::make_shared<const Variable>(ColumnShape{values.type(), values.shape().nullable},
                                          values.constant() != nullptr ? nullptr : values.dictionary());
}

bool Variable::isTotal() const {
  const auto computed = column_ ? nodeBehind(*column_) : nullptr;
  return !computed || computed->isTotal();
}

Batch Variable::evaluate(Frame& frame) const {
  const auto& [values, dictionary] = frame.read(*this);
  return {values.slice(0, values.rows()), dictionary};
}

const Batch& Frame::read(const Variable& variable) {
  for (const auto& [known, values] : known_) {
    if (known == &variable) {
      return values;
    }
  }
  give(variable, outer_ != nullptr ? outer_->read(variable).take(outerRows_)
                                   : Batch{variable.column()->read(*selection_), variable.dictionary()});
  return known_.front().second;
}

Batch Frame::evaluate(const Node& node, std::span<const std::uint32_t> rows) {
  if (rows.size() == rows_) {
    return node.evaluate(*this);
  }
  Frame inner(*this, rows);
  return node.evaluate(inner);
}

void Frame::reject(std::size_t row, const Error& error) {
  if (outer_ != nullptr) {
    outer_->reject(outerRows_[row], error);
  } else if (failed_ != nullptr) {
    failed_->set(static_cast<std::uint32_t>(row));
  } else {
    throw Error(error);
  }
}

void Frame::countBytes(std::size_t bytes) {
  root_->bytes_ += bytes;
  if (root_->bytes_ > kMaxBlockBytes) {
    fail(ErrorKind::ResourceLimit, "An expression computes more than {} MiB of text and arrays for {} rows",
         kMaxBlockBytes / kMiB, root_->rows_);
  }
}

void Frame::countElements(std::size_t elements) {
  root_->elements_ += elements;
  if (root_->elements_ > kMaxBlockElements) {
    fail(ErrorKind::ResourceLimit, "An expression goes through more than {} elements for {} rows",
         kMaxBlockElements, root_->rows_);
  }
}

NodePtr constantNode(Value value, ValueType type) {
  const auto oneRow = constantColumn(value, type, 1);
  return std::make_shared<const Constant>(std::move(value), *oneRow, false);
}

NodePtr untypedNull() {
  return std::make_shared<const Constant>(Value(), *constantColumn({}, ValueType::String, 1), true);
}

}  // namespace henge::expression
