// Shows text on a terminal without letting it act there.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace henge::client {

/// Spells out controls, marks that reorder text and bytes that are not UTF-8: \n, \x1b, \u202e, \xff.
std::string printable(std::string_view text);

/// The same, but keeps line feeds and tabs.
std::string printableLines(std::string_view text);

/// The same for JSON, whose meaning does not change.
std::string printableJson(std::string_view json);

bool isTerminal(int fd);

/// Zero if it is no terminal, or one that does not know its size.
std::size_t terminalColumns(int fd);

/// How many columns printable text takes.
std::size_t displayWidth(std::string_view text);

/// Cuts printable text into lines, after a space where it can. Gives at least one, and loses nothing.
std::vector<std::string_view> wrapped(std::string_view text, std::size_t columns);

}  // namespace henge::client
