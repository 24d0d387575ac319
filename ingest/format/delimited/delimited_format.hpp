// Druid's csv and tsv formats, the second with any delimiter.
#pragma once

#include "ingest/format/input_format.hpp"

namespace henge {

InputFormatPtr readCsvFormat(const JsonField& field, FormatUse use);
InputFormatPtr readTsvFormat(const JsonField& field, FormatUse use);

}  // namespace henge
