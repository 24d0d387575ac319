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

/// For so long a coordinator that is cut off may have its brokers take their views for the latest.
constexpr Millis kUnsurePatience = 10s;
constexpr std::array kOffices{Office::Coordinator, Office::Overlord};

Role roleOf(Office office) {
  return office == Office::Coordinator ? Role::Coordinator : Role::Overlord;
}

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
  followCatalog();
  stepDownIfUnsure();
}

void Offices::withdraw(Role role) {
  const auto office = role == Role::Coordinator ? Office::Coordinator : Office::Overlord;
  won_.erase(office);
  resigned_.insert(office);
}

bool Offices::standsFor(Office office) const {
  return hasRole(own_, roleOf(office));
}

bool Offices::leads(Office office) const {
  return roles_.runs(roleOf(office));
}

void Offices::check() {
  stepDownIfReplaced();
  auto resigned = std::exchange(resigned_, {});
  std::set<Office> entered;
  for (const auto office : kOffices) {
    if (!standsFor(office)) {
      resigned.insert(office);
    } else if (mayEnter_) {
      entered.insert(office);
    }
  }
  member_.offload(
      services_.runtime.diallers(),
      [election = election_, resigned, entered] { return election->check(resigned, entered); },
      [this](Result<Standing> standing) {
        const bool couldEnter = mayEnter_;
        logIfNew(electionProblem_, standing);
        standing.ok() ? follow(standing.value()) : won_.clear();
        member_.after(mayEnter_ && !couldEnter ? 0ms : kElectionPeriod, [this] { check(); });
      });
}

void Offices::follow(const Standing& standing) {
  lastAssured_ = member_.now();
  noteRivals(standing);
  inLine_ = standing.inLine;
  won_ = standing.won;
  for (const auto office : kOffices) {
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
      foundCandidate_(*endpoint);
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
    if (beingTaken_.empty() && standsFor(office) && !leads(office) && !resigned_.contains(office)) {
      takeOver(office);
    }
  }
}

void Offices::followCatalog() {
  const auto again = [this] { member_.after(kCatchUpPeriod, [this] { followCatalog(); }); };
  if (!standsFor(Office::Coordinator) || leads(Office::Coordinator) ||
      beingTaken_.contains(Office::Coordinator)) {
    again();
    return;
  }
  member_.offload(
      services_.runtime.drivers(), [store = roles_.metadataStore()] { store->catchUp(); },
      [this, again](const Result<Done>& caughtUp) {
        logIfNew(catalogProblem_, caughtUp);
        again();
      });
}

void Offices::stepDownIfUnsure() {
  member_.after(kCatchUpPeriod, [this] { stepDownIfUnsure(); });
  const auto now = member_.now();
  if (!leads(Office::Coordinator) || now - lastAssured_ < kCatchUpPeriod) {
    return;
  }
  if (now - lastAssured_ > kUnsurePatience) {
    stepDown(Office::Coordinator, "it reaches neither ZooKeeper nor deep storage");
  } else if (!std::exchange(isConfirmingTerm_, true)) {
    member_.offload(
        services_.runtime.drivers(),
        [store = roles_.metadataStore(), term = own_.coordinatorTerm] { store->confirmTerm(term); },
        [this, now](const Result<Done>& confirmed) {
          isConfirmingTerm_ = false;
          lastAssured_ = confirmed.ok() ? std::max(lastAssured_, now) : lastAssured_;
        });
  }
}

void Offices::takeOver(Office office) {
  if (office == Office::Coordinator) {
    beingTaken_.insert(office);
    roles_.takeOverCatalog([this, office](Result<Position> term) { begin(office, std::move(term)); });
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
  if (standsFor(office)) {
    log::info("This node leads as {}, from record {}", nameOf(office), term.value().value);
    roles_.begin(roleOf(office), term.value(),
                 [this, office] { stepDown(office, "another node has taken over"); });
  }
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
  if (leads(office)) {
    log::warning("This node no longer leads as {}: {}", nameOf(office), reason);
    won_.erase(office);
    roles_.end(roleOf(office));
  }
}

Status Offices::status() const {
  Status figures{{"election", electionProblem_.empty() ? "in contact" : electionProblem_}};
  for (const auto office : kOffices) {
    if (standsFor(office)) {
      const auto* place = inLine_.contains(office) ? "stands by" : "not in line";
      figures.emplace_back(nameOf(office), leads(office) ? "leads" : place);
    }
  }
  return figures;
}

}  // namespace henge
