// Druid's kafka format: the events of a message's value, with its key, headers, time and place as fields.
#pragma once

#include "ingest/format/input_format.hpp"

namespace henge {

InputFormatPtr readKafkaFormat(const JsonField& field, FormatUse use);

}  // namespace henge
