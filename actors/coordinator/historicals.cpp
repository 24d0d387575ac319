#include "actors/coordinator/historicals.hpp"

namespace henge {
namespace {

bool isInContact(const Historicals::Entry& entry) {
  return entry.state.presence == Presence::Present;
}

}  // namespace

std::size_t Historicals::countInContact() const {
  return std::ranges::count_if(entries_, isInContact);
}

std::optional<NodeNumber> Historicals::findInContact(const Ref<HistoricalProtocol>& actor) const {
  const auto found = std::ranges::find(entries_, actor, &Entry::actor);
  return found != entries_.end() && isInContact(*found) ? std::optional<NodeNumber>(found - entries_.begin())
                                                        : std::nullopt;
}

NodeNumber Historicals::enter(const HistoricalId& id, const HistoricalLabel& label) {
  auto entry = std::ranges::find(entries_, id, &Entry::id);
  if (entry == entries_.end()) {
    entry = entries_.insert(entry, {.id = id, .state = {.presence = Presence::Gone}});
  }
  if (entry->state.presence == Presence::Gone ||
      label != HistoricalLabel{entry->state.tier, entry->address}) {
    rosterChanged();
  }
  entry->address = label.address;
  entry->state.tier = label.tier;
  entry->state.isDraining = draining_.contains(label.address);
  return entry - entries_.begin();
}

NodeNumber Historicals::admit(const SyncSegments& report) {
  if (const auto twin = std::ranges::find(entries_, report.id, &Entry::id);
      twin != entries_.end() && isInContact(*twin) && twin->actor != report.historical) {
    fail(ErrorKind::Conflict,
         "The historical at [{}] has the same id; if this data folder is a copy of its, delete historical/id "
         "and push-log/",
         twin->address);
  }
  const auto number = enter(report.id, report.label);
  auto& entry = entries_[number];
  entry.state.capacityBytes = report.capacityBytes;
  entry.state.presence = Presence::Present;
  entry.node = report.node;
  entry.actor = report.historical;
  entry.orders.clear();
  entry.knowsRoster = false;
  return number;
}

void Historicals::expect(const HistoricalRoster& roster) {
  for (const auto& [id, label] : roster) {
    if (std::ranges::find(entries_, id, &Entry::id) == entries_.end()) {
      const auto number = enter(id, label);
      entries_[number].state.presence = Presence::Unheard;
    }
  }
}

void Historicals::setPresence(NodeNumber number, Presence presence) {
  entries_[number].state.presence = presence;
  entries_[number].orders.clear();
  if (presence == Presence::Gone) {
    rosterChanged();
  }
}

void Historicals::setDraining(std::set<std::string> addresses) {
  draining_ = std::move(addresses);
  for (auto& entry : entries_) {
    entry.state.isDraining = draining_.contains(entry.address);
  }
}

void Historicals::rosterChanged() {
  for (NodeNumber number = 0; number < entries_.size(); ++number) {
    entries_[number].knowsRoster = false;
    withNews_.insert(number);
  }
}

std::vector<NodeNumber> Historicals::replaced() const {
  std::set<std::string_view> taken;
  for (const auto& entry : entries_) {
    if (isInContact(entry) && !entry.address.empty()) {
      taken.insert(entry.address);
    }
  }
  std::vector<NodeNumber> numbers;
  for (NodeNumber number = 0; number < entries_.size(); ++number) {
    const auto& entry = entries_[number];
    if (!isInContact(entry) && entry.state.presence != Presence::Gone && taken.contains(entry.address)) {
      numbers.push_back(number);
    }
  }
  return numbers;
}

void Historicals::order(NodeNumber number, const std::string& key, std::optional<SegmentLoad> load) {
  if (isInContact(entries_[number])) {
    entries_[number].orders.insert_or_assign(key, std::move(load));
    withNews_.insert(number);
  }
}

bool Historicals::isToDrop(NodeNumber number, const std::string& key) const {
  const auto& orders = entries_[number].orders;
  const auto found = orders.find(key);
  return found != orders.end() && !found->second;
}

Assignment Historicals::takeOrders(NodeNumber number) {
  Assignment assignment;
  for (auto& [key, load] : std::exchange(entries_[number].orders, {})) {
    load ? assignment.loads.push_back(std::move(*load)) : assignment.drops.push_back(key);
  }
  if (!std::exchange(entries_[number].knowsRoster, true)) {
    auto& roster = assignment.roster.emplace();
    for (const auto& entry : entries_) {
      if (entry.state.presence != Presence::Gone && entry.id != entries_[number].id) {
        roster.emplace(entry.id, HistoricalLabel{entry.state.tier, entry.address});
      }
    }
  }
  withNews_.erase(number);
  return assignment;
}

std::vector<Ref<HistoricalProtocol>> Historicals::takeThoseWithNews() {
  std::vector<Ref<HistoricalProtocol>> actors;
  for (const auto number : std::exchange(withNews_, {})) {
    if (isInContact(entries_[number])) {
      actors.push_back(entries_[number].actor);
    }
  }
  return actors;
}

}  // namespace henge
