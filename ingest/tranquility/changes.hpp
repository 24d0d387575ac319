// What must change among a cluster's supervisors for it to run a Tranquility config. Pure.
// A supervisor stays suspended, and one that no such config made is not touched.
#pragma once

#include "ingest/kafka/findings.hpp"
#include "ingest/tranquility/translation.hpp"

namespace henge {

struct TranquilityChanges {
  /// They came from an earlier version of the file.
  std::vector<SupervisorId> ended{};
  std::vector<SupervisorEntry> posted{};
  /// What is left as it is, though the file says otherwise.
  std::vector<std::string> warnings{};
};

/// Leaves the supervisors of the plan's families as they are.
TranquilityChanges changesFor(const TranquilityPlan& plan, const std::vector<SupervisorEntry>& stored);

/// Those by which earlier starts with this file have found topics.
std::set<std::string> familySubscriptionsOf(const TranquilityPlan& plan,
                                            const std::vector<SupervisorEntry>& stored);

/// For topics that the brokers list. They `areNew` if an earlier list lacked them. So is one without a
/// supervisor that the `earlier` subscriptions would have read: it has come while the node was away.
TranquilityChanges changesFor(const TopicFamily& family, const std::set<std::string>& topics, bool areNew,
                              const Subscriptions& earlier, const std::vector<SupervisorEntry>& stored);

}  // namespace henge
