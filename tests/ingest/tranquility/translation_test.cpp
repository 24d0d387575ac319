#include "ingest/tranquility/translation.hpp"

#include "base/json_copy.hpp"
#include "ingest/tranquility/changes.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

using Texts = std::vector<std::string>;

constexpr std::string_view kBrokers = "kafka.bootstrap.servers: 'b:9092'";

/// An item of dataSources. The last two are members of a map.
std::string entry(std::string_view name, std::string_view properties = "", std::string_view tuning = "") {
  return fmt::format(
      "{{spec: {{dataSchema: {{dataSource: {}, parser: {{parseSpec: {{format: json}}}}}}, tuningConfig: "
      "{{{}}}}}, "
      "properties: {{{}}}}}",
      name, tuning, properties);
}

TranquilityPlan translate(std::string_view entries, std::string_view properties = "") {
  return translateTranquility(fmt::format("{{dataSources: [{}], properties: {{{}}}}}", entries, properties),
                              "/t");
}

Texts idsOf(const std::vector<SupervisorEntry>& supervisors) {
  Texts ids;
  for (const auto& supervisor : supervisors) {
    ids.push_back(supervisor.stream.supervisor.value + " into " + supervisor.stream.datasource);
  }
  return ids;
}

std::string partOf(const SupervisorEntry& supervisor, const char* part, const char* key) {
  return copyJson(JsonDocument(supervisor.spec).root()["spec"][part][key]);
}

std::string partOf(const TranquilityPlan& plan, std::size_t supervisor, const char* part, const char* key) {
  return partOf(plan.supervisors.at(supervisor), part, key);
}

TEST_CASE("a Tranquility datasource becomes a push supervisor with Tranquility's defaults") {
  const auto plan = translate(entry("a", "topicPattern: t.*"), "zookeeper.connect: z, http.port: '8201'");
  REQUIRE(plan.supervisors.size() == 1);
  CHECK(
      plan.supervisors[0].spec ==
      R"({"type":"push","id":"a","spec":{"dataSchema":{"dataSource":"a","parser":{"parseSpec":{"format":"json"}}},)"
      R"("ioConfig":{"taskCount":1,"replicas":1,"windowPeriod":"PT10M"},)"
      R"("tuningConfig":{"maxRowsInMemory":75000,"logCountsPeriod":"PT15.000S"}},)"
      R"("context":{"tranquilityConfig":"/t"}})");
  CHECK_THAT(plan.notes.at(0), Catch::Contains("/v1/post/a. Kafka is not read") &&
                                   Catch::Contains("[t.*], add kafka.bootstrap.servers"));
  CHECK_THAT(plan.notes.at(1), Catch::Contains("--http") && Catch::Contains("8201"));
}

TEST_CASE("a Tranquility config that serves HTTPS is told which flags do that") {
  const auto plan = translate(entry("a"), "https.port.enable: true");
  CHECK_THAT(plan.notes.at(1), Catch::Contains("https.port is ignored") && Catch::Contains("--https-cert"));
}

TEST_CASE("Tranquility's dataSources may be a map or a list") {
  const auto mapped =
      translateTranquility(fmt::format("dataSources: {{a: {}, b: {}}}", entry("a"), entry("b")), "/t");
  const auto listed = translate(entry("a") + "," + entry("b"));
  CHECK(idsOf(mapped.supervisors) == Texts{"a into a", "b into b"});
  CHECK(mapped.supervisors.at(1).spec == listed.supervisors.at(1).spec);
}

TEST_CASE("a Tranquility datasource's properties override the global ones") {
  const auto plan =
      translate(entry("a", "task.partitions: '3'", "type: realtime, windowPeriod: PT4H") + "," + entry("b"),
                "task.partitions: 2, task.replicants: '2', commit.periodMillis: '50'");
  CHECK(partOf(plan, 0, "ioConfig", "taskCount") == "3");
  CHECK(partOf(plan, 1, "ioConfig", "taskCount") == "2");
  CHECK(partOf(plan, 0, "ioConfig", "replicas") == "2");
  CHECK(partOf(plan, 0, "ioConfig", "windowPeriod") == R"("PT4H")");
  CHECK(partOf(plan, 0, "tuningConfig", "type") == "null");
  CHECK(partOf(plan, 0, "tuningConfig", "logCountsPeriod") == R"("PT0.050S")");
}

