#include "tests/simulation/cluster.hpp"

#include <ranges>

#include <fmt/ranges.h>

namespace henge::simulation {
namespace {

namespace fs = std::filesystem;

const Path kDeepFolder = "/deep";
/// As docs/streaming.md states it.
constexpr Millis kLongestUnawareness = 15s;

/// RocksDB's log is never synced, so a power loss may leave any part of it.
void truncateLogsIn(const Path& folder, Dice& dice) {
  const auto keptPercent = dice.below(101);
  std::error_code absent;
  for (const auto& file : fs::directory_iterator(folder, absent)) {
    if (file.path().extension() == ".log") {
      fs::resize_file(file, file.file_size() * keptPercent / 100);
    }
  }
}

void listBelow(FileSystem& files, const Path& folder, std::vector<std::string>& keys) {
  for (const auto& name : files.list(folder)) {
    const auto path = folder / name;
    files.isFolder(path) ? listBelow(files, path, keys)
                         : keys.push_back(path.lexically_relative(kDeepFolder));
  }
}

}  // namespace

NodeInfo Process::node() const {
  const auto own = std::ranges::find(directory.nodes, member, &NodeInfo::member);
  return own == directory.nodes.end() ? NodeInfo() : *own;
}

Cluster::Cluster(World& world)
    : zookeeper(world.runtime.clock()),
      world_(world),
      audit_(openFolderStorage(deepDisk_, kDeepFolder)),
      checkpointRecords_(2 + world.dice.below(world.dice.oneIn(3) ? 8 : 100)) {
  world_.checkCommit = [this](const Record& record) { audit_.checkAcknowledged(record); };
  dealRoles();
  for (auto& machine : machines) {
    world_.note(
        "machines",
        fmt::format(
            "{}: {}", machine.address.host,
            fmt::join(machine.roles | std::views::transform([](Role role) { return nameOf(role); }), ", ")));
    start(machine);
  }
}

Cluster::~Cluster() {
  for (auto& machine : machines) {
    kill(machine, false, 0ms);
  }
  world_.scheduler.finish();
  world_.runtime.shutDown();
}

void Cluster::dealRoles() {
  auto& dice = world_.dice;
  const auto count = dice.oneIn(8) ? 1 : 3 + dice.below(3);
  for (std::size_t number = 0; number < count; ++number) {
    const auto name = fmt::format("machine{}", number);
    machines.push_back({{name, static_cast<std::uint16_t>(count == 1 ? 0 : 9000)}, folder_.path() / name});
  }
  hasElections_ = count > 1 && !dice.oneIn(3);
  for (const auto role : kRoles) {
    const auto wanted =
        isOffice(role) ? (hasElections_ ? 2 : 1) : (role == Role::Broker ? 1 : 2) + dice.below(2);
    for (auto left = std::min(wanted, count); left > 0;) {
      left -= dice.among(machines).roles.insert(role).second ? 1 : 0;
    }
  }
  for (auto& machine : machines) {
    if (machine.roles.empty()) {
      machine.roles = {Role::Historical};
    }
  }
}

void Cluster::applyLosses(Machine& machine) {
  if (std::exchange(machine.hasLostPower, false)) {
    machine.disk->losePower(&world_.dice.random());
    truncateLogsIn(machine.dataFolder / "metadata", world_.dice);
  }
  if (std::exchange(machine.hasLostCaches, false)) {
    fs::remove_all(machine.dataFolder);
    const auto cache = machine.dataFolder / "segment-cache";
    for (const auto& name :
         machine.disk->exists(cache) ? machine.disk->list(cache) : std::vector<std::string>()) {
      machine.disk->remove(cache / name);
    }
  }
}

void Cluster::start(Machine& machine) {
  applyLosses(machine);
  fs::create_directories(machine.dataFolder);
  auto& dice = world_.dice;
  auto& process = processes_.emplace_back(world_.scheduler.startProcess(),
                                          FaultyFiles(*machine.disk, machine.diskFaults, dice),
                                          FaultyFiles(deepDisk_, machine.deepFaults, dice));
  machine.process = &process;
  world_.note("starts", fmt::format("process {} on {}", process.number, machine.address.host));
  world_.scheduler.runAs(process.number, [&] {
    try {
      startNodeOn(machine, process);
    } catch (const Error& error) {
      if (!isTransient(error)) {
        throw;
      }
      world_.note("failed starts", error.what());
      kill(machine, false, 1s);
    }
  });
}

void Cluster::startNodeOn(Machine& machine, Process& process) {
  auto& runtime = world_.runtime;
  process.deepStorage = openFolderStorage(process.deepFolder, kDeepFolder);
  // The periods are short, so that a minute sees several rounds of each.
  process.services.emplace(Services{.runtime = runtime,
                                    .memory = process.memory,
                                    .files = process.disk,
                                    .deepStorage = *process.deepStorage,
                                    .random = world_.dice.random(),
                                    .idCache = process.idCache,
                                    .connectToKafka = [this](const KafkaSource&) { return kafka; },
                                    .spillFolder = "/spill",
                                    .upkeepPeriod = 4s,
                                    .collectionGrace = 10s,
                                    .segmentLifetime = 15s});
  process.door = runtime.spawn<Door>(std::bind_front(&Cluster::noteDirectory, this, std::ref(process)));
  NodeOptions options{.roles = machine.roles,
                      .dataFolder = machine.dataFolder,
                      .address = machine.address,
                      .electionTimeout = 6s,
                      .users = {process.door},
                      .facts = {machine.address.host, 8888},
                      .metadataLimits = {.checkpointRecords = checkpointRecords_}};
  for (const auto& other : machines) {
    if (&other != &machine) {
      options.seeds.addresses.push_back(other.address);
    }
  }
  if (hasElections_) {
    options.zookeeper = {{"zookeeper", 2181}};
    options.makeElection = [this, &machine](ZooKeeperCandidate candidate) {
      return zookeeper.join(std::move(candidate), machine.zookeeperOutages);
    };
  }
  process.member = startNode(*process.services, std::move(options)).member;
  world_.listeners[machine.address] = {process.number, process.member};
}

void Cluster::noteDirectory(Process& process, Directory directory) {
  process.directory = std::move(directory);
  const auto coordinator = process.node().coordinator;
  if (coordinator && std::ranges::count(reigns_, coordinator, &Reign::coordinator) == 0) {
    reigns_.push_back({coordinator, world_.scheduler.now()});
  }
}

bool Cluster::mayBeUnaware(const Process& process) const {
  const auto known =
      std::ranges::find(reigns_, process.directory.find(&NodeInfo::coordinator), &Reign::coordinator);
  return reigns_.end() - known > 1 && world_.scheduler.now() < std::next(known)->began + kLongestUnawareness;
}

void Cluster::kill(Machine& machine, bool losesPower, Millis outage) {
  machine.hasLostPower = machine.hasLostPower || losesPower;
  auto* process = std::exchange(machine.process, nullptr);
  if (process == nullptr) {
    return;
  }
  process->disk.close();
  process->deepFolder.close();
  world_.scheduler.endProcess(process->number);
  world_.network.noteEnded(process->number, !losesPower);
  world_.scheduler.after(outage + 1ms, [this, &machine] { start(machine); });
}

void Cluster::cutAllPower(Millis longestOutage) {
  for (auto& machine : machines) {
    kill(machine, true, world_.dice.between(0ms, longestOutage));
  }
  deepDisk_.losePower(&world_.dice.random());
}

void Cluster::replaceAllMachines() {
  cutAllPower(0ms);
  for (auto& machine : machines) {
    machine.disk = std::make_unique<test::MemoryFileSystem>();
    machine.hasLostCaches = true;
  }
}

std::vector<Process*> Cluster::processes(std::optional<Role> role) const {
  std::vector<Process*> found;
  for (const auto& machine : machines) {
    if (machine.process != nullptr && (!role || machine.roles.contains(*role))) {
      found.push_back(machine.process);
    }
  }
  return found;
}

Process* Cluster::anyProcess(std::optional<Role> role) {
  auto found = processes(role);
  return found.empty() ? nullptr : world_.dice.among(found);
}

std::vector<std::string> Cluster::filesInDeepStorage(const std::string& folder) {
  std::vector<std::string> keys;
  listBelow(deepDisk_, kDeepFolder / folder, keys);
  return keys;
}

}  // namespace henge::simulation
