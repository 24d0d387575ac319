// Druid's json input format.
#pragma once

#include "ingest/format/input_format.hpp"

namespace henge {

InputFormatPtr readJsonFormat(const JsonField& field, FormatUse use);
/// The parseSpec that puts the names of an event's fields in lower case.
InputFormatPtr readLowercaseJsonFormat(const JsonField& field, FormatUse use);

}  // namespace henge
