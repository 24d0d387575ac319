#include "ingest/format/javascript_format.hpp"

namespace henge {

InputFormatPtr readJavaScriptFormat(const JsonField& field, FormatUse /*use*/) {
  field.reject("is not supported");
}

}  // namespace henge
