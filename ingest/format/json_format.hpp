// Druid's json input format.
#pragma once

#include "ingest/format/input_format.hpp"

namespace henge {

InputFormatPtr readJsonFormat(const JsonField& field, FormatUse use);

}  // namespace henge
