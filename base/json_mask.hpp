// Copies a JSON document with some of its values replaced. Errors are as in json_reader.hpp.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace henge {

/// Takes the keys that lead to a text or number, outermost first, and gives the text to put in its place.
using JsonMask =
    std::function<std::optional<std::string>(std::span<const std::string_view> keys, std::string_view value)>;

std::string maskJson(std::string_view text, const JsonMask& mask);

}  // namespace henge
