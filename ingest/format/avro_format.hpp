// Avro container files.
#pragma once

#include "ingest/format/input_format.hpp"

namespace henge {

InputFormatPtr readAvroFormat(const JsonField& field, FormatUse use);

}  // namespace henge
