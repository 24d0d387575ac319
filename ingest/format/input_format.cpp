#include "ingest/format/input_format.hpp"

#include "ingest/format/avro/avro_format.hpp"
#include "ingest/format/delimited/delimited_format.hpp"
#include "ingest/format/filter/decoding.hpp"
#include "ingest/format/javascript/javascript_format.hpp"
#include "ingest/format/json/json_format.hpp"
#include "ingest/format/kafka/kafka_format.hpp"
#include "ingest/format/line_format.hpp"
#include "ingest/format/regex_format.hpp"
#include "ingest/spec/data_schema.hpp"

namespace henge {

FormatContext formatContextOf(const DataSchema& schema, const WorkContext& work) {
  FormatContext context{work, schema.timestamp.field, schema.notDimensions, !schema.transform.setsTime()};
  for (const auto& dimension : schema.dimensions) {
    context.fields.insert(dimension.name);
  }
  for (const auto& [name, expr] : schema.transform.transforms) {
    addColumnsOf(expr, context.fields);
  }
  return context;
}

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
      {"kafka", readKafkaFormat},
  };
  const auto name = field.required()["format"].present() ? field["format"] : field["type"];
  auto format = name.choose(kFormats)(field, use);
  const auto encoding = field["encoding"];
  if (lowerCase(encoding.textOr("utf-8")) == "utf-8") {
    return format;
  }
  if (lowerCase(name.text()).starts_with("avro")) {
    encoding.reject("is only for text");
  }
  return withFilter(std::move(format), encoding.parsed(decodingFilter), encoding, use);
}

InputFormatPtr readParseSpec(const JsonField& field, FormatUse use) {
  const bool namesFormat = field.required()["format"].present() || field["type"].present();
  return namesFormat ? readInputFormat(field, use) : readTsvFormat(field, use);
}

}  // namespace henge
