// Shows values to a person. Nothing that these give can act on a terminal.
#pragma once

#include "apps/repl/value.hpp"

namespace henge::repl {

/// `columns` is zero for no limit. The text ends with a line feed, unless it is empty.
using Drawing = std::string (*)(const Json& value, std::size_t columns);

/// A table for a list of flat objects, a text as it is, and else JSON.
std::string drawValue(const Json& value, std::size_t columns);

/// A table for a list of objects, whatever they hold.
std::string drawRows(const Json& rows, std::size_t columns);

/// A table of only these keys, with a list as its items and null as nothing.
std::string drawSummary(const Json& rows, const std::vector<std::string>& keys, std::size_t columns);

/// For a text that is laid out already.
std::string drawLines(const Json& text, std::size_t columns);

}  // namespace henge::repl
