#include "ingest/tranquility/translation.hpp"

#include <re2/re2.h>

#include "ingest/tranquility/yaml.hpp"

namespace henge {
namespace {

/// Empty unless the pattern is a mere list, such as a|b.
std::vector<std::string> topicsListedIn(const std::string& pattern) {
  static const RE2 kList(R"((?:[\w-]|\\\.)+(?:\|(?:[\w-]|\\\.)+)*)");
  static const RE2 kTopic(R"(([^|]+)\|?)");
  std::vector<std::string> topics;
  if (RE2::FullMatch(pattern, kList)) {
    re2::StringPiece rest(pattern);
    for (std::string topic; RE2::Consume(&rest, kTopic, &topic);) {
      topics.push_back(topic);
    }
  }
  return topics;
}

/// Where it is false, adding one datasource leaves the other's spec as it was.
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

TopicRoute routeOf(const TranquilityDatasource& source, std::span<const TranquilityDatasource> all) {
  static const Choices<bool> kIsEarliest{
      {"smallest", true}, {"earliest", true}, {"largest", false}, {"latest", false}};
  if (const auto drops = source.property("reportDropsAsExceptions"); drops.flagOr(false)) {
    drops.reject("is not supported; remove it, and watch droppedCount: dropped events are kept for replay");
  }
  return {source.name(), source.property("topicPattern").text(), patternsBefore(source, all),
          source.property("kafka.auto.offset.reset").chooseOr(kIsEarliest, false)};
}

std::string whatKafkaNeeds(const TranquilityDatasource& source) {
  if (const auto pattern = source.property("topicPattern"); pattern.present()) {
    return fmt::format(
        "for the topics that match [{}], add kafka.bootstrap.servers to the properties, since "
        "ZooKeeper is not used",
        excerpt(pattern.text()));
  }
  return source.property("kafka.bootstrap.servers").present()
             ? "for that, add a topicPattern to its properties"
             : "for that, add kafka.bootstrap.servers and a topicPattern to the properties";
}

/// Returns the log's sentence about it.
std::string addTopics(TranquilityPlan& plan, const JsonDocument& config, const TranquilityDatasource& source,
                      std::span<const TranquilityDatasource> all) {
  if (!readsKafka(source)) {
    return "Kafka is not read: " + whatKafkaNeeds(source);
  }
  const auto route = routeOf(source, all);
  if (source.property("useTopicAsDataSource").flagOr(false)) {
    plan.families.emplace_back(config, source, route, plan.file);
    return fmt::format("Each Kafka topic that matches [{}] is read into a datasource of its name",
                       excerpt(route.pattern));
  }
  plan.supervisors.push_back(readSpecOf(source, kafkaSpecOf(source, route, plan.file)).supervisor);
  return fmt::format("Supervisor [{}] reads the Kafka topics that match [{}] into it",
                     plan.supervisors.back().stream.supervisor.value, excerpt(route.pattern));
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
    plan.notes.emplace_back(
        "https.port is ignored: with --https-cert and --https-key, the address of --http takes HTTPS");
  }
  plan.notes.push_back(fmt::format("Pushes go to the address of --http, not to Tranquility's http.port of {}",
                                   excerpt(properties["http.port"].textOr("8200"))));
}

}  // namespace

TranquilityPlan translateTranquility(const std::string& text, std::string file) {
  const JsonDocument config(yamlToJson(text));
  const auto datasources = readTranquilityDatasources(config.root());
  TranquilityPlan plan{std::move(file)};
  for (const auto& source : datasources) {
    plan.supervisors.push_back(readSpecOf(source, pushSpecOf(source, plan.file)).supervisor);
    const auto topics = addTopics(plan, config, source, datasources);
    plan.notes.push_back(
        fmt::format("Datasource [{0}] takes pushes at /v1/post/{0}. {1}", source.name(), topics));
  }
  checkIds(plan.supervisors);
  addPortNotes(plan, config.root()["properties"]);
  return plan;
}

}  // namespace henge
