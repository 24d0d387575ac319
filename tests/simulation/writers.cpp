#include "tests/simulation/writers.hpp"

#include <ranges>

#include "base/iso_time.hpp"
#include "ingest/task/task.hpp"

namespace henge::simulation {
namespace {

constexpr std::size_t kMostPartitions = 4;
/// Streams write to the hours before it.
constexpr int kFirstOwnHour = 3;

std::string intervalOf(int hour) {
  return formatInterval({Timestamp(hour * 1h), Timestamp((hour + 1) * 1h)});
}

}  // namespace

/// A task that exists already is one whose answer was lost.
template <class Message>
void Writers::insist(const Message& message, const Action& then) {
  ++underWay_;
  cluster_.askLeader(&NodeInfo::overlord, message, [this, message, then](const auto& answer) {
    if (answer.ok() || std::string_view(answer.error().what()).ends_with("already exists")) {
      --underWay_;
      then();
      return;
    }
    if (!isTransient(answer.error()) && answer.error().kind() != ErrorKind::Conflict) {
      throw Error(answer.error());
    }
    world_.scheduler.after(500ms, [this, message, then] {
      --underWay_;
      insist(message, then);
    });
  });
}

void Writers::supervise() {
  auto& dice = world_.dice;
  const bool isKafka = kind_ == StreamKind::Kafka;
  const auto* topic =
      R"("topic": "events", "consumerProperties": {"bootstrap.servers": "memory"}, "useEarliestOffset": true,)";
  const auto seconds = 3 + dice.below(12);
  const auto groups = 1 + dice.below(2);
  const auto replicas = 1 + dice.below(3);
  const auto spec = fmt::format(
      R"({{"type": "{}", {}, "tuningConfig": {{"maxRowsInMemory": 6}}, "ioConfig": {{{}
      "inputFormat": {{"type": "json"}}, "taskDuration": "PT{}S", "taskCount": {}, "replicas": {}}}}})",
      isKafka ? "kafka" : "push", ledger_.schema(), isKafka ? topic : "", seconds, groups, replicas);
  world_.note("specs posted", fmt::format("{}: {} groups of {}", ledger_.datasource(), groups, replicas));
  insist(PostSupervisor{readStreamSpec(spec).supervisor}, [] {});
}

void Writers::suspendFor(Millis time) {
  ++underWay_;
  const SupervisorId id{ledger_.datasource()};
  insist(SuspendSupervisor{{id, true}}, [this, id, time] {
    world_.scheduler.after(time,
                           [this, id] { insist(SuspendSupervisor{{id, false}}, [this] { --underWay_; }); });
  });
}

void Writers::start() {
  if (kind_ == StreamKind::Kafka) {
    produce();
  } else {
    for (const bool hasKeys : {true, true, false}) {
      pushNext(ledger_.addSource(Source::Kind::Pusher), hasKeys);
    }
  }
  world_.scheduler.after(world_.dice.between(0ms, 30s), [this] { load(); });
}

void Writers::produce() {
  auto& dice = world_.dice;
  if (isStopped_) {
    return;
  }
  if (partitions_.size() < 2 || (partitions_.size() < kMostPartitions && dice.oneIn(50))) {
    cluster_.kafka->addPartition();
    partitions_.push_back(ledger_.addSource(Source::Kind::Partition));
  }
  const auto partition = dice.below(partitions_.size());
  for (auto events = 1 + dice.below(3); events > 0; --events) {
    cluster_.kafka->produce(partition, ledger_.addEvent(partitions_[partition], anyHour()));
    world_.note("messages produced");
  }
  world_.scheduler.after(dice.between(0ms, 1500ms), [this] { produce(); });
}

void Writers::pushNext(std::size_t source, bool hasKeys) {
  if (isStopped_) {
    return;
  }
  PushTry next{source, ledger_.source(source).events.size(), {}};
  std::string payloads;
  for (auto events = 1 + world_.dice.below(3); events > 0; --events) {
    const auto event = ledger_.addEvent(source, anyHour());
    next.batch.messages.push_back({{0}, static_cast<std::uint32_t>(event.size())});
    payloads += event;
  }
  next.batch.push = hasKeys ? PushHead{true, pushKeyOf(payloads)} : PushHead();
  next.batch.payloads = Blob(payloads.append(kInputPadding, ' '));
  ++underWay_;
  push(next);
}

void Writers::push(const PushTry& push) {
  const auto* process = cluster_.anyProcess();
  const auto tryLater = [this, push] { world_.scheduler.after(500ms, [this, push] { this->push(push); }); };
  if (process == nullptr) {
    tryLater();
    return;
  }
  const auto found = [this, push, process, tryLater](Result<PushPeons> peons) {
    if (!peons.ok() || peons.value().leaders.empty()) {
      tryLater();
      return;
    }
    const auto& leaders = peons.value().leaders;
    const auto key = push.batch.pushKey();
    const auto& leader =
        key ? leaders[groupOf(*key, static_cast<std::uint32_t>(leaders.size()))] : world_.dice.among(leaders);
    cluster_.ask(*process, leader, Push{push.batch}, std::bind_front(&Writers::hear, this, push),
                 world_.dice.between(1s, 15s));
  };
  cluster_.ask(*process, process->directory.find(&NodeInfo::overlord), FindPushPeons{ledger_.datasource()},
               found, 5s);
}

