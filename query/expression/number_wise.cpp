#include "query/expression/number_wise.hpp"

namespace henge::expression {
namespace {

ColumnShape withNullsOf(ColumnShape shape, const std::vector<NodePtr>& arguments) {
  for (const auto& argument : arguments) {
    shape.nullable = shape.nullable || argument->shape().nullable;
  }
  return shape;
}

class UnaryCall final : public Node {
 public:
  UnaryCall(ColumnShape result, NodePtr argument, UnaryKernel kernel, Kernel kind)
      : Node(withNullsOf(result, {argument}), {argument}),
        argument_(std::move(argument)),
        kernel_(std::move(kernel)),
        isTotal_(kind == Kernel::Total && argument_->isTotal()) {}

  [[nodiscard]] bool isTotal() const override { return isTotal_; }

  [[nodiscard]] Batch evaluate(Frame& frame) const override {
    auto values = argument_->evaluate(frame).values;
    kernel_(values);
    values.type = type();
    return {std::move(values)};
  }

 private:
  NodePtr argument_;
  UnaryKernel kernel_;
  bool isTotal_;
};

class BinaryCall final : public Node {
 public:
  BinaryCall(ColumnShape result, std::vector<NodePtr> arguments, BinaryKernel kernel, Kernel kind)
      : Node(withNullsOf(result, arguments), arguments),
        arguments_(std::move(arguments)),
        kernel_(kernel),
        isTotal_(kind == Kernel::Total && std::ranges::all_of(arguments_, &Node::isTotal)) {}

  [[nodiscard]] bool isTotal() const override { return isTotal_; }

  [[nodiscard]] Batch evaluate(Frame& frame) const override {
    auto values = arguments_[0]->evaluate(frame).values;
    for (const auto& argument : std::span(arguments_).subspan(1)) {
      const auto next = argument->evaluate(frame).values;
      if (!next.nulls.empty()) {
        values.nulls.resize(next.nulls.size(), 0);
        std::ranges::transform(values.nulls, next.nulls, values.nulls.begin(), std::bit_or<std::uint8_t>());
      }
      kernel_(values, next, frame);
    }
    values.type = type();
    return {std::move(values)};
  }

 private:
  std::vector<NodePtr> arguments_;
  BinaryKernel kernel_;
  bool isTotal_;
};

}  // namespace

NodePtr numberWise(ColumnShape result, NodePtr argument, UnaryKernel kernel, Kernel kind) {
  return std::make_shared<const UnaryCall>(result, std::move(argument), std::move(kernel), kind);
}

NodePtr numberWise(ColumnShape result, std::vector<NodePtr> arguments, BinaryKernel kernel, Kernel kind) {
  return std::make_shared<const BinaryCall>(result, std::move(arguments), kernel, kind);
}

}  // namespace henge::expression
