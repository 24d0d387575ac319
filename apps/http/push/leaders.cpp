#include "apps/http/push/leaders.hpp"

namespace henge::http {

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
    answer(datasource, overlord.error());
    return;
  }
  const auto answered = [this, datasource, changes = changes_](Result<PushPeons> peons) {
    changes == changes_ ? answer(datasource, std::move(peons)) : ask(datasource);
  };
  gateway_.request(overlord.value(), FindPushPeons{datasource}, answered, 5s);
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
    return leaders[groupOf(*key, static_cast<std::uint32_t>(leaders.size()))];
  }
  auto& turn = turns_[peons.supervisor];
  for (std::size_t tries = 0; tries < leaders.size(); ++tries) {
    if (const auto& leader = leaders[turn++ % leaders.size()]) {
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
