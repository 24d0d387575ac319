#include "tests/simulation/run.hpp"

#include <fmt/ranges.h>

#include "tests/simulation/faults.hpp"
#include "tests/simulation/readers.hpp"

namespace henge::simulation {
namespace {

constexpr Millis kSettlingPatience = 4min;

/// One supervisor's, with its clients.
struct Datasource {
  Datasource(World& world, Cluster& cluster, const Faults& faults, StreamKind kind)
      : ledger(kind == StreamKind::Kafka ? "read" : "pushed", faults.worstHarm() == Harm::LostLiveRows),
        readers(world, cluster, ledger),
        writers(world, cluster, ledger, readers, kind, !faults.areNone()) {}

  Ledger ledger;
  Readers readers;
  Writers writers;
};

class Run {
 public:
  explicit Run(World& world) : world_(world) {}

  void play() {
    begin();
    faults_.start({&datasources_[0].writers, &datasources_[1].writers});
    const auto duration = world_.dice.between(15s, 50s);
    // A job that waits for deep storage holds up pass(), but not this.
    world_.scheduler.after(duration, [this] { stopFaultsAndWriters(); });
    pass(duration);
    settle();
    const auto before = answersOfAllBrokers();
    replaceMachines();
    if (answersOfAllBrokers() != before) {
      fail(ErrorKind::Internal, "Machines that have only deep storage give other answers");
    }
    await("Files that nothing refers to stay in deep storage", [&] { return findStrayFiles(); });
  }

 private:
  /// What is not yet as it should be.
  using Lack = std::optional<std::string>;

  void pass(Millis time) {
    world_.scheduler.pass(time);
    if (world_.scheduler.problem()) {
      fail(ErrorKind::Cancelled, "The simulation has ended");
    }
  }

  void await(std::string_view otherwise, const std::function<Lack()>& check) {
    const auto deadline = world_.scheduler.now() + kSettlingPatience;
    for (auto lack = check(); lack; lack = check()) {
      if (world_.scheduler.now() > deadline) {
        fail(ErrorKind::Internal, "{}: {}", otherwise, *lack);
      }
      pass(1s);
    }
  }

  template <class T>
  T waitFor(const std::function<void(std::function<void(T)>)>& ask) {
    const auto answer = std::make_shared<std::optional<T>>();
    ask([answer](T value) { answer->emplace(std::move(value)); });
    while (!*answer) {
      pass(20ms);
    }
    return std::move(**answer);
  }

  void begin() {
    for (auto& datasource : datasources_) {
      datasource.writers.supervise();
    }
    await("The cluster does not start", [&] { return findBusyWriters(); });
    answersOfAllBrokers();
    for (auto& datasource : datasources_) {
      datasource.readers.mayFail = faults_.worstHarm() != Harm::None;
      datasource.writers.start();
      datasource.readers.start();
    }
  }

  void stopFaultsAndWriters() {
    faults_.stop();
    for (auto& datasource : datasources_) {
      datasource.writers.stop();
    }
  }

  void settle() {
    await("The cluster does not recover", [&] {
      const auto isOff = [](const Machine& machine) { return machine.process == nullptr; };
      if (!faults_.areMended() || std::ranges::any_of(cluster_.machines, isOff)) {
        return Lack("a machine or a role does not start");
      }
      const auto busy = findBusyWriters();
      const auto unpublished = findUnpublished();
      return busy ? busy : unpublished;
    });
    world_.note("recoveries");
  }

  void replaceMachines() {
    for (auto& datasource : datasources_) {
      datasource.readers.mayFail = true;
    }
    cluster_.replaceAllMachines();
    pass(1s);
  }

  [[nodiscard]] Lack findBusyWriters() const {
    for (const auto& datasource : datasources_) {
      if (!datasource.writers.isIdle()) {
        return fmt::format("a push, task or spec of [{}] gets no final answer",
                           datasource.ledger.datasource());
      }
    }
    return std::nullopt;
  }

