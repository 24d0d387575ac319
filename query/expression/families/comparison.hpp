// Comparing as the operators do, for functions that are defined by them.
#pragma once

#include <bit>
#include <cmath>

#include "query/expression/node.hpp"

namespace henge::expression {

/// What == gives.
NodePtr areEqual(NodePtr left, NodePtr right);
NodePtr isNotNull(NodePtr subject);

/// Ranks doubles as Java's Double.compare does: -0.0 below 0.0, and NaN above all.
inline std::int64_t rankOfDouble(double number) {
  const auto bits = std::bit_cast<std::int64_t>(number);
  if (std::isnan(number)) {
    return INT64_MAX;
  }
  return bits < 0 ? bits ^ INT64_MAX : bits;
}

/// A total order, with null first. Values of different types are never equal.
bool precedes(const Value& left, const Value& right);
std::vector<Value> sortedDistinct(std::vector<Value> values);

}  // namespace henge::expression
