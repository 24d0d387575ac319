#include "base/json_time.hpp"
#include "base/text.hpp"
#include "ingest/format/delimited/delimited_format.hpp"
#include "ingest/spec/specs.hpp"

namespace henge {
namespace {

constexpr std::int64_t kMaxGroups = 256;
constexpr std::int64_t kMaxReplicas = 16;

/// Druid writes the largest int of days for a period that is not set, which is past any real calendar.
Millis readPeriodOrNever(const JsonField& field) {
  return field.textOr("") == "P2147483647D" ? Millis::max() : readDurationOr(field, Millis::max());
}

StreamKind readStreamKind(const JsonField& root, const JsonField& body) {
  static const Choices<StreamKind> kKinds{{"kafka", StreamKind::Kafka}, {"push", StreamKind::Push}};
  const auto kind = root["type"].choose(kKinds);
  for (const auto* part : {"ioConfig", "tuningConfig"}) {
    if (kind == StreamKind::Kafka) {
      body[part]["type"].allowOnly({"kafka", "KafkaTuningConfig"});
    } else {
      body[part]["type"].allowOnly({"push"});
    }
  }
  return kind;
}

/// A spec's own JSON format also reads JSON pushes, so that its flattenSpec applies to them.
void readPushFormats(const JsonField& body, StreamSpec& spec) {
  for (const auto* key : {"topic", "topicPattern", "excludedTopicPatterns", "consumerProperties"}) {
    if (const auto field = body["ioConfig"][key]; field.present()) {
      field.reject("belongs to a supervisor of type kafka; a datasource may have one of each type");
    }
  }
  const auto parser = body["dataSchema"]["parser"];
  const auto format = body["ioConfig"]["inputFormat"];
  const JsonDocument plainJson(R"({"type": "json"})");
  spec.jsonFormat = readInputFormat(plainJson.root(), FormatUse::Messages);
  // It names no format: its events are maps already, as those of a JSON push are.
  const bool takesMaps = lowerCase(parser["parseSpec"]["format"].textOr("")) == "timeanddims" &&
                         !parser["type"].textOr("").starts_with("avro");
  spec.format = (parser.present() && !takesMaps) || format.present()
                    ? readFormatOfSpec(body, FormatUse::Messages)
                    : spec.jsonFormat;
  if (spec.format->envelopeRequest().isWanted) {
    format["type"].reject("[kafka] reads only Kafka's messages; use its valueFormat");
  }
  const bool hasTextParser = parser.present() && !lowerCase(parser["type"].textOr("")).starts_with("avro");
  const auto text = hasTextParser ? parser["parseSpec"] : format;
  const auto name = lowerCase(text["format"].textOr(text["type"].textOr(hasTextParser ? "tsv" : "")));
  if (name == "json") {
    spec.jsonFormat = spec.format;
  }
  if (const auto option = name == "csv" || name == "tsv" ? findHeaderOption(text) : std::nullopt) {
    option->reject(
        "would take every pushed line for a header, since each is read by itself; list the "
        "columns, and leave this out");
  }
}

void readStreamTuning(const JsonField& body, const JsonField& context, StreamSpec& spec) {
  const auto tuning = body["tuningConfig"];
  spec.tuning = readTuning(tuning, context, {.maxRowsInMemory = 150'000});
  tuning["appendableIndexSpec"]["preserveExistingMetrics"].refuseIfSet();
  if (spec.tuning.partitioning.kind != PartitionBounds::Kind::Dynamic) {
    tuning.reject("asks for hashed or range partitions, which a stream gets only from compaction");
  }
  const auto taskDuration = readDurationOr(body["ioConfig"]["taskDuration"], 1h);
  spec.window = readArrivalWindow(body["ioConfig"], taskDuration);
  spec.countsPeriod = readDurationOr(tuning["logCountsPeriod"], Millis::zero());
  spec.limits = {
      .rowsInMemory = spec.tuning.maxRowsInMemory,
      .persistPeriod = readDurationOr(tuning["intermediatePersistPeriod"], 10min),
      .rowsPerGeneration =
          std::min(spec.tuning.maxRowsPerSegment, readCountOr(tuning["maxTotalRows"], UINT64_MAX)),
      .generationPeriod = std::min(taskDuration, readPeriodOrNever(tuning["intermediateHandoffPeriod"]))};
}

}  // namespace

StreamSpec readStreamSpec(std::string_view json) {
  const JsonDocument document(json);
  const auto root = document.root();
  const auto body = bodyOfSpec(root);
  const auto kind = readStreamKind(root, body);
  const auto io = kind == StreamKind::Kafka ? body["ioConfig"].required() : body["ioConfig"];

  StreamSpec spec{.supervisor = {}, .schema = readDataSchema(body["dataSchema"])};
  if (kind == StreamKind::Kafka) {
    spec.source = readKafkaSource(io);
    spec.format = readFormatOfSpec(body, FormatUse::Messages);
    spec.source.skipsExpired = body["tuningConfig"]["resetOffsetAutomatically"].flagOr(false);
    spec.source.envelope = spec.format->envelopeRequest();
  } else {
    readPushFormats(body, spec);
  }
  // It would set the number of replicas.
  io["serverPriorityToReplicas"].refuseIfSet();
  readStreamTuning(body, root["context"], spec);
  if (const auto& lookups = spec.schema.transform.lookups; !lookups.empty()) {
    body["dataSchema"]["transformSpec"].reject(fmt::format(
        "names the lookup [{}], which a stream cannot use; apply it in queries", excerpt(*lookups.begin())));
  }
  // As in Druid. Specs that began as a batch task keep them, and every new event would be thrown away.
  spec.schema.intervals.reset();
  const auto& datasource = spec.schema.datasource;
  spec.supervisor = {.stream = {datasource, {root["id"].present() ? readName(root["id"]) : datasource}},
                     .spec = std::string(withoutByteOrderMark(json)),
                     .kind = kind,
                     .groups = static_cast<std::uint32_t>(io["taskCount"].integerOr(1, 1, kMaxGroups)),
                     .replicas = static_cast<std::uint32_t>(io["replicas"].integerOr(1, 1, kMaxReplicas)),
                     .suspended = root["suspended"].flagOr(false)};
  return spec;
}

}  // namespace henge
