// An array as one string of bytes, so that columns of arrays are dictionary-coded like text, and are grouped,
// sorted and sent by the same code. The bytes of two arrays of one type compare as their elements do.
#pragma once

#include <span>
#include <vector>

#include "base/value.hpp"

namespace henge {

/// Each element is null or of `elementType`.
std::string encodeArray(std::span<const Value> elements, ValueType elementType);

std::vector<Value> decodeArray(std::string_view bytes, ValueType elementType);

}  // namespace henge
