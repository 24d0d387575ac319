#include "apps/http/push/leaders.hpp"

#include "actors/peon_census.hpp"

namespace henge::http {
namespace {

/// Those of the latest revision and epochs. One that has been replaced all the same takes no push.
std::optional<PushPeons> pushLeadersAmong(std::vector<PeonState> peons) {
  std::erase_if(
      peons, [](const PeonState& peon) { return !peon.leads || peon.supervisor.kind != StreamKind::Push; });
  if (peons.empty()) {
    return std::nullopt;
  }
  std::ranges::sort(peons, {},
                    [](const PeonState& peon) { return std::pair(peon.supervisor.revision, peon.epoch); });
  const auto& latest = peons.back().supervisor;
  PushPeons found{latest.stream.supervisor, std::vector<Ref<StreamPeonProtocol>>(latest.groups)};
  for (const auto& peon : peons) {
    if (peon.supervisor.revision == latest.revision) {
      found.leaders.at(peon.stream.group) = peon.place.peon;
    }
  }
  return found;
}

}  // namespace

void PushLeaders::find(const std::string& datasource, Callback<PushPeons> then) {
  if (const auto known = known_.find(datasource); known != known_.end()) {
    then(known->second.peons);
    return;
  }
  auto& waiting = asking_[datasource];
  waiting.push_back(std::move(then));
  if (waiting.size() == 1) {
    ask(datasource);
  }
}

void PushLeaders::ask(const std::string& datasource) {
  auto overlord = attempt([&] { return gateway_.overlord(); });
  if (!overlord.ok()) {
    askWorkers(datasource, overlord.error());
    return;
  }
  const auto answered = [this, datasource, changes = changes_](Result<PushPeons> peons) {
    if (changes != changes_) {
      ask(datasource);
    } else if (!peons.ok() && isTransient(peons.error())) {
      askWorkers(datasource, peons.error());
    } else {
      answer(datasource, std::move(peons));
    }
  };
  gateway_.request(overlord.value(), FindPushPeons{datasource}, answered, 5s);
}

void PushLeaders::askWorkers(const std::string& datasource, const Error& failure) {
  const auto found = [this, datasource, failure, changes = changes_](std::vector<PeonState> peons) {
    if (changes != changes_) {
      ask(datasource);
    } else if (auto leaders = pushLeadersAmong(std::move(peons))) {
      answer(datasource, std::move(*leaders));
    } else {
      answer(datasource, failure);
    }
  };
  findPeons(gateway_, gateway_.directory(), {{.datasource = datasource}}, found);
}

void PushLeaders::answer(const std::string& datasource, Result<PushPeons> peons) {
  if (peons.ok()) {
    remember(datasource, peons.value());
  } else if (expectsSupervisors_ && peons.error().kind() == ErrorKind::NotFound) {
    peons = Error(ErrorKind::Unavailable, "This node has yet to start the supervisors of its config");
  }
  const auto waiting = asking_.extract(datasource);
  for (const auto& then : waiting.mapped()) {
    then(peons);
  }
}

/// Only a full set, since nothing would tell of a leader that comes later.
void PushLeaders::remember(const std::string& datasource, const PushPeons& peons) {
  const auto isThere = [](const auto& leader) { return static_cast<bool>(leader); };
  if (peons.leaders.empty() || !std::ranges::all_of(peons.leaders, isThere)) {
    return;
  }
  auto& known = known_.emplace(datasource, Known{peons}).first->second;
  for (const auto& leader : peons.leaders) {
    known.watches.push_back(gateway_.watch(leader, [this, datasource] { forget(datasource); }));
  }
}

Ref<StreamPeonProtocol> PushLeaders::choose(const PushPeons& peons, std::optional<PushKey> key) {
  const auto& leaders = peons.leaders;
  if (key && !leaders.empty()) {
    const auto& leader = leaders[groupOf(*key, static_cast<std::uint32_t>(leaders.size()))];
    return gateway_.canReach(leader) ? leader : Ref<StreamPeonProtocol>();
  }
  auto& turn = turns_[peons.supervisor];
  for (std::size_t tries = 0; tries < leaders.size(); ++tries) {
    if (const auto& leader = leaders[turn++ % leaders.size()]; gateway_.canReach(leader)) {
      return leader;
    }
  }
  return {};
}

void PushLeaders::forget(const std::string& datasource) {
  if (const auto known = known_.extract(datasource)) {
    for (const auto watch : known.mapped().watches) {
      gateway_.cancel(watch);
    }
  }
}

void PushLeaders::forgetAll() {
  ++changes_;
  while (!known_.empty()) {
    forget(std::string(known_.begin()->first));
  }
}

void PushLeaders::expectSupervisors(bool areExpected) {
  expectsSupervisors_ = areExpected;
  forgetAll();
}

}  // namespace henge::http