/// A push with a key is sent until it is acknowledged. One without is sent once.
void Writers::hear(const PushTry& push, Result<PushOutcome> outcome) {
  using enum PushOutcome::Verdict;
  const bool hasKey = push.batch.pushKey().has_value();
  const bool mayBeStored = !outcome.ok() && isTransient(outcome.error());
  const bool lacksRoom = !outcome.ok() && outcome.error().kind() == ErrorKind::ResourceLimit;
  const auto verdict = mayBeStored || lacksRoom ? Busy : outcome.value().verdict;
  const bool isTaken = verdict == Taken || verdict == TakenBefore;
  if (verdict == KeyReused || (isTaken && outcome.value().sent != push.batch.messages.size())) {
    fail(ErrorKind::Internal, "A push of source {} was taken for another", push.source);
  }
  world_.note(isTaken ? "pushes acknowledged" : "pushes not acknowledged",
              fmt::format("from event {} of source {}", push.firstEvent, push.source));
  if (!isTaken && hasKey) {
    world_.scheduler.after(500ms, [this, push] { this->push(push); });
    return;
  }
  for (auto& event : ledger_.source(push.source).events | std::views::drop(push.firstEvent)) {
    event.acknowledged = isTaken ? ledger_.tick() : kNever;
    event.isRefused = !isTaken && !mayBeStored;
  }
  if (world_.dice.oneIn(4)) {
    readers_.askEveryBroker();
  }
  --underWay_;
  world_.scheduler.after(world_.dice.between(0ms, 3s),
                         [this, source = push.source, hasKey] { pushNext(source, hasKey); });
}

void Writers::load() {
  if (isStopped_) {
    return;
  }
  const bool appends = world_.dice.oneIn(3);
  const auto source = ledger_.addSource(appends ? Source::Kind::Append : Source::Kind::Replace);
  const auto ownHour = kFirstOwnHour + static_cast<int>(source);
  const auto hour = anyHour();
  auto lines = ledger_.addEvent(source, ownHour);
  for (int row = 0; row < 4; ++row) {
    lines += '\n' + ledger_.addEvent(source, hour);
  }
  const TaskId id{fmt::format("{}-{}", ledger_.datasource(), source)};
  const auto spec = fmt::format(
      R"({{"type": "index", "id": "{}", "spec": {{{}, "ioConfig": {{"inputFormat": {{"type": "json"}},
      "inputSource": {{"type": "inline", "data": {}}}, "appendToExisting": {}}}}}}})",
      id.value, ledger_.schema(fmt::format(R"(["{}", "{}"])", intervalOf(hour), intervalOf(ownHour))),
      JsonWriter().text(lines).take(), appends);
  world_.note(appends ? "appends posted" : "overwrites posted", fmt::format("{} of hour {}", id.value, hour));
  insist(PostTask{{describeTask(spec, IngestContext::kDefaultMaxTimeChunks), spec}}, [this, id, source] {
    ledger_.source(source).submitted = ledger_.tick();
    ++underWay_;
    follow(id, source);
  });
  world_.scheduler.after(world_.dice.between(0ms, 30s), [this] { load(); });
}

void Writers::follow(const TaskId& task, std::size_t source) {
  cluster_.askLeader(&NodeInfo::overlord, GetTask{task}, [this, task, source](Result<TaskEntry> entry) {
    auto& load = ledger_.source(source);
    const auto now = ledger_.tick();
    const bool isUnknown =
        !entry.ok() && (isTransient(entry.error()) || entry.error().kind() == ErrorKind::NotFound);
    if (!isUnknown && entry.value().attempts > 0) {
      load.begun = std::min(load.begun, now);
    }
    if (isUnknown || entry.value().state == TaskState::Running) {
      world_.scheduler.after(world_.dice.between(0ms, 500ms), [this, task, source] { follow(task, source); });
      return;
    }
    const bool hasFailed = entry.value().state == TaskState::Failed;
    if (hasFailed && !mayFailTasks_) {
      fail(ErrorKind::Internal, "Task [{}] failed without a fault: {}", task.value, entry.value().error);
    }
    world_.note(hasFailed ? "loads failed" : "loads succeeded", task.value + ' ' + entry.value().error);
    for (auto& event : load.events) {
      event.acknowledged = hasFailed ? kNever : now;
      event.isRefused = hasFailed;
    }
    readers_.askEveryBroker();
    --underWay_;
  });
}

}  // namespace henge::simulation
