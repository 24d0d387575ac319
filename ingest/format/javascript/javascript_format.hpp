// Lines that a user's JavaScript function turns into events.
#pragma once

#include "ingest/format/input_format.hpp"

namespace henge {

InputFormatPtr readJavaScriptFormat(const JsonField& field, FormatUse use);

}  // namespace henge
