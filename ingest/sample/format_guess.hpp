// Finds an inputFormat from the start of the input.
#pragma once

#include <map>

#include "ingest/format/input_format.hpp"
#include "ingest/sample/ambiguity.hpp"

namespace henge {

struct FormatGuess {
  std::string type;
  // For delimited text.
  std::string delimiter{};
  std::int64_t linesToSkip = 0;
  /// Empty if nothing shows it.
  std::string decimalSeparator{};
  std::vector<std::string> nullTexts{};
  /// Empty if a header gives them.
  std::vector<std::string> columns{};
  /// Empty for UTF-8.
  std::string encoding{};
  // For JSON.
  std::string eventsAt{};
  bool isRelaxed = false;
  /// By name, the JSONPath of each nested value that becomes a field.
  std::map<std::string, std::string> paths{};

  [[nodiscard]] std::string json() const;
};

/// What is known, and so is not guessed. Any of it may be empty.
struct FormatHints {
  std::string type{};
  std::string encoding{};
  std::string delimiter{};
  std::optional<bool> hasHeader{};
  /// They take the place of a header's.
  std::vector<std::string> columns{};
  std::optional<std::int64_t> linesToSkip{};
  std::string decimalSeparator{};
};

// These throw InvalidInput if no format fits.
/// Null if the file is empty. Blocks.
std::optional<FormatGuess> guessFormatOfFile(ByteStream& stream, const std::string& name,
                                             const FormatHints& hints, Ambiguities& ambiguities);
/// By the first file that is not empty. Blocks.
FormatGuess guessFormatOfFiles(const std::vector<InputFile>& files, Ambiguities& ambiguities);
/// There is at least one message.
FormatGuess guessFormatOfMessages(const std::vector<std::string>& messages, Ambiguities& ambiguities);

}  // namespace henge
