#include "tests/simulation/faults.hpp"

namespace henge::simulation {

Faults::Faults(World& world, Cluster& cluster)
    : world_(world),
      cluster_(cluster),
      worstHarm_(world.dice.oneIn(4) ? static_cast<Harm>(world.dice.below(2)) : Harm::LostLiveRows),
      longestPause_(world.dice.between(1s, 10s)) {
  const std::vector<Kind> all{{"kill", &Faults::kill},
                              {"power loss", &Faults::cutPower},
                              {"crash in a write", &Faults::crashInWrite},
                              {"lost caches", &Faults::loseCaches},
                              {"blackout", &Faults::blackOut},
                              {"freeze", &Faults::freeze},
                              {"freeze in a write", &Faults::freezeInWrite},
                              {"freeze before a commit", &Faults::freezeBeforeCommit},
                              {"cut link", &Faults::cutLink},
                              {"isolation", &Faults::isolate},
                              {"lost messages", &Faults::loseMessages},
                              {"late messages", &Faults::delayMessages},
                              {"slow jobs", &Faults::slowDown},
                              {"expired leaders", &Faults::expireLeaders, Harm::Errors},
                              {"restarted role", &Faults::restartRole},
                              {"stopped peon", &Faults::stopPeon},
                              {"changed spec", &Faults::changeSpec, Harm::Errors},
                              {"full disk", &Faults::fillDisk, Harm::None},
                              {"full disks", &Faults::fillAllDisks, Harm::None},
                              {"failing disk", &Faults::breakDisk, Harm::None},
                              {"full deep storage", &Faults::fillDeepStorage, Harm::None},
                              {"absent deep storage", &Faults::loseDeepStorage, Harm::None},
                              {"failing deep storage", &Faults::breakDeepStorage, Harm::None},
                              {"drained historical", &Faults::drain, Harm::None}};
  const bool hasAllKinds = worstHarm_ == Harm::LostLiveRows;
  const auto rarity = hasAllKinds ? 2 + world.dice.below(6) : 2;
  std::ranges::copy_if(all, std::back_inserter(kinds_), [&](const Kind& kind) {
    return (hasAllKinds || kind.harm == worstHarm_) && world.dice.oneIn(rarity);
  });
}

void Faults::start(std::vector<Writers*> writers) {
  writers_ = std::move(writers);
  strikeNext();
}

void Faults::stop() {
  isStopped_ = true;
  for (auto& machine : cluster_.machines) {
    machine.diskFaults.trap = machine.deepFaults.trap = nullptr;
  }
}

void Faults::strikeNext() {
  auto& dice = world_.dice;
  if (isStopped_ || kinds_.empty()) {
    return;
  }
  if (dice.oneIn(3)) {
    strike(dice.among(cluster_.machines));
  } else {
    // The gaps between the steps of a handoff or a takeover are far too short for a random time to hit.
    world_.atSomeMessage([this](ProcessNumber process) {
      for (auto& machine : cluster_.machines) {
        if (machine.process != nullptr && machine.process->number == process) {
          strike(machine);
        }
      }
    });
  }
  // Recovery is where faults hurt most, so some come in bursts.
  world_.scheduler.after(dice.between(0ms, dice.oneIn(3) ? 1s : longestPause_), [this] { strikeNext(); });
}

void Faults::strike(Machine& machine) {
  if (!isStopped_ && machine.process != nullptr && !machine.isStalled) {
    const auto& kind = world_.dice.among(kinds_);
    world_.note(fmt::format("fault: {}", kind.name), machine.address.host);
    (this->*kind.strike)(machine);
  }
}

Millis Faults::anyOutage() {
  return world_.dice.between(10ms, world_.dice.oneIn(3) ? 30s : 4s);
}

void Faults::mendLater(Action mend) {
  ++underWay_;
  world_.scheduler.after(anyOutage(), [this, mend = std::move(mend)] {
    --underWay_;
    mend();
  });
}

void Faults::raiseForAWhile(int& count) {
  ++count;
  mendLater([&count] { --count; });
}

void Faults::setTrap(FileFaults& files, Action trap) {
  files.changesUntilTrap = world_.dice.below(40);
  files.trap = std::move(trap);
}

void Faults::end(Machine& machine, bool losesPower) {
  world_.note("processes killed", machine.address.host);
  cluster_.kill(machine, losesPower, anyOutage());
}

void Faults::crashInWrite(Machine& machine) {
  setTrap(world_.dice.oneIn(2) ? machine.diskFaults : machine.deepFaults,
          [this, &machine] { end(machine, world_.dice.oneIn(2)); });
}

void Faults::loseCaches(Machine& machine) {
  machine.hasLostCaches = true;
  kill(machine);
}

void Faults::blackOut(Machine& /*machine*/) {
  if (std::ranges::none_of(cluster_.machines, &Machine::isStalled)) {
    cluster_.cutAllPower(3s);
  }
}

void Faults::setFrozen(ProcessNumber process, bool isFrozen) {
  isFrozen ? world_.scheduler.freeze(process) : world_.scheduler.thaw(process);
  world_.network.setFrozen(process, isFrozen);
  world_.note(isFrozen ? "freezes" : "thaws", fmt::format("process {}", process));
}

void Faults::freeze(Machine& machine) {
  const auto process = machine.process->number;
  setFrozen(process, true);
  mendLater([this, process] { setFrozen(process, false); });
}

/// So a leader that has been replaced meanwhile wakes between two steps of a commit or an upload.
void Faults::freezeInWrite(Machine& machine) {
  setTrap(machine.deepFaults, [this, &machine] { stall(machine, anyOutage()); });
}

/// For long enough that a successor trims the journal past the record that the leader is about to write.
void Faults::freezeBeforeCommit(Machine& /*machine*/) {
  for (auto& machine : cluster_.machines) {
    if (machine.process != nullptr && machine.process->node().coordinator) {
      machine.deepFaults.changesUntilTrap = 0;
      machine.deepFaults.trap = [this, &machine] { stall(machine, world_.dice.between(10s, 30s)); };
    }
  }
}

void Faults::stall(Machine& machine, Millis outage) {
  if (world_.scheduler.isInTurn() || !machine.process->member) {
    return;
  }
  const auto process = machine.process->number;
  machine.isStalled = true;
  setFrozen(process, true);
  world_.scheduler.pass(outage);
  setFrozen(process, false);
  machine.isStalled = false;
}

void Faults::cut(const Machine& one, const Machine& other, Millis outage) {
  if (&one == &other || other.process == nullptr) {
    return;
  }
  const auto setCut = [this, first = one.process->number, second = other.process->number](bool isCut) {
    world_.network.setCut(first, second, isCut);
    world_.note(isCut ? "links cut" : "links mended",
                fmt::format("between processes {} and {}", first, second));
    underWay_ += isCut ? 1 : -1;
  };
  setCut(true);
  world_.scheduler.after(outage, [setCut] { setCut(false); });
}

void Faults::cutLink(Machine& machine) {
  const auto& other = world_.dice.among(cluster_.machines);
  cut(machine, other, anyOutage());
}

void Faults::isolate(Machine& machine) {
  const auto outage = anyOutage();
  for (const auto& other : cluster_.machines) {
    cut(machine, other, outage);
  }
  if (world_.dice.oneIn(2)) {
    ++machine.zookeeperOutages;
    world_.scheduler.after(outage, [&machine] { --machine.zookeeperOutages; });
  }
}

void Faults::loseMessages(Machine& /*machine*/) {
  world_.network.losesOneIn = 5 + world_.dice.below(50);
  mendLater([this] { world_.network.losesOneIn = 0; });
}

void Faults::delayMessages(Machine& /*machine*/) {
  world_.network.longestDelay = world_.dice.between(20ms, 1500ms);
  mendLater([this] { world_.network.longestDelay = 2ms; });
}

void Faults::slowDown(Machine& machine) {
  const auto slowed = world_.slowProcesses.insert(machine.process->number);
  mendLater([this, slowed] { world_.slowProcesses.erase(slowed); });
}

void Faults::expireLeaders(Machine& /*machine*/) {
  cluster_.zookeeper.expireLeaders();
}

void Faults::restartRole(Machine& machine) {
  const std::vector roles(machine.roles.begin(), machine.roles.end());
  const auto role = world_.dice.among(roles);
  const auto& process = *machine.process;
  ++underWay_;
  cluster_.ask(process, process.member, StopRole{role},
               [this, &machine, &process, role](const Result<Done>&) {
                 world_.note("roles stopped", nameOf(role));
                 world_.scheduler.after(
                     anyOutage(), [this, &machine, &process, role] { startRole(machine, process, role); });
               });
}

void Faults::startRole(Machine& machine, const Process& process, Role role) {
  cluster_.ask(
      process, process.member, StartRole{role}, [this, &machine, &process, role](const Result<Done>& begun) {
        if (begun.ok() || !isTransient(begun.error()) || machine.process != &process) {
          --underWay_;
        } else {
          world_.scheduler.after(1s, [this, &machine, &process, role] { startRole(machine, process, role); });
        }
      });
}

void Faults::stopPeon(Machine& machine) {
  const auto& process = *machine.process;
  cluster_.ask(process, process.node().worker, ListPeons{}, [this](Result<std::vector<PeonState>> peons) {
    if (peons.ok() && !peons.value().empty()) {
      stopActor(world_.dice.among(peons.value()).place.peon);
    }
  });
}

void Faults::changeSpec(Machine& /*machine*/) {
  auto& writers = *world_.dice.among(writers_);
  world_.dice.oneIn(3) ? writers.suspendFor(anyOutage()) : writers.supervise();
}

void Faults::fillAll(FileFaults Machine::* files) {
  const auto addFull = [this, files](int change) {
    for (auto& machine : cluster_.machines) {
      (machine.*files).full += change;
    }
  };
  addFull(1);
  mendLater([addFull] { addFull(-1); });
}

/// The balancer moves its segments away, and others back once another is drained in its place.
void Faults::drain(Machine& machine) {
  const auto config = fmt::format(R"({{"decommissioningNodes": ["{}:8888"]}})", machine.address.host);
  cluster_.askLeader(&NodeInfo::metadata, machine.process->services->commitOf(PutCoordinatorConfig{config}),
                     [](const Result<Record>& /*record*/) {});
}

}  // namespace henge::simulation
