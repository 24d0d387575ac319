// Machines, each with a disk and at most one process, around one deep storage, Kafka and ZooKeeper.
#pragma once

#include "actors/node/node.hpp"
#include "tests/actors/memory_kafka.hpp"
#include "tests/simulation/faulty_files.hpp"
#include "tests/simulation/journal_audit.hpp"
#include "tests/simulation/memory_election.hpp"
#include "tests/simulation/world.hpp"
#include "tests/support/memory_file_system.hpp"
#include "tests/support/temporary_folder.hpp"

namespace henge::simulation {

/// Sends clients' requests from inside a process, as the HTTP gateway does.
class Door final : public Actor {
 public:
  using Speaks = DirectoryUser;

  explicit Door(std::function<void(Directory)> told) : told_(std::move(told)) {}
  void on(DirectoryChanged message) { told_(std::move(message.directory)); }
  [[nodiscard]] Status status() const override { return {}; }

 private:
  std::function<void(Directory)> told_;
};

/// One run of `henge serve`. It stays in memory after its end, since its jobs may still refer to it.
struct Process {
  ProcessNumber number = 0;
  FaultyFiles disk;
  FaultyFiles deepFolder;
  MemoryBudget memory{kGiB};
  CommonIdCache idCache{memory};
  std::unique_ptr<DeepStorage> deepStorage{};
  std::optional<Services> services{};
  Ref<DirectoryUser> door{};
  Ref<MemberProtocol> member{};
  Directory directory{};

  /// As its directory has it.
  [[nodiscard]] NodeInfo node() const;
};

struct Machine {
  Endpoint address;
  /// Only RocksDB's files are really in it. The others are on `disk`, under the same path.
  Path dataFolder;
  std::set<Role> roles{};
  std::unique_ptr<test::MemoryFileSystem> disk = std::make_unique<test::MemoryFileSystem>();
  FileFaults diskFaults{};
  FileFaults deepFaults{};
  int zookeeperOutages = 0;
  /// Null while it is off.
  Process* process = nullptr;
  /// Its process is frozen inside a job, whose stack keeps it from being ended.
  bool isStalled = false;

  /// What it loses before its next start.
  bool hasLostPower = false;
  bool hasLostCaches = false;
};

class Cluster {
 public:
  /// Deals out the roles by the dice, and starts the machines.
  explicit Cluster(World& world);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  /// Does nothing to one that is off. It is started again after `outage`.
  void kill(Machine& machine, bool losesPower, Millis outage);
  /// Also of deep storage.
  void cutAllPower(Millis longestOutage);
  /// Leaves nothing but deep storage.
  void replaceAllMachines();

  /// Those that run, with the role if one is given.
  [[nodiscard]] std::vector<Process*> processes(std::optional<Role> role = {}) const;
  /// Null if no process has the role.
  Process* anyProcess(std::optional<Role> role = {});
  /// Whether its coordinator was replaced so lately that the process need not know yet.
  [[nodiscard]] bool mayBeUnaware(const Process& process) const;
  [[nodiscard]] std::vector<std::string> filesInDeepStorage(const std::string& folder);

  /// `then` is called once, also if the process dies.
  template <class P, class Message>
  void ask(const Process& from, const Ref<P>& to, Message message, Callback<typename Message::Answer> then,
           Millis timeout = kRequestTimeout) {
    using Answer = Result<typename Message::Answer>;
    const auto once = [pending = std::make_shared<decltype(then)>(std::move(then))](Answer answer) {
      if (const auto callback = std::exchange(*pending, nullptr)) {
        callback(std::move(answer));
      }
    };
    post(from.door.address, [to, message = std::move(message), once, timeout, &scheduler = world_.scheduler,
                             process = from.number](Actor& door) {
      const auto answered = [once, &scheduler, process](Answer answer) {
        if (scheduler.isAlive(process)) {
          once(std::move(answer));
        }
      };
      door.request(to, message, answered, timeout);
    });
    world_.scheduler.after(timeout + 1s,
                           [once] { once(Error(ErrorKind::Timeout, "The node does not answer")); });
  }

  /// Through any process, of the one that it takes for the leader.
  template <class P, class Message>
  void askLeader(Ref<P> NodeInfo::* office, Message message, Callback<typename Message::Answer> then) {
    if (const auto* process = anyProcess()) {
      ask(*process, process->directory.find(office), std::move(message), std::move(then), 5s);
    } else {
      world_.scheduler.after(0ms, [then] { then(Error(ErrorKind::Unavailable, "No node runs")); });
    }
  }

  std::deque<Machine> machines;
  std::shared_ptr<test::MemoryKafka> kafka = std::make_shared<test::MemoryKafka>();
  MemoryZooKeeper zookeeper;

 private:
  struct Reign {
    Ref<CoordinatorProtocol> coordinator;
    SteadyTime began;
  };

  void dealRoles();
  void noteDirectory(Process& process, Directory directory);
  void start(Machine& machine);
  void applyLosses(Machine& machine);
  void startNodeOn(Machine& machine, Process& process);

  World& world_;
  test::TemporaryFolder folder_;
  test::MemoryFileSystem deepDisk_;
  JournalAudit audit_;
  bool hasElections_ = false;
  std::uint64_t checkpointRecords_;
  std::deque<Process> processes_;
  /// Earliest first.
  std::vector<Reign> reigns_;
};

}  // namespace henge::simulation
