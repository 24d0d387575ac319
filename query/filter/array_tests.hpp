// What the conditions mean for an array, which unlike a multi-value row is one value.
#pragma once

#include <functional>

#include "query/filter/predicate.hpp"

namespace henge {

/// Null where the answer is unknown.
using ArrayTest = std::function<std::optional<bool>(const std::vector<Value>& elements)>;

/// Takes what makePredicate does. Throws InvalidInput for a test that is only for text.
ArrayTest makeArrayTest(std::string_view name, const std::vector<Value>& arguments);

/// The test `array_within` for scalars, each of which counts as an array of one.
std::unique_ptr<const Predicate> makeScalarAsArray(const std::vector<Value>& arguments);

}  // namespace henge
