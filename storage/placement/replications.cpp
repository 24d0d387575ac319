#include "storage/placement/replications.hpp"

namespace henge {
namespace {

Replication replicationBy(const Rule& rule) {
  Replication replication{.isBroadcast = rule.action == Rule::Action::Broadcast};
  if (rule.action == Rule::Action::Load) {
    replication.byTier.insert(rule.tieredReplicants.begin(), rule.tieredReplicants.end());
  }
  return replication;
}

}  // namespace

std::uint32_t Replications::numberFor(const std::string& datasource, const Interval& segment) {
  const auto [entry, isNew] = rules_.try_emplace(datasource);
  auto& [rules, first] = entry->second;
  if (isNew) {
    rules = book_.rulesFor(datasource);
    first = static_cast<std::uint32_t>(all_.size());
    std::ranges::transform(rules, std::back_inserter(all_), replicationBy);
    all_.emplace_back();
  }
  const auto match =
      std::ranges::find_if(rules, [&](const Rule& rule) { return rule.matches(segment, now_); });
  return first + static_cast<std::uint32_t>(match - rules.begin());
}

}  // namespace henge
