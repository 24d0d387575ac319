// Whole clusters on CAF's test scheduler: no threads, simulated time, and messages lost by a seed.
#include "actors/node/node.hpp"
#include "base/log.hpp"
#include "ingest/task/task.hpp"
#include "query/native/native_query.hpp"
#include "tests/actors/client.hpp"
#include "tests/actors/memory_kafka.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/memory_file_system.hpp"
#include "tests/support/temporary_folder.hpp"

namespace henge::test {
namespace {

constexpr std::string_view kSchema =
    R"("dataSchema": {"dataSource": "events", "timestampSpec": {"column": "t"},
    "dimensionsSpec": {"dimensions": [{"type": "long", "name": "source"}]},
    "metricsSpec": [{"type": "count", "name": "events"}, {"type": "longSum", "name": "n", "fieldName": "n"}],
    "granularitySpec": {"segmentGranularity": "hour", "queryGranularity": "minute"}})";

/// The nth event of a source carries n, so the sum tells a whole prefix from any other set of that size.
std::string eventOf(std::size_t source, std::size_t number) {
  return fmt::format(R"({{"t": {}, "source": {}, "n": {}}})", number * 20'000, source, number);
}

using EventCounts = std::map<std::int64_t, std::int64_t>;

class SimulatedCluster {
 public:
  explicit SimulatedCluster(std::uint64_t seed) : random_(seed) {
    log::setLevel(log::Level::Error);
    head_ = start({Role::Coordinator, Role::Overlord, Role::Broker});
    start({Role::Worker});
  }
  SimulatedCluster(const SimulatedCluster&) = delete;
  SimulatedCluster& operator=(const SimulatedCluster&) = delete;
  ~SimulatedCluster() { runtime_.shutDown(); }

  NodeInfo start(std::set<Role> roles) {
    const auto folder = folder_.path() / std::to_string(++nodes_);
    std::filesystem::create_directory(folder);
    auto node =
        startNode(services_,
                  {.roles = std::move(roles), .dataFolder = folder, .dial = [this] { return head_.member; }});
    pass(100ms);
    return node;
  }

  void pass(Millis time) { runtime_.simulate(time); }
  void loseOneIn(std::uint64_t messages) { lossRate_ = messages; }
  MemoryKafka& kafka() { return *kafka_; }

  void supervise() {
    const auto spec = fmt::format(
        R"({{"type": "kafka", {}, "tuningConfig": {{"maxRowsInMemory": 10}}, "ioConfig": {{"topic": "events",
        "inputFormat": {{"type": "json"}}, "consumerProperties": {{"bootstrap.servers": "memory"}},
        "useEarliestOffset": true, "taskDuration": "PT20S"}}}})",
        kSchema);
    client_.ask(head_.overlord, PostSupervisor{{{"events", {"events"}}, spec}});
  }

  void produce() {
    const auto partition = random_.next() % kafka_->partitionCount();
    kafka_->produce(partition, eventOf(partition, kafka_->messageCount(partition) + 1));
  }

  TaskId load(std::size_t source, std::size_t events, bool appends) {
    std::string lines;
    for (std::size_t number = 1; number <= events; ++number) {
      lines += eventOf(source, number) + '\n';
    }
    const auto spec = fmt::format(
        R"({{"type": "index", "spec": {{{}, "ioConfig": {{"inputSource": {{"type": "inline", "data": {}}},
        "inputFormat": {{"type": "json"}}, "appendToExisting": {}}}}}}})",
        kSchema, JsonWriter().text(lines).take(), appends);
    return client_.ask(head_.overlord,
                       PostTask{{describeTask(spec, IngestContext::kDefaultMaxTimeChunks), spec}});
  }

  TaskState stateOf(const TaskId& task) { return client_.ask(head_.overlord, GetTask{task}).state; }

  std::string logOf(const TaskId& task) { return client_.ask(head_.overlord, GetTask{task}).progress.log; }

  bool hasCompacted() {
    return std::ranges::any_of(client_.ask(head_.overlord, ListTasks{}), [](const ListedTask& listed) {
      return listed.task.isAutomatic && listed.task.state == TaskState::Succeeded;
    });
  }

  int segmentsServedBy(const NodeInfo& node) {
    return std::stoi(client_.ask(node.historical, GetStatus{}).at(0).second);
  }

  StreamProgress progress() {
    return client_.ask(head_.overlord, GetSupervisor{{"events"}}).progress.value_or(StreamProgress());
  }

  /// By source. Checks that each source's events are a prefix, with none twice.
  EventCounts count() {
    auto query =
        native::readQuery(R"({"queryType": "groupBy", "dataSource": "events", "intervals": "1970/1971",
        "dimensions": [{"dimension": "source", "outputType": "LONG"}],
        "aggregations": [{"type": "longSum", "name": "events", "fieldName": "events"},
                         {"type": "longSum", "name": "n", "fieldName": "n"}]})");
    const CursorId cursor{++queries_};
    client_.ask(head_.broker, OpenQuery{query.plan, {client_.actor(), 10s}, cursor});
    EventCounts counts;
    for (const auto& [table, origin] : client_.ask(head_.broker, FetchRows{cursor}).rows) {
      for (std::size_t row = 0; row < table.rows; ++row) {
        const auto cell = [&, &rows = table](std::string_view name) {
          return rows.find(name)->readAll().longs[row];
        };
        REQUIRE(cell("n") == cell("events") * (cell("events") + 1) / 2);
        counts[cell("source")] = cell("events");
      }
    }
    return counts;
  }

  EventCounts produced() {
    EventCounts counts;
    for (std::size_t partition = 0; partition < kafka_->partitionCount(); ++partition) {
      counts[static_cast<std::int64_t>(partition)] =
          static_cast<std::int64_t>(kafka_->messageCount(partition));
    }
    return counts;
  }

 private:
  /// The test's own questions always get through. So does the start of a peon, which if repeated fences the
  /// first as a crash would.
  bool loses(std::string_view message) {
    static const std::set<std::string_view> kSpared{
        "OpenQuery",     "OpenFragment",   "FetchRows",       "PostTask",    "GetTask",
        "GetSupervisor", "OpenTables",     "ListSupervisors", "GetProgress", "StartLoad",
        "StartStream",   "PostSupervisor", "ListTasks"};
    return lossRate_ > 0 && !kSpared.contains(message) && random_.next() % lossRate_ == 0;
  }

  TemporaryFolder folder_;
  MemoryFileSystem files_;
  MemoryBudget memory_{kGiB};
  std::unique_ptr<DeepStorage> deepStorage_ = openFolderStorage(files_, "/deep");
  Random random_;
  CommonIdCache idCache_{memory_};
  std::uint64_t lossRate_ = 0;
  std::uint64_t queries_ = 0;
  Runtime runtime_{{Runtime::Options::Mode::Simulated, [this](auto message) { return loses(message); }}};
  std::shared_ptr<MemoryKafka> kafka_ = std::make_shared<MemoryKafka>();
  Services services_{runtime_,
                     memory_,
                     files_,
                     *deepStorage_,
                     random_,
                     idCache_,
                     [this](const KafkaSource&) { return kafka_; },
                     "/spill"};
  Client client_{runtime_};
  int nodes_ = 0;
  NodeInfo head_;
};

