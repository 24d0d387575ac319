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
  bool hasDecimalCommas = false;
  /// Empty if a header gives them.
  std::vector<std::string> columns{};
  /// By name, the JSONPath of each nested value that becomes a field.
  std::map<std::string, std::string> paths{};

  [[nodiscard]] std::string json() const;
};

// These throw InvalidInput if no format fits.
/// By the first file that is not empty. Blocks.
FormatGuess guessFormatOfFiles(const std::vector<InputFile>& files, Ambiguities& ambiguities);
/// There is at least one message.
FormatGuess guessFormatOfMessages(const std::vector<std::string>& messages, Ambiguities& ambiguities);

}  // namespace henge