  std::optional<Catalog> readCatalog() {
    auto news = waitFor<Result<CatalogNews>>(
        [&](auto then) { cluster_.askLeader(&NodeInfo::metadata, FollowCatalog{}, std::move(then)); });
    if (!news.ok()) {
      return std::nullopt;
    }
    Catalog catalog;
    catalog.apply(news.value().records.at(0));
    return catalog;
  }

  Lack findUnpublished() {
    const auto catalog = readCatalog();
    if (!catalog) {
      return "no coordinator answers";
    }
    for (const auto& [id, supervisor] : catalog->supervisors) {
      // A request to suspend that timed out may have taken effect after the one to resume.
      if (supervisor.suspended) {
        cluster_.askLeader(&NodeInfo::overlord, SuspendSupervisor{{id, false}}, [](const Result<Done>&) {});
        return "a supervisor stays suspended";
      }
    }
    Offsets published;
    for (const auto& [key, stream] : catalog->streams) {
      if (stream.log) {
        return "pushes are not published";
      }
      published.insert(stream.offsets.begin(), stream.offsets.end());
    }
    for (const auto& [partition, marks] : surveyNow(*cluster_.kafka).partitions) {
      if (published[partition] != marks.latest) {
        return fmt::format("partition {} is not published to its end", partition.number);
      }
    }
    return std::nullopt;
  }

  /// By datasource, once all brokers give the same, with all of Kafka's messages.
  std::vector<Seen> answersOfAllBrokers() {
    std::vector<Seen> answers;
    for (auto& datasource : datasources_) {
      await("A broker does not recover", [&] { return findBrokerNotReady(); });
      std::set<std::optional<Seen>> given;
      await("The brokers do not agree", [&] {
        given = askAllBrokers(datasource.readers);
        return given.size() == 1 && *given.begin() ? Lack() : Lack(datasource.ledger.datasource());
      });
      answers.push_back(**given.begin());
      datasource.ledger.noteAllPublished();
      datasource.ledger.check(answers.back(), {datasource.ledger.tick()});
    }
    return answers;
  }

  Lack findBrokerNotReady() {
    for (const auto* process : cluster_.processes(Role::Broker)) {
      const auto ready = waitFor<Result<Done>>(
          [&](auto then) { cluster_.ask(*process, process->node().broker, CheckReady{}, std::move(then)); });
      if (!ready.ok()) {
        return ready.error().what();
      }
    }
    return std::nullopt;
  }

  std::set<std::optional<Seen>> askAllBrokers(Readers& readers) {
    std::set<std::optional<Seen>> answers;
    for (const auto* process : cluster_.processes(Role::Broker)) {
      answers.insert(
          waitFor<std::optional<Seen>>([&](auto then) { readers.ask(*process, std::move(then)); }));
    }
    return answers;
  }

  Lack findStrayFiles() {
    const auto catalog = readCatalog();
    if (!catalog) {
      return "no coordinator answers";
    }
    std::set<std::string> named;
    for (const auto& [id, segment] : catalog->segments) {
      named.insert(segment.file.key);
    }
    auto keys = cluster_.filesInDeepStorage("segments");
    std::erase_if(keys,
                  [&](const auto& key) { return named.contains(key) || catalog->attachments.contains(key); });
    return keys.empty() ? Lack() : fmt::format("{}", fmt::join(keys, ", "));
  }

  World& world_;
  Cluster cluster_{world_};
  Faults faults_{world_, cluster_};
  std::array<Datasource, 2> datasources_{Datasource(world_, cluster_, faults_, StreamKind::Kafka),
                                         Datasource(world_, cluster_, faults_, StreamKind::Push)};
};

}  // namespace

Outcome runSeed(std::uint64_t seed, bool traces) {
  World world(seed, traces);
  Run run(world);
  world.scheduler.runAs(0, [&] { run.play(); });
  Outcome outcome{world.scheduler.problem(), world.fingerprint(), world.tally()};
  outcome.tally["steps"] = world.scheduler.steps();
  outcome.tally["simulated seconds"] = world.scheduler.now().time_since_epoch() / 1s;
  return outcome;
}

}  // namespace henge::simulation