TEST_CASE("brokers and a topicPattern add a Kafka supervisor") {
  const auto plan = translate(entry("a", "topicPattern: t, kafka.client.id: c") + "," + entry("b"),
                              fmt::format("{}, kafka.zookeeper.connect: z", kBrokers));
  CHECK(idsOf(plan.supervisors) == Texts{"a into a", "a_kafka into a", "b into b"});
  CHECK(partOf(plan, 1, "ioConfig", "topicPattern") == R"("t")");
  CHECK(partOf(plan, 1, "ioConfig", "useEarliestOffset") == R"("false")");
  CHECK(partOf(plan, 1, "ioConfig", "consumerProperties") ==
        R"({"bootstrap.servers":"b:9092","client.id":"c","group.id":"tranquility-kafka"})");
  CHECK_THAT(plan.notes.at(0), Catch::Contains("[a_kafka] reads the Kafka topics that match [t] into it"));
  CHECK_THAT(plan.notes.at(1), Catch::Contains("add a topicPattern"));
}

TEST_CASE("kafka.auto.offset.reset takes the names of both of Kafka's consumers") {
  const auto [name, isEarliest] = GENERATE(table<std::string, std::string>(
      {{"smallest", "true"}, {"earliest", "true"}, {"largest", "false"}, {"latest", "false"}}));
  const auto plan = translate(entry("a", "topicPattern: t"),
                              fmt::format("{}, kafka.auto.offset.reset: {}", kBrokers, name));
  CHECK(partOf(plan, 1, "ioConfig", "useEarliestOffset") == '"' + isEarliest + '"');
}

TEST_CASE("a topic goes to the pattern of the highest priority, and of those to the first") {
  const auto plan =
      translate(fmt::format("{},{},{},{}", entry("a", "topicPattern: w.*"),
                            entry("b", "topicPattern: web, topicPattern.priority: 2"),
                            entry("c", "topicPattern: app|wap"), entry("d", "topicPattern: wap")),
                kBrokers);
  CHECK(partOf(plan, 1, "ioConfig", "excludedTopicPatterns") == R"(["web"])");
  CHECK(partOf(plan, 3, "ioConfig", "excludedTopicPatterns") == "null");
  CHECK(partOf(plan, 5, "ioConfig", "excludedTopicPatterns") == R"(["w.*"])");
  CHECK(partOf(plan, 7, "ioConfig", "excludedTopicPatterns") == R"(["w.*","app|wap"])");
}

TranquilityPlan familyPlan(std::string_view pattern, std::string_view others = "") {
  return translate(
      fmt::format(
          "{}{}", others,
          entry("a", fmt::format("topicPattern: '{}', useTopicAsDataSource: 'true', task.partitions: 2",
                                 pattern))),
      kBrokers);
}

/// As after a start with that plan.
TranquilityChanges findTopics(const TranquilityPlan& plan, const std::set<std::string>& topics,
                              const std::vector<SupervisorEntry>& stored = {}, bool areNew = false) {
  return changesFor(plan.families.at(0), topics, areNew, Subscriptions(familySubscriptionsOf(plan, stored)),
                    stored);
}

TEST_CASE("useTopicAsDataSource gives each topic that is found a datasource") {
  const auto plan = familyPlan(".*");
  CHECK(idsOf(plan.supervisors) == Texts{"a into a"});
  const auto changes = findTopics(plan, {".x", "taken", "x", "y.z"}, {{{"d", {"taken_kafka"}}, "{}"}});
  CHECK(idsOf(changes.posted) == Texts{"x_kafka into x", "y.z_kafka into y.z"});
  const auto& found = changes.posted.at(1);
  CHECK(partOf(found, "dataSchema", "dataSource") == R"("y.z")");
  CHECK(partOf(found, "ioConfig", "topicPattern") == R"("y\\.z")");
  CHECK(found.groups == 2);
  REQUIRE(changes.warnings.size() == 2);
  CHECK_THAT(changes.warnings[0], Catch::Contains("[.x] is not read") && Catch::Contains("no dot first"));
  CHECK_THAT(changes.warnings[1], Catch::Contains("Another supervisor has the id [taken_kafka]"));
}

TEST_CASE("a topic that comes after its family has begun is read from its start") {
  const auto plan = familyPlan("t.*");
  const auto startOf = [](const auto& posted) {
    return partOf(posted.at(0), "ioConfig", "useEarliestOffset");
  };
  auto stored = findTopics(plan, {"t1"}).posted;
  CHECK(startOf(stored) == R"("false")");
  CHECK(startOf(findTopics(plan, {"t1"}, {}, true).posted) == R"("true")");

  const auto afterRestart = findTopics(plan, {"t1", "t2"}, stored).posted;
  CHECK(idsOf(afterRestart) == Texts{"t2_kafka into t2"});
  CHECK(startOf(afterRestart) == R"("true")");
  stored.push_back(afterRestart.at(0));
  CHECK(findTopics(plan, {"t1", "t2"}, stored).posted.empty());
}

TEST_CASE("a topic that only a family's new pattern matches starts where the config says") {
  const auto stored = findTopics(familyPlan("t.*", entry("b", "topicPattern: t3") + ","), {"t1"}).posted;
  Texts starts;
  for (const auto& posted : findTopics(familyPlan("[tu].*"), {"t2", "t3", "u"}, stored).posted) {
    starts.push_back(partOf(posted, "ioConfig", "useEarliestOffset"));
  }
  CHECK(starts == Texts{R"("true")", R"("false")", R"("false")"});
}

