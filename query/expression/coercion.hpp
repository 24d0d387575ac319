// Druid's rules for turning a value of one type into another inside an expression.
#pragma once

#include "query/expression/node.hpp"

namespace henge::expression {

/// As convert, but the texts "true" and "false" are the numbers 1 and 0.
Value coerce(const Value& value, ValueType type);

/// As Java writes it: null is "null", and an array is "[a, b]".
std::string describe(const Value& value, ValueType type);

/// The type that holds the values of all; LONG if none has a type.
ValueType commonTypeOf(const std::vector<NodePtr>& nodes);

/// Druid's `cast`, of a node with one value a row. A scalar becomes an array of one, and the reverse; a
/// longer array becomes null. Throws InvalidInput for aggregators' states.
NodePtr castTo(NodePtr node, ValueType type);

/// The same for any node, but an array becomes multi-value text, and a multi-value row one array.
NodePtr castRowsTo(NodePtr node, ValueType type);

/// A long that is positive for true, null for null, and else false.
NodePtr truthOf(NodePtr node);

}  // namespace henge::expression
