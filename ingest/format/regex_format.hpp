// Lines whose fields are the groups of a regular expression.
#pragma once

#include "ingest/format/input_format.hpp"

namespace henge {

InputFormatPtr readRegexFormat(const JsonField& field, FormatUse use);

}  // namespace henge
