#include "ingest/format/input_format.hpp"

#include "ingest/format/avro_format.hpp"
#include "ingest/format/javascript_format.hpp"
#include "ingest/format/json_format.hpp"

namespace henge {

InputFormatPtr readInputFormat(const JsonField& field, FormatUse use) {
  static const Choices<InputFormatPtr (*)(const JsonField&, FormatUse)> kFormats{
      {"json", readJsonFormat}, {"avro_ocf", readAvroFormat}, {"javascript", readJavaScriptFormat}};
  const auto name = field.required()["format"].present() ? field["format"] : field["type"];
  return name.choose(kFormats)(field, use);
}

}  // namespace henge
