// Whole clusters on CAF's test scheduler: no threads, simulated time, and messages lost by a seed.
#pragma once

#include "actors/node/node.hpp"
#include "actors/overlord/overlord.hpp"
#include "actors/runtime/simulator.hpp"
#include "base/log.hpp"
#include "ingest/task/task.hpp"
#include "query/native/native_query.hpp"
#include "tests/actors/client.hpp"
#include "tests/actors/memory_kafka.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/memory_file_system.hpp"
#include "tests/support/temporary_folder.hpp"

namespace henge::test {

inline constexpr std::string_view kSchema =
    R"("dataSchema": {"dataSource": "events", "timestampSpec": {"column": "t"},
    "dimensionsSpec": {"dimensions": [{"type": "long", "name": "source"}]},
    "metricsSpec": [{"type": "count", "name": "events"}, {"type": "longSum", "name": "n", "fieldName": "n"}],
    "granularitySpec": {"segmentGranularity": "hour", "queryGranularity": "minute"}})";

/// The nth event of a source carries n, so the sum tells a whole prefix from any other set of that size.
inline std::string eventOf(std::size_t source, std::size_t number) {
  return fmt::format(R"({{"t": {}, "source": {}, "n": {}}})", number * 20'000, source, number);
}

using EventCounts = std::map<std::int64_t, std::int64_t>;

/// Pushes one source's events in order, each under its own key until it is acknowledged.
class Pusher final : public Actor {
 public:
  using Speaks = Protocol<>;

  /// `overlord` may come to name another.
  Pusher(const Ref<OverlordProtocol>& overlord, std::int64_t source, std::int64_t events,
         EventCounts& acknowledged)
      : overlord_(overlord), source_(source), events_(events), acknowledged_(acknowledged[source]) {}

  void start() override {
    request(
        overlord_, FindPushPeons{"events"},
        [this](Result<PushPeons> peons) {
          peons.ok() && !peons.value().leaders.empty() ? push(peons.value().leaders) : goOn();
        },
        1s);
  }

  [[nodiscard]] Status status() const override { return {}; }

 private:
  void push(const std::vector<Ref<StreamPeonProtocol>>& leaders) {
    const auto event = eventOf(source_, acknowledged_ + 1);
    const auto key = pushKeyOf(event);
    const MessageBatch events{.messages = {{{0}, static_cast<std::uint32_t>(event.size())}},
                              .payloads = Blob(event + std::string(kInputPadding, ' ')),
                              .push = PushHead{true, key}};
    const auto answered = [this](Result<PushOutcome> outcome) {
      acknowledged_ += outcome.ok() ? static_cast<std::int64_t>(outcome.value().sent) : 0;
      goOn();
    };
    request(leaders[groupOf(key, static_cast<std::uint32_t>(leaders.size()))], Push{events}, answered, 2s);
  }

  void goOn() {
    if (acknowledged_ < events_) {
      after(300ms, [this] { start(); });
    }
  }

  const Ref<OverlordProtocol>& overlord_;
  std::int64_t source_;
  std::int64_t events_;
  std::int64_t& acknowledged_;
};

/// A worker with a disk of its own.
struct Machine {
  explicit Machine(const Services& shared)
      : services{shared.runtime,        shared.memory,     disk,
                 shared.deepStorage,    shared.random,     shared.idCache,
                 shared.connectToKafka, shared.spillFolder} {}

  MemoryFileSystem disk;
  Services services;
  /// Null while it is off.
  std::optional<NodeInfo> node;
};

class SimulatedCluster : private Simulator {
 public:
  /// The roles that are `apart` each have a node of their own, and so can be stopped.
  explicit SimulatedCluster(std::uint64_t seed, std::size_t workers = 1, const std::set<Role>& apart = {})
      : random_(seed) {
    log::setLevel(log::Level::Error);
    std::set roles{Role::Coordinator, Role::Overlord, Role::Broker};
    std::erase_if(roles, [&](Role role) { return apart.contains(role); });
    head_ = start(roles);
    for (const auto role : apart) {
      startApart(role);
    }
    while (machines_.size() < workers) {
      switchOn(machines_.emplace_back(services_));
    }
  }
  SimulatedCluster(const SimulatedCluster&) = delete;
  SimulatedCluster& operator=(const SimulatedCluster&) = delete;
  ~SimulatedCluster() override { runtime_.shutDown(); }

  NodeInfo start(std::set<Role> roles) {
    const auto folder = folder_.path() / std::to_string(++nodes_);
    std::filesystem::create_directory(folder);
    auto node = startNode(
        services_, {.roles = std::move(roles), .dataFolder = folder, .seeds = {.neighbour = head_.member}});
    pass(100ms);
    return node;
  }

  void startApart(Role role) {
    const auto& node = apart_[role] = start({role});
    head_.overlord = node.overlord ? node.overlord : head_.overlord;
  }

  void stopApart(Role role) {
    const auto& node = apart_.at(role);
    for (const auto& actor :
         {node.member.address, node.overlord.address, node.coordinator.address, node.metadata.address}) {
      post(actor, &Actor::stop);
    }
    pass(0ms);
  }

  [[nodiscard]] const NodeInfo& nodeApart(Role role) const { return apart_.at(role); }

  /// One that is on no node, and so knows only the directories that the test gives it.
  void spawnOverlord(Position term = {}) { head_.overlord = runtime_.spawn<Overlord>(services_, term); }

  template <class P, class Message>
  auto ask(const Ref<P>& actor, const Message& message) {
    return client_.ask(actor, message);
  }

  Record commit(Change change) {
    return client_.ask(apart_.at(Role::Coordinator).metadata, services_.commitOf(std::move(change)));
  }

  void switchOn(Machine& machine) {
    pass(0ms);
    machine.disk.losePower();
    machine.node =
        startNode(machine.services,
                  {.roles = {Role::Worker}, .dataFolder = "/data", .seeds = {.neighbour = head_.member}});
    pass(100ms);
  }

  void switchOff(Machine& machine) {
    const auto node = std::exchange(machine.node, std::nullopt).value();
    machine.disk.failAfter(0);
    stopActor(node.worker);
    stopActor(node.member);
  }

  /// Runs `action` just before the next such message is sent.
  void justBefore(std::string message, std::function<void()> action) {
    traps_[std::move(message)] = std::move(action);
  }

  Machine& machine(std::size_t number) { return machines_.at(number); }
  std::uint64_t draw(std::uint64_t below) { return random_.next() % below; }

  void pass(Millis time) { runtime_.simulate(time); }
  void loseOneIn(std::uint64_t messages) { lossRate_ = messages; }
  /// Requests of that type, and their answers.
  void loseEvery(std::string message) { alwaysLost_ = std::move(message); }
  MemoryKafka& kafka() { return *kafka_; }

  void supervise(StreamKind kind = StreamKind::Kafka, std::uint64_t groups = 1, std::uint64_t replicas = 1) {
    const auto* source = R"("topic": "events", "consumerProperties": {"bootstrap.servers": "memory"},
        "useEarliestOffset": true,)";
    const bool isKafka = kind == StreamKind::Kafka;
    const auto spec = fmt::format(
        R"({{"type": "{}", {}, "tuningConfig": {{"maxRowsInMemory": 10}}, "ioConfig": {{{}
        "inputFormat": {{"type": "json"}}, "taskDuration": "PT20S", "taskCount": {}, "replicas": {}}}}})",
        isKafka ? "kafka" : "push", kSchema, isKafka ? source : "", groups, replicas);
    client_.ask(head_.overlord, PostSupervisor{readStreamSpec(spec).supervisor});
  }

  template <class Message>
  auto askOverlord(const Message& message) {
    return client_.ask(head_.overlord, message);
  }

  void reset() { client_.ask(head_.overlord, ResetSupervisor{{"events"}, {.forgetsAll = true}}); }

  void startPusher(std::int64_t source, std::int64_t events) {
    runtime_.spawn<Pusher>(head_.overlord, source, events, acknowledged_);
  }

  [[nodiscard]] const EventCounts& acknowledged() const { return acknowledged_; }

  std::vector<GroupReport> groups() { return client_.ask(head_.overlord, GetSupervisor{{"events"}}).groups; }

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
  void send(const Transit& transit) override {
    if (transit.message.empty() || !loses(transit.message)) {
      transit.arrive();
    }
  }

  /// The test's own questions always get through. So does the start of a peon, which if repeated fences the
  /// first as a crash would.
  bool loses(std::string_view message) {
    static const std::set<std::string_view> kSpared{
        "OpenQuery",     "OpenFragment",   "FetchRows",       "PostTask",    "GetTask",
        "GetSupervisor", "OpenTables",     "ListSupervisors", "GetProgress", "StartLoad",
        "StartStream",   "PostSupervisor", "ListTasks",       "LendLiveRows"};
    if (const auto trap = traps_.extract(std::string(message))) {
      trap.mapped()();
    }
    return message == alwaysLost_ ||
           (lossRate_ > 0 && !kSpared.contains(message) && random_.next() % lossRate_ == 0);
  }

  TemporaryFolder folder_;
  MemoryFileSystem files_;
  MemoryBudget memory_{kGiB};
  std::unique_ptr<DeepStorage> deepStorage_ = openFolderStorage(files_, "/deep");
  Random random_;
  CommonIdCache idCache_{memory_};
  std::uint64_t lossRate_ = 0;
  std::string alwaysLost_;
  std::uint64_t queries_ = 0;
  std::map<std::string, std::function<void()>> traps_;
  Runtime runtime_{{Runtime::Options::Mode::Simulated, this}};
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
  std::deque<Machine> machines_;
  EventCounts acknowledged_;
  int nodes_ = 0;
  NodeInfo head_;
  std::map<Role, NodeInfo> apart_;
};

}  // namespace henge::test