TEST_CASE("a found topic's supervisor ends once the file no longer gives it the topic") {
  const auto stored = findTopics(familyPlan(".*"), {"t1", "t2", "u"}).posted;
  CHECK(changesFor(familyPlan(".*"), stored).ended.empty());
  CHECK(changesFor(familyPlan("t.*", entry("b", "topicPattern: t2") + ","), stored).ended ==
        std::vector<SupervisorId>{{"t2_kafka"}, {"u_kafka"}});
}

TEST_CASE("only the property reportParseExceptions stops a stream, and only Kafka's") {
  const auto asked = translate(entry("a", "topicPattern: t, reportParseExceptions: true"), kBrokers);
  CHECK(partOf(asked, 0, "tuningConfig", "reportParseExceptions") == "null");
  CHECK(partOf(asked, 1, "tuningConfig", "reportParseExceptions") == R"("true")");
  const auto tuned = translate(entry("a", "topicPattern: t", "reportParseExceptions: true"), kBrokers);
  CHECK(partOf(tuned, 1, "tuningConfig", "reportParseExceptions") == "null");
}

TEST_CASE("a Tranquility config that cannot run is refused by the field's name") {
  const auto [entries, message] = GENERATE(table<std::string, std::string>({
      {"", "[dataSources]: has no datasource"},
      {"{}", "[dataSources[0].spec]: is required"},
      {"{spec: {dataSchema: {dataSource: a}}}", "dataSchema.parser]: is required"},
      {"{spec: {dataSchema: {dataSource: a}, ioConfig: {firehose: {type: x}}}}",
       "firehose]: is not supported"},
      {entry("a") + "," + entry("a"), "[a] is listed twice"},
      {entry("a", "topicPattern: t") + "," + entry("a_kafka"), "the id [a_kafka]"},
      {entry("a", "task.partitions: two"), "task.partitions]: must be a number"},
      {entry("a", "task.replicants: 0"), "task.replicants]: must be a whole number of at least 1"},
      {entry("a", "", "windowPeriod: 10m"), "tuningConfig.windowPeriod]"},
      {entry("a", "topicPattern: t, kafka.auto.offset.reset: none"), "kafka.auto.offset.reset]"},
      {entry("a", "topicPattern: t, reportDropsAsExceptions: true"),
       "reportDropsAsExceptions]: is not supported"},
      {entry("a", "topicPattern: t(, useTopicAsDataSource: true"), "topicPattern]"},
      {entry("a", "", "maxRowsInMemory: many"), "Datasource [a]: Field [spec.tuningConfig.maxRowsInMemory]"},
  }));
  CHECK_FAILS(translate(entries, kBrokers), InvalidInput, message);
  CHECK_FAILS(translateTranquility("dataSources: {b: " + entry("a") + "}", "/t"), InvalidInput,
              "is [a], but must be the same as its key");
}

TEST_CASE("the supervisors of a Tranquility config are as if they were posted") {
  const auto plan = translate(entry("a", "topicPattern: t, task.partitions: 2"), kBrokers);
  CHECK(plan.supervisors.at(0).kind == StreamKind::Push);
  CHECK(plan.supervisors.at(1).kind == StreamKind::Kafka);
  CHECK(plan.supervisors.at(1).groups == 2);
}

TEST_CASE("a Tranquility config changes only what it made, and resumes nothing") {
  auto stored = translate(fmt::format("{},{},{}", entry("same"), entry("edited"), entry("gone"))).supervisors;
  stored[0].suspended = stored[1].suspended = true;
  stored.push_back({{"taken", {"taken"}}, "{}"});
  stored.push_back({{"plain", {"plain"}}, "{}"});
  stored.push_back({{"other", {"other"}}, R"({"context": {"tranquilityConfig": "/u"}})"});
  const auto wanted = translate(fmt::format(
      "{},{},{},{}", entry("same"), entry("edited", "task.partitions: 2"), entry("new"), entry("taken")));

  const auto changes = changesFor(wanted, stored);
  CHECK(changes.ended == std::vector<SupervisorId>{{"gone"}});
  CHECK(idsOf(changes.posted) == Texts{"edited into edited", "new into new"});
  CHECK(changes.posted.at(0).suspended);
  CHECK_FALSE(changes.posted.at(1).suspended);
  REQUIRE(changes.warnings.size() == 2);
  CHECK_THAT(changes.warnings[0], Catch::Contains("[other] is from another config, [/u]"));
  CHECK_THAT(changes.warnings[1], Catch::Contains("[taken] was posted by other means"));
}

}  // namespace
}  // namespace henge::test
