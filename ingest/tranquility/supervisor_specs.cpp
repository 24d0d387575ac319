#include "ingest/tranquility/supervisor_specs.hpp"

#include "base/iso_time.hpp"
#include "base/json_copy.hpp"

namespace henge {
namespace {

// Tranquility's defaults.
constexpr std::string_view kDefaultWindow = "PT10M";
constexpr std::string_view kDefaultGroup = "tranquility-kafka";
constexpr std::int64_t kDefaultCommitMillis = 15'000;
constexpr std::int64_t kDefaultRowsInMemory = 75'000;

// Of a spec's context.
constexpr std::string_view kFileKey = "tranquilityConfig";
constexpr std::string_view kFoundByKey = "useTopicAsDataSource";

void writeKafkaSource(JsonWriter& out, const TranquilityDatasource& source, const TopicRoute& route) {
  out.key("topicPattern").text(route.pattern);
  if (!route.excluded.empty()) {
    out.key("excludedTopicPatterns").texts(route.excluded);
  }
  out.key("useEarliestOffset").flag(route.startsAtEarliest);
  auto properties = source.kafkaProperties();
  properties.emplace("group.id", kDefaultGroup);
  out.key("consumerProperties").beginObject();
  for (const auto& [key, value] : properties) {
    if (!key.starts_with("zookeeper.") && key != "auto.offset.reset") {
      out.key(key).text(value);
    }
  }
  out.endObject();
}

void writeGroupsAndWindow(JsonWriter& out, const TranquilityDatasource& source) {
  const auto window = source.spec()["tuningConfig"]["windowPeriod"];
  // Read here, so that an error names the field where the file has it.
  if (window.present()) {
    std::ignore = window.parsed(parsePeriod);
  }
  out.key("taskCount").integer(source.property("task.partitions").integerOr(1, 1));
  out.key("replicas").integer(source.property("task.replicants").integerOr(1, 1));
  out.key("windowPeriod").text(window.textOr(kDefaultWindow));
}

void writeTuning(JsonWriter& out, const TranquilityDatasource& source, bool stopsAtBadEvent) {
  // The reportParseExceptions of a tuningConfig never saw a broken event: Tranquility had skipped it.
  static const std::set<std::string> kLeftOut{"type", "windowPeriod", "reportParseExceptions",
                                              "logCountsPeriod"};
  const auto tuning = source.spec()["tuningConfig"];
  out.beginObject();
  for (const auto& key : tuning.keys()) {
    if (!kLeftOut.contains(key) && tuning[key].present()) {
      copyJson(out.key(key), tuning[key]);
    }
  }
  if (!tuning["maxRowsInMemory"].present()) {
    out.key("maxRowsInMemory").integer(kDefaultRowsInMemory);
  }
  if (stopsAtBadEvent) {
    out.key("reportParseExceptions").flag(true);
  }
  const auto millis = source.property("commit.periodMillis").integerOr(kDefaultCommitMillis, 1);
  out.key("logCountsPeriod").text(fmt::format("PT{}.{:03}S", millis / 1000, millis % 1000)).endObject();
}

void writeSchema(JsonWriter& out, const JsonField& schema, const std::string& datasource) {
  std::ignore = schema["parser"].required();
  out.beginObject().key("dataSource").text(datasource);
  for (const auto& key : schema.keys()) {
    if (key != "dataSource") {
      copyJson(out.key(key), schema[key]);
    }
  }
  out.endObject();
}

/// Without a route, it is the one for pushes.
std::string supervisorSpecOf(const TranquilityDatasource& source, const TopicRoute* route,
                             const std::string& file) {
  for (const auto* key : {"firehose", "firehoseV2", "plumber"}) {
    source.spec()["ioConfig"][key].refuseIfSet();
  }
  const bool isKafka = route != nullptr;
  const auto& datasource = isKafka ? route->datasource : source.name();
  JsonWriter out;
  out.beginObject().key("type").text(isKafka ? "kafka" : "push");
  out.key("id").text(isKafka ? datasource + "_kafka" : datasource);
  writeSchema(out.key("spec").beginObject().key("dataSchema"), source.spec()["dataSchema"], datasource);
  out.key("ioConfig").beginObject();
  if (isKafka) {
    writeKafkaSource(out, source, *route);
  }
  writeGroupsAndWindow(out, source);
  writeTuning(out.endObject().key("tuningConfig"), source,
              isKafka && source.property("reportParseExceptions").flagOr(false));
  out.endObject().key("context").beginObject().key(kFileKey).text(file);
  if (isKafka && !route->foundBy.empty()) {
    out.key(kFoundByKey).text(route->foundBy);
  }
  return out.endObject().endObject().take();
}

}  // namespace

std::string pushSpecOf(const TranquilityDatasource& source, const std::string& file) {
  return supervisorSpecOf(source, nullptr, file);
}

std::string kafkaSpecOf(const TranquilityDatasource& source, const TopicRoute& route,
                        const std::string& file) {
  return supervisorSpecOf(source, &route, file);
}

StreamSpec readSpecOf(const TranquilityDatasource& source, const std::string& spec) {
  try {
    return readStreamSpec(spec);
  } catch (const Error& error) {
    fail(ErrorKind::InvalidInput, "Datasource [{}]: {}", source.name(), error.what());
  }
}

SpecOrigin originOf(const SupervisorEntry& supervisor) {
  auto origin = attempt([&] {
    const JsonDocument spec(supervisor.spec);
    const auto context = spec.root()["context"];
    return SpecOrigin{context[kFileKey].text(),
                      spec.root()["spec"]["ioConfig"]["useEarliestOffset"].flagOr(false),
                      context[kFoundByKey].textOr("")};
  });
  return origin.ok() ? origin.value() : SpecOrigin();
}

}  // namespace henge
