#include "ingest/spec/specs.hpp"

#include "ingest/format/avro/avro_format.hpp"

namespace henge {
namespace {

using FormatReader = InputFormatPtr (*)(const JsonField&, FormatUse);

InputFormatPtr readTextParser(const JsonField& parser, FormatUse use) {
  parser["encoding"].allowOnly({"UTF-8", "UTF8"});
  return readParseSpec(parser["parseSpec"], use);
}

}  // namespace

InputFormatPtr readFormatOfSpec(const JsonField& body, FormatUse use) {
  const auto parser = body["dataSchema"]["parser"];
  const auto format = body["ioConfig"]["inputFormat"];
  if (!parser.present()) {
    return readInputFormat(format, use);
  }
  if (format.present()) {
    format.reject("cannot go with dataSchema.parser; give only one of them");
  }
  static const Choices<FormatReader> kParsers{{"string", readTextParser},
                                              {"hadoopyString", readTextParser},
                                              {"map", readTextParser},
                                              {"avro_hadoop", readAvroFormat},
                                              {"avro_stream", readInputFormat}};
  return parser["type"].chooseOr<FormatReader>(kParsers, readTextParser)(parser, use);
}

}  // namespace henge