TEST_CASE("A stream's totals never dip or double while messages between actors are lost") {
  const auto seed = GENERATE(1, 2, 3, 4);
  CAPTURE(seed);
  SimulatedCluster cluster(seed);
  cluster.start({Role::Historical});
  cluster.start({Role::Historical});
  cluster.kafka().addPartition();
  cluster.kafka().addPartition();
  cluster.loseOneIn(20);
  cluster.supervise();

  EventCounts before;
  for (int step = 0; step < 600; ++step) {
    if (step == 200) {
      cluster.kafka().addPartition();
    }
    cluster.produce();
    cluster.pass(500ms);
    auto counts = cluster.count();
    for (const auto& [partition, count] : before) {
      REQUIRE(counts[partition] >= count);
    }
    before = counts;
  }
  CHECK(cluster.progress().published.at({"events", 0}).value > 0);

  cluster.loseOneIn(0);
  cluster.pass(6min);
  CHECK(cluster.count() == cluster.produced());
  CHECK(cluster.hasCompacted());
  const auto progress = cluster.progress();
  CHECK(progress.published == progress.offsets);
  CHECK(progress.rowsInMemory + progress.rowsPersisted + progress.rowsSealed == 0);
}

TEST_CASE("A peon keeps published rows queryable until there is a historical") {
  SimulatedCluster cluster(1);
  cluster.kafka().addPartition();
  cluster.supervise();
  for (int step = 0; step < 60; ++step) {
    cluster.produce();
    cluster.pass(1s);
  }
  CHECK(cluster.progress().rowsSealed > 0);
  CHECK(cluster.count() == cluster.produced());

  cluster.start({Role::Historical});
  cluster.pass(1s);
  CHECK(cluster.progress().rowsSealed == 0);
  CHECK(cluster.count() == cluster.produced());
}

TEST_CASE("A replace is one step, and has been taken when its task says so") {
  const auto seed = GENERATE(1, 2, 3, 4);
  CAPTURE(seed);
  SimulatedCluster cluster(seed);
  const auto first = cluster.start({Role::Historical});
  const auto second = cluster.start({Role::Historical});
  cluster.loseOneIn(10);
  EventCounts before;
  for (std::int64_t source = 1; source <= 4; ++source) {
    const bool appends = source == 3;
    auto after = appends ? before : EventCounts();
    after[source] = 500;
    const auto task = cluster.load(source, 500, appends);
    // An hour, because a historical waits minutes for each load whose message was lost.
    for (int step = 0; step < 18'000 && cluster.stateOf(task) == TaskState::Running; ++step) {
      const auto counts = cluster.count();
      REQUIRE((counts == before || counts == after));
      cluster.pass(200ms);
    }
    INFO(cluster.logOf(task));
    REQUIRE(cluster.stateOf(task) == TaskState::Succeeded);
    REQUIRE(cluster.count() == after);
    before = after;
  }
  cluster.loseOneIn(0);
  cluster.pass(2min);
  CHECK(cluster.segmentsServedBy(first) + cluster.segmentsServedBy(second) == 3);
}

TEST_CASE("The segments of a lost historical are named as missing until another has them") {
  SimulatedCluster cluster(1);
  const auto first = cluster.start({Role::Historical});
  cluster.load(1, 500, false);
  cluster.pass(1s);
  REQUIRE(cluster.count() == EventCounts{{1, 500}});

  stopActor(first.historical);
  cluster.pass(10ms);
  CHECK_FAILS(cluster.count(), Unavailable, "events_1970-01-01T00:00:00.000Z");

  cluster.start({Role::Historical});
  CHECK(cluster.count() == EventCounts{{1, 500}});
}

}  // namespace
}  // namespace henge::test
