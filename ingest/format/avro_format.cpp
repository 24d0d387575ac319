#include "ingest/format/avro_format.hpp"

namespace henge {

InputFormatPtr readAvroFormat(const JsonField& field, FormatUse /*use*/) {
  field.reject("is not supported");
}

}  // namespace henge
