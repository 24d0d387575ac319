#include "ingest/format/input_format.hpp"

#include "ingest/format/avro_format.hpp"
#include "ingest/format/delimited/delimited_format.hpp"
#include "ingest/format/javascript_format.hpp"
#include "ingest/format/json_format.hpp"
#include "ingest/format/line_format.hpp"
#include "ingest/format/regex_format.hpp"

namespace henge {

InputFormatPtr readInputFormat(const JsonField& field, FormatUse use) {
  static const Choices<InputFormatPtr (*)(const JsonField&, FormatUse)> kFormats{
      {"json", readJsonFormat},
      {"jsonLowercase", readLowercaseJsonFormat},
      {"csv", readCsvFormat},
      {"tsv", readTsvFormat},
      {"regex", readRegexFormat},
      {"lines", readLinesFormat},
      {"avro_ocf", readAvroFormat},
      {"avro_stream", readAvroStreamFormat},
      {"javascript", readJavaScriptFormat},
  };
  const auto name = field.required()["format"].present() ? field["format"] : field["type"];
  return name.choose(kFormats)(field, use);
}

InputFormatPtr readParseSpec(const JsonField& field, FormatUse use) {
  const bool namesFormat = field.required()["format"].present() || field["type"].present();
  return namesFormat ? readInputFormat(field, use) : readTsvFormat(field, use);
}

}  // namespace henge
