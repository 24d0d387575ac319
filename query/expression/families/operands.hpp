// What operators and mathematical functions share: which type two operands are brought to.
#pragma once

#include "query/expression/coercion.hpp"
#include "query/expression/number_wise.hpp"
#include "query/expression/registry.hpp"

namespace henge::expression {

inline std::vector<NodePtr> castAllTo(std::vector<NodePtr> nodes, ValueType type) {
  for (auto& node : nodes) {
    node = castTo(std::move(node), type);
  }
  return nodes;
}

/// STRING or LONG if both are, and else DOUBLE: text beside a number is read as one.
inline ValueType operandTypeOf(const std::vector<NodePtr>& operands) {
  const auto& left = operands[operands[0]->isUntyped() ? 1 : 0];
  const auto& right = operands[operands[1]->isUntyped() ? 0 : 1];
  if (left->isUntyped()) {
    return ValueType::Long;
  }
  return left->type() == right->type() && !isArray(left->type()) ? left->type() : ValueType::Double;
}

inline void checkElementType(const Call& call, ValueType type) {
  if (type > ValueType::String) {
    call.reject(fmt::format("an array's element cannot be of type {}", typeName(type)));
  }
}

/// Longs wrap around, as in Java.
inline std::int64_t wrappingNegate(std::int64_t number) {
  return static_cast<std::int64_t>(-static_cast<std::uint64_t>(number));
}

/// Fails rows whose divisor is 0.
void divideLongs(Vector& values, const Vector& divisors, Frame& frame);

}  // namespace henge::expression
