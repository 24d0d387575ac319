// Whole JSON documents, from text to text. Errors are as in json_reader.hpp.
#pragma once

#include <string>
#include <string_view>

namespace henge {

/// The text must hold an object. Its other members stay as they are, in their order.
std::string withJsonFlag(std::string_view text, std::string_view key, bool value);

/// Whatever their layout, and the order of their keys.
bool areSameJson(std::string_view one, std::string_view other);

}  // namespace henge
