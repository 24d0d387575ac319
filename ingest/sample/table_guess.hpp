// Finds how delimited text is laid out: its delimiter, title, header and decimal mark.
#pragma once

#include "ingest/sample/format_guess.hpp"

namespace henge {

/// Later rows are not looked at.
inline constexpr std::size_t kGuessRows = 200;

/// `name` is for messages. Throws InvalidInput if the text is no table.
FormatGuess guessTable(std::string_view text, std::string_view name, const FormatHints& hints,
                       Ambiguities& ambiguities);

}  // namespace henge
