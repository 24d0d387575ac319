// Finds the one format that all of a load's files have.
#pragma once

#include "apps/henge/load/local_files.hpp"
#include "apps/henge/load/options.hpp"
#include "ingest/sample/format_guess.hpp"

namespace henge::loading {

/// Throws InvalidInput, naming two files that differ, or a flag that does not go with the format. Blocks.
FormatGuess chooseFormat(LocalFiles& files, const LoadOptions& options, Ambiguities& doubts);

/// Such as "csv, cells parted by [;], with a header".
std::string describeFormat(const FormatGuess& format);

}  // namespace henge::loading
