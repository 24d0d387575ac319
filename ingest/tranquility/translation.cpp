#include "ingest/tranquility/translation.hpp"

#include <re2/re2.h>

#include "base/iso_time.hpp"
#include "base/json_copy.hpp"
#include "ingest/spec/specs.hpp"
#include "ingest/tranquility/config.hpp"
#include "ingest/tranquility/yaml.hpp"

namespace henge {
namespace {

// Tranquility's defaults.
constexpr std::string_view kDefaultWindow = "PT10M";
constexpr std::string_view kDefaultGroup = "tranquility-kafka";
constexpr std::int64_t kDefaultCommitMillis = 15'000;
constexpr std::int64_t kDefaultRowsInMemory = 75'000;

/// What one Kafka supervisor reads, and into what.
struct TopicRoute {
  std::string datasource;
  std::string pattern;
  /// The patterns that have precedence.
  std::vector<std::string> excluded{};
};

/// Empty unless the pattern is a mere list, such as a|b.
std::vector<std::string> topicsListedIn(const std::string& pattern) {
  static const RE2 kList(R"((?:[\w-]|\\\.)+(?:\|(?:[\w-]|\\\.)+)*)");
  static const RE2 kTopic(R"(([^|]+)\|?)");
  std::vector<std::string> topics;
  if (RE2::FullMatch(pattern, kList)) {
    re2::StringPiece rest(pattern);
    for (std::string topic; RE2::Consume(&rest, kTopic, &topic);) {
      std::erase(topic, '\\');
      topics.push_back(topic);
    }
  }
  return topics;
}

bool mayOverlap(const std::string& one, const std::string& other) {
  const auto ones = topicsListedIn(one);
  const auto others = topicsListedIn(other);
  return ones.empty() || others.empty() || std::ranges::find_first_of(ones, others) != ones.end();
}

bool readsKafka(const TranquilityDatasource& source) {
  return source.property("kafka.bootstrap.servers").present() && source.property("topicPattern").present();
}

/// A topic goes to one datasource: that of the highest priority, and of those the first in the file.
std::vector<std::string> patternsBefore(const TranquilityDatasource& source,
                                        std::span<const TranquilityDatasource> all) {
  const auto rankOf = [&](const TranquilityDatasource& each) {
    return std::pair(each.property("topicPattern.priority").integerOr(1, INT32_MIN), all.data() - &each);
  };
  const auto brokersOf = [](const auto& each) { return each.property("kafka.bootstrap.servers").text(); };
  std::vector<std::string> patterns;
  const auto rank = rankOf(source);
  for (const auto& other : all) {
    if (readsKafka(other) && rankOf(other) > rank && brokersOf(other) == brokersOf(source) &&
        mayOverlap(other.property("topicPattern").text(), source.property("topicPattern").text())) {
      patterns.push_back(other.property("topicPattern").text());
    }
  }
  return patterns;
}

std::vector<TopicRoute> routesOf(const TranquilityDatasource& source,
                                 std::span<const TranquilityDatasource> all) {
  if (const auto drops = source.property("reportDropsAsExceptions"); drops.flagOr(false)) {
    drops.reject("is not supported; remove it, and watch droppedCount: dropped events are kept for replay");
  }
  const auto pattern = source.property("topicPattern").text();
  const auto excluded = patternsBefore(source, all);
  const auto namesDatasource = source.property("useTopicAsDataSource");
  if (!namesDatasource.flagOr(false)) {
    return {{source.name(), pattern, excluded}};
  }
  std::vector<TopicRoute> routes;
  for (const auto& topic : topicsListedIn(pattern)) {
    routes.push_back({topic, RE2::QuoteMeta(topic), excluded});
  }
  if (routes.empty()) {
    namesDatasource.reject(
        R"(is supported only with a topicPattern that lists its topics, such as clicks|web\.views)");
  }
  return routes;
}

void writeKafkaSource(JsonWriter& out, const TranquilityDatasource& source, const TopicRoute& route) {
  static const Choices<bool> kIsEarliest{
      {"smallest", true}, {"earliest", true}, {"largest", false}, {"latest", false}};
  out.key("topicPattern").text(route.pattern);
  if (!route.excluded.empty()) {
    out.key("excludedTopicPatterns").beginArray();
    for (const auto& pattern : route.excluded) {
      out.text(pattern);
    }
    out.endArray();
  }
  out.key("useEarliestOffset").flag(source.property("kafka.auto.offset.reset").chooseOr(kIsEarliest, false));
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
SupervisorEntry supervisorOf(const TranquilityDatasource& source, const TopicRoute* route,
                             const std::string& file) {
  const bool isKafka = route != nullptr;
  const auto& datasource = isKafka ? route->datasource : source.name();
  const auto id = isKafka ? datasource + "_kafka" : datasource;
  JsonWriter out;
  out.beginObject().key("type").text(isKafka ? "kafka" : "push").key("id").text(id);
  writeSchema(out.key("spec").beginObject().key("dataSchema"), source.spec()["dataSchema"], datasource);
  out.key("ioConfig").beginObject();
  if (isKafka) {
    writeKafkaSource(out, source, *route);
  }
  writeGroupsAndWindow(out, source);
  writeTuning(out.endObject().key("tuningConfig"), source,
              isKafka && source.property("reportParseExceptions").flagOr(false));
  out.endObject().key("context").beginObject().key(kTranquilityFileKey).text(file).endObject();
  return {{datasource, {id}}, out.endObject().take()};
}

std::string whyNoKafka(const TranquilityDatasource& source) {
  if (const auto pattern = source.property("topicPattern"); pattern.present()) {
    return fmt::format(
        "To read the Kafka topics that match [{}], add kafka.bootstrap.servers to the "
        "properties; ZooKeeper is not used",
        excerpt(pattern.text()));
  }
  return source.property("kafka.bootstrap.servers").present()
             ? "To read Kafka, add a topicPattern to its properties"
             : "To read Kafka, add kafka.bootstrap.servers and a topicPattern to the properties";
}

void addDatasource(TranquilityPlan& plan, const TranquilityDatasource& source,
                   std::span<const TranquilityDatasource> all) {
  for (const auto* key : {"firehose", "firehoseV2", "plumber"}) {
    source.spec()["ioConfig"][key].refuseIfSet();
  }
  plan.supervisors.push_back(supervisorOf(source, nullptr, plan.file));
  const auto pushes = fmt::format("Datasource [{0}] takes pushes at /v1/post/{0}", source.name());
  if (!readsKafka(source)) {
    plan.notes.push_back(fmt::format("{}. {}", pushes, whyNoKafka(source)));
    return;
  }
  for (const auto& route : routesOf(source, all)) {
    const auto& added = plan.supervisors.emplace_back(supervisorOf(source, &route, plan.file));
    plan.notes.push_back(
        fmt::format("{}, and supervisor [{}] reads the Kafka topics that match [{}] into [{}]", pushes,
                    added.stream.supervisor.value, excerpt(route.pattern), route.datasource));
  }
}

void checkIds(const std::vector<SupervisorEntry>& supervisors) {
  std::set<SupervisorId> ids;
  for (const auto& supervisor : supervisors) {
    if (!ids.insert(supervisor.stream.supervisor).second) {
      fail(ErrorKind::InvalidInput,
           "Two supervisors would have the id [{}]: a datasource's pushes have its name, and its topics "
           "NAME_kafka; rename one datasource",
           supervisor.stream.supervisor.value);
    }
  }
}

void addPortNotes(TranquilityPlan& plan, const JsonField& properties) {
  if (properties["https.port.enable"].flagOr(false)) {
    plan.notes.emplace_back("https.port is ignored: Henge serves plain HTTP, so TLS needs a proxy in front");
  }
  plan.notes.push_back(fmt::format("Pushes go to the address of --http, not to Tranquility's http.port of {}",
                                   excerpt(properties["http.port"].textOr("8200"))));
}

}  // namespace

TranquilityPlan translateTranquility(const std::string& text, std::string file) {
  const JsonDocument document(yamlToJson(text));
  const auto datasources = readTranquilityDatasources(document.root());
  TranquilityPlan plan{std::move(file)};
  for (const auto& source : datasources) {
    addDatasource(plan, source, datasources);
  }
  checkIds(plan.supervisors);
  addPortNotes(plan, document.root()["properties"]);
  return plan;
}

void checkSupervisors(std::vector<SupervisorEntry>& supervisors) {
  for (auto& supervisor : supervisors) {
    auto spec = attempt([&] { return readStreamSpec(supervisor.spec); });
    if (!spec.ok()) {
      fail(ErrorKind::InvalidInput, "Datasource [{}]: {}", supervisor.stream.datasource, spec.error().what());
    }
    supervisor = std::move(spec.value().supervisor);
  }
}

}  // namespace henge
