#include "ingest/tranquility/changes.hpp"

namespace henge {
namespace {

const SupervisorEntry* namesakeOf(const SupervisorEntry& supervisor,
                                  const std::vector<SupervisorEntry>& others) {
  const auto found = std::ranges::find(others, supervisor.stream.supervisor,
                                       [](const SupervisorEntry& other) { return other.stream.supervisor; });
  return found == others.end() ? nullptr : &*found;
}

void postIfChanged(TranquilityChanges& changes, SupervisorEntry wanted, const SupervisorEntry* known) {
  if (known == nullptr || known->spec != wanted.spec) {
    wanted.suspended = known != nullptr && known->suspended;
    changes.posted.push_back(std::move(wanted));
  }
}

void addTopic(TranquilityChanges& changes, const TopicFamily& family, const std::string& topic, bool isNew,
              const std::vector<SupervisorEntry>& stored) {
  auto wanted = family.supervisorOf(topic, isNew);
  const auto* known = namesakeOf(wanted, stored);
  if (known != nullptr) {
    const auto origin = originOf(*known);
    if (origin.foundBy.empty()) {
      fail(ErrorKind::InvalidInput, "Another supervisor has the id [{}]", wanted.stream.supervisor.value);
    }
    wanted = family.supervisorOf(topic, origin.startsAtEarliest);
  }
  postIfChanged(changes, std::move(wanted), known);
}

}  // namespace

TranquilityChanges changesFor(const TranquilityPlan& plan, const std::vector<SupervisorEntry>& stored) {
  TranquilityChanges changes;
  for (const auto& supervisor : stored) {
    if (namesakeOf(supervisor, plan.supervisors) != nullptr ||
        std::ranges::any_of(plan.families, [&](const auto& family) { return family.includes(supervisor); })) {
      continue;
    }
    if (const auto file = originOf(supervisor).file; file == plan.file) {
      changes.ended.push_back(supervisor.stream.supervisor);
    } else if (!file.empty()) {
      changes.warnings.push_back(
          fmt::format("Supervisor [{}] is from another config, [{}], and goes on running",
                      supervisor.stream.supervisor.value, file));
    }
  }
  for (const auto& supervisor : plan.supervisors) {
    if (const auto* known = namesakeOf(supervisor, stored);
        known != nullptr && originOf(*known).file.empty()) {
      changes.warnings.push_back(fmt::format(
          "Supervisor [{}] was posted by other means, and is kept; terminate it and start this node "
          "again, for the config's to take its place",
          supervisor.stream.supervisor.value));
    } else {
      postIfChanged(changes, supervisor, known);
    }
  }
  return changes;
}

std::set<std::string> familySubscriptionsOf(const TranquilityPlan& plan,
                                            const std::vector<SupervisorEntry>& stored) {
  std::set<std::string> subscriptions;
  for (const auto& supervisor : stored) {
    if (auto origin = originOf(supervisor); origin.file == plan.file && !origin.foundBy.empty()) {
      subscriptions.insert(std::move(origin.foundBy));
    }
  }
  return subscriptions;
}

TranquilityChanges changesFor(const TopicFamily& family, const std::set<std::string>& topics, bool areNew,
                              const Subscriptions& earlier, const std::vector<SupervisorEntry>& stored) {
  TranquilityChanges changes;
  for (const auto& topic : topics) {
    try {
      addTopic(changes, family, topic, areNew || earlier.wouldRead(topic), stored);
    } catch (const Error& error) {
      changes.warnings.push_back(fmt::format("Topic [{}] is not read. {}", topic, error.what()));
    }
  }
  return changes;
}

}  // namespace henge
