// Reads a small file that a person wrote: a statement, a query, a script or a config.
#pragma once

#include <string>

namespace henge::client {

/// "-" is standard input. Gives UTF-8 with line feeds, also where a byte order mark says UTF-16 or UTF-32.
/// Throws InvalidInput, naming the file.
std::string readUserText(const std::string& path);

/// What a message calls it: "[PATH]", or "standard input".
std::string shownPath(const std::string& path);

}  // namespace henge::client
