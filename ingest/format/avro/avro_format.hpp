// Druid's Avro formats.
#pragma once

#include "ingest/format/input_format.hpp"

namespace henge {

/// Each file or message is a container, which holds its own schema.
InputFormatPtr readAvroFormat(const JsonField& field, FormatUse use);

/// Each message is one record, of a schema that the spec gives.
InputFormatPtr readAvroStreamFormat(const JsonField& field, FormatUse use);

}  // namespace henge
