// Druid's csv and tsv formats, the second with any delimiter.
#pragma once

#include "ingest/format/input_format.hpp"

namespace henge {

InputFormatPtr readCsvFormat(const JsonField& field, FormatUse use);
InputFormatPtr readTsvFormat(const JsonField& field, FormatUse use);

/// The option by which such a format takes the first line of each message for no row, if one does.
std::optional<JsonField> findHeaderOption(const JsonField& field);

}  // namespace henge
