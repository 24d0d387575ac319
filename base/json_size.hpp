// Tells how large a JSON text's tree would be, before it is built.
#pragma once

#include <string_view>

namespace henge {

/// How many values the object or list that `text` starts with holds, at any depth. An empty object or list
/// counts as holding one. Zero for any other text. Does not check the syntax.
std::size_t countJsonValues(std::string_view text);

}  // namespace henge
