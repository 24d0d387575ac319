#include "ingest/spec/specs.hpp"

#include "base/json_time.hpp"
#include "ingest/format/avro_format.hpp"
#include "ingest/kafka_access/properties.hpp"
#include "ingest/spec/spec_parts.hpp"

namespace henge {
namespace {

/// Druid writes the largest int of days for a period that is not set, which is past any real calendar.
Millis readPeriodOrNever(const JsonField& field) {
  return field.textOr("") == "P2147483647D" ? Millis::max() : readDurationOr(field, Millis::max());
}

using FormatReader = InputFormatPtr (*)(const JsonField&, FormatUse);

InputFormatPtr readTextParser(const JsonField& parser, FormatUse use) {
  static const Choices<bool> kEncodings{{"UTF-8", true}, {"UTF8", true}};
  std::ignore = parser["encoding"].chooseOr(kEncodings, true);
  return readParseSpec(parser["parseSpec"], use);
}

}  // namespace

KafkaSource readKafkaSource(const JsonField& field) {
  for (const auto* key :
       {"topicPattern", "lateMessageRejectionPeriod", "lateMessageRejectionStartDateTime",
        "earlyMessageRejectionPeriod", "configOverrides", "headerBasedFilterConfig", "boundedStreamConfig"}) {
    field[key].refuseIfSet();
  }
  const auto topic = field["topic"].text();
  const auto isAllowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.' || letter == '_' || letter == '-';
  };
  if (topic.empty() || topic.size() > 249 || !std::ranges::all_of(topic, isAllowed)) {
    field["topic"].reject("must be 1 to 249 letters, digits, dots, underscores or hyphens");
  }
  return {topic, readConsumerProperties(field["consumerProperties"].required()),
          field["useEarliestOffset"].flagOr(false)};
}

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

StreamSpec readStreamSpec(std::string_view json) {
  static const Choices<bool> kTypes{{"kafka", true}};
  static const Choices<bool> kTuningTypes{{"kafka", true}, {"KafkaTuningConfig", true}};
  const JsonDocument document(json);
  const auto root = document.root();
  std::ignore = root["type"].choose(kTypes);
  root["suspended"].refuseIfSet();
  // Older specs have no "spec" around their three parts.
  const auto body = root["spec"].present() ? root["spec"] : root;
  const auto io = body["ioConfig"].required();
  const auto tuning = body["tuningConfig"];
  std::ignore = io["type"].chooseOr(kTypes, true);
  std::ignore = tuning["type"].chooseOr(kTuningTypes, true);
  tuning["resetOffsetAutomatically"].refuseIfSet();

  StreamSpec spec{.id = {},
                  .schema = readDataSchema(body["dataSchema"]),
                  .source = readKafkaSource(io),
                  .format = readFormatOfSpec(body, FormatUse::Messages),
                  .tuning = readTuning(tuning, root["context"], {.maxRowsInMemory = 150'000})};
  tuning["appendableIndexSpec"]["preserveExistingMetrics"].refuseIfSet();
  if (spec.tuning.partitioning.kind != PartitionBounds::Kind::Dynamic) {
    tuning.reject("asks for hashed or range partitions, which a stream gets only from compaction");
  }
  if (const auto& lookups = spec.schema.transform.lookups; !lookups.empty()) {
    body["dataSchema"]["transformSpec"].reject(fmt::format(
        "names the lookup [{}], which a stream cannot use; apply it in queries", excerpt(*lookups.begin())));
  }
  // As in Druid. Specs that began as a batch task keep them, and every new event would be thrown away.
  spec.schema.intervals.reset();
  spec.id = {root["id"].present() ? readName(root["id"]) : spec.schema.datasource};
  spec.limits = {.rowsInMemory = spec.tuning.maxRowsInMemory,
                 .persistPeriod = readDurationOr(tuning["intermediatePersistPeriod"], 10min),
                 .rowsPerGeneration =
                     std::min(spec.tuning.maxRowsPerSegment, readCountOr(tuning["maxTotalRows"], UINT64_MAX)),
                 .generationPeriod = std::min(readDurationOr(io["taskDuration"], 1h),
                                              readPeriodOrNever(tuning["intermediateHandoffPeriod"]))};
  return spec;
}

}  // namespace henge
