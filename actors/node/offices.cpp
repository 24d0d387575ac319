#include "actors/node/offices.hpp"

#include "actors/node/directory.hpp"
#include "base/log.hpp"

namespace henge {
namespace {

constexpr Millis kElectionPeriod = 500ms;
/// A standby that keeps up has few records to read when it takes over.
constexpr Millis kCatchUpPeriod = 2s;
constexpr Millis kTakeOverTimeout = 3s;
/// Longer than a rival that has died stays in line.
constexpr Millis kLonelinessPatience = 15s;

template <class T>
void logIfNew(std::string& last, const Result<T>& result) {
  const std::string problem = result.ok() ? "" : result.error().what();
  if (std::exchange(last, problem) != problem && !result.ok()) {
    log::warning("{}", problem);
  }
}

}  // namespace

void Offices::start() {
  lastAdmitted_ = lastSawCandidate_ = member_.now();
  check();
  if (setting_.store) {
    followCatalog();
  }
}

void Offices::check() {
  stepDownIfReplaced();
  member_.offload(
      services_.runtime.diallers(),
      [election = setting_.election, resigned = std::exchange(resigned_, {}), enters = mayEnter_] {
        return election->check(resigned, enters);
      },
      [this](Result<Standing> standing) {
        const bool couldEnter = mayEnter_;
        logIfNew(electionProblem_, standing);
        standing.ok() ? follow(standing.value()) : won_.clear();
        member_.after(mayEnter_ && !couldEnter ? 0ms : kElectionPeriod, [this] { check(); });
      });
}

void Offices::follow(const Standing& standing) {
  noteRivals(standing);
  inLine_ = standing.inLine;
  won_ = standing.won;
  for (const auto office : {Office::Coordinator, Office::Overlord}) {
    if (!won_.contains(office)) {
      stepDown(office, "it is not first in line");
    }
  }
  takeWhatIsWon();
}

void Offices::noteRivals(const Standing& standing) {
  const auto now = member_.now();
  mayEnter_ = standing.rivals.empty();
  for (const auto& [name, address] : standing.rivals) {
    if (std::ranges::find(directory_.nodes, NodeId{name}, &NodeInfo::id) != directory_.nodes.end()) {
      mayEnter_ = true;
    } else if (const auto endpoint = parseEndpoint(address)) {
      listeners_.foundCandidate(*endpoint);
    }
  }
  lastAdmitted_ = mayEnter_ ? now : lastAdmitted_;
  // With only one rival there is no telling which of the two is cut off.
  if (standing.rivals.size() > 1 && now - lastAdmitted_ > kLonelinessPatience) {
    resigned_ = {Office::Coordinator, Office::Overlord};
  }
  if (!standing.rivals.empty() || !standing.won.empty()) {
    lastSawCandidate_ = now;
  } else if (now - lastSawCandidate_ > kLonelinessPatience) {
    lastSawCandidate_ = SteadyTime::max();
    log::warning(
        "ZooKeeper lists no coordinator or overlord for deep storage [{}]. If they run, they have another "
        "--deep-storage or --zookeeper",
        services_.deepStorage.location());
  }
}

/// The coordinator comes first, since an overlord takes over through it.
void Offices::takeWhatIsWon() {
  for (const auto office : won_) {
    if (beingTaken_.empty() && !held_.contains(office) && !resigned_.contains(office)) {
      takeOver(office);
    }
  }
}

void Offices::followCatalog() {
  const auto again = [this] { member_.after(kCatchUpPeriod, [this] { followCatalog(); }); };
  if (held_.contains(Office::Coordinator) || beingTaken_.contains(Office::Coordinator)) {
    again();
    return;
  }
  member_.offload(
      services_.runtime.drivers(), [store = setting_.store] { store->catchUp(); },
      [this, again](const Result<Done>& caughtUp) {
        logIfNew(catalogProblem_, caughtUp);
        again();
      });
}

void Offices::takeOver(Office office) {
  if (office == Office::Coordinator) {
    beingTaken_.insert(office);
    member_.offload(
        services_.runtime.drivers(),
        [store = setting_.store, writer = services_.random.next(), time = services_.runtime.clock().now()] {
          return store->takeOver(writer, time);
        },
        [this, office](Result<Position> term) { begin(office, std::move(term)); });
  } else if (const auto metadata = directory_.find(&NodeInfo::metadata)) {
    beingTaken_.insert(office);
    member_.request(
        metadata, services_.commitOf(TakeOverTasks{}),
        [this, office](Result<Record> record) {
          begin(office, attempt([&] { return record.value().position; }));
        },
        kTakeOverTimeout);
  }
}

void Offices::begin(Office office, Result<Position> term) {
  beingTaken_.erase(office);
  logIfNew(catalogProblem_, term);
  if (!term.ok()) {
    // Another node may reach the catalog where this one does not. A silent coordinator is soon replaced.
    if (office == Office::Coordinator || term.error().kind() != ErrorKind::Timeout) {
      resigned_.insert(office);
    }
    return;
  }
  log::info("This node leads as {}, from record {}", nameOf(office), term.value().value);
  auto tenure = office == Office::Coordinator
                    ? beginCoordinating(services_, setting_.store, term.value(), own_)
                    : beginOverseeing(services_, term.value(), own_);
  const auto watch = member_.watch(tenure.actors.front(),
                                   [this, office] { stepDown(office, "another node has taken over"); });
  held_.emplace(office, Held{std::move(tenure), watch});
  listeners_.changed();
  takeWhatIsWon();
}

void Offices::stepDownIfReplaced() {
  for (const auto& node : std::vector(directory_.nodes)) {
    if (node.coordinatorTerm > own_.coordinatorTerm) {
      stepDown(Office::Coordinator, "another node has taken over");
    }
    if (node.overlordTerm > own_.overlordTerm) {
      stepDown(Office::Overlord, "another node has taken over");
    }
  }
}

void Offices::stepDown(Office office, std::string_view reason) {
  const auto held = held_.extract(office);
  if (!held) {
    return;
  }
  log::warning("This node no longer leads as {}: {}", nameOf(office), reason);
  won_.erase(office);
  member_.cancel(held.mapped().watch);
  for (const auto& actor : held.mapped().tenure.actors) {
    stopActor(actor);
  }
  office == Office::Coordinator ? unlistCoordinator(own_) : unlistOverlord(own_);
  listeners_.changed();
}

std::vector<Ref<DirectoryUser>> Offices::users() const {
  std::vector<Ref<DirectoryUser>> users;
  for (const auto& [office, held] : held_) {
    std::ranges::copy(held.tenure.users, std::back_inserter(users));
  }
  return users;
}

Status Offices::status() const {
  Status figures{{"election", electionProblem_.empty() ? "in contact" : electionProblem_}};
  for (const auto& [office, stands] : {std::pair(Office::Coordinator, own_.standsFor.coordinator),
                                       std::pair(Office::Overlord, own_.standsFor.overlord)}) {
    if (stands) {
      const auto* place = inLine_.contains(office) ? "stands by" : "not in line";
      figures.emplace_back(nameOf(office), held_.contains(office) ? "leads" : place);
    }
  }
  return figures;
}

}  // namespace henge
