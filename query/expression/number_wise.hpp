// For functions on numbers, which run as one typed loop over a batch. A null argument makes the result null.
// The loop runs over nulls too, so an operation must be defined for any number.
#pragma once

#include <functional>

#include "query/expression/node.hpp"
#include "segment/vector_loop.hpp"

namespace henge::expression {

template <class Number>
inline constexpr ValueType kTypeOf = std::is_integral_v<Number> ? ValueType::Long : ValueType::Double;

/// Replaces the values of its first argument with the results, whose type it may change.
using UnaryKernel = std::function<void(Vector&)>;
/// The same. The first argument already has the nulls of both.
using BinaryKernel = void (*)(Vector&, const Vector&, Frame&);

/// As Node::isTotal means it.
enum class Kernel : std::uint8_t { Partial, Total };

NodePtr numberWise(ColumnShape result, NodePtr argument, UnaryKernel kernel, Kernel kind = Kernel::Partial);
/// Folds from the left, in a loop: a chain of pairs would overflow the stack.
NodePtr numberWise(ColumnShape result, std::vector<NodePtr> arguments, BinaryKernel kernel,
                   Kernel kind = Kernel::Partial);

/// Stores compute(index) for each value of type `In`.
template <class In, class Compute>
void replaceNumbers(Vector& values, Compute compute) {
  using Out = std::conditional_t<std::is_integral_v<decltype(compute(0))>, std::int64_t, double>;
  const auto count = valuesOf<In>(values).size();
  valuesOf<Out>(values).resize(count);
  kernels::vectorLoop(count, [compute, results = valuesOf<Out>(values).data()](std::size_t at) {
    results[at] = compute(at);
  });
  if constexpr (!std::is_same_v<In, Out>) {
    valuesOf<In>(values).clear();
  }
}

/// `argument` has type `In`, and the operation has no state.
template <class In, class Operation>
NodePtr mapNumbers(NodePtr argument, Operation /*operation*/) {
  return numberWise(
      {kTypeOf<std::invoke_result_t<Operation, In>>}, std::move(argument),
      +[](Vector& values) {
        replaceNumbers<In>(
            values, [in = valuesOf<In>(values).data()](std::size_t at) { return Operation()(in[at]); });
      },
      Kernel::Total);
}

template <class In, class Operation>
NodePtr zipNumbers(std::vector<NodePtr> arguments, Operation /*operation*/) {
  return numberWise(
      {kTypeOf<std::invoke_result_t<Operation, In, In>>}, std::move(arguments),
      [](Vector& values, const Vector& others, Frame&) {
        const auto* left = valuesOf<In>(values).data();
        const auto* right = valuesOf<In>(others).data();
        replaceNumbers<In>(values, [=](std::size_t at) { return Operation()(left[at], right[at]); });
      },
      Kernel::Total);
}

}  // namespace henge::expression
