#include "query/aggregate/group_output.hpp"

namespace henge {
namespace {

constexpr std::size_t kOutputStateBytes = 2 * kMiB;

}  // namespace

std::vector<Range> piecesOf(const GroupTable& groups) {
  const auto fitting = kOutputStateBytes * groups.numberLimit() / (groups.grownBytes() + 1);
  return cutRange({0, groups.numberLimit()}, std::clamp<std::size_t>(fitting, 1, kOutputRows));
}

Table tableOf(const Aggregate& spec, const GroupShape& shape, GroupTable& source, GroupNumbers groups,
              bool asStates) {
  Table table{groups.size()};
  const auto keys = shape.keys.unpack(source.keysOf(groups));
  auto key = keys.begin();
  if (!spec.granularity.isAll()) {
    table.set(kBucketColumn, *key++);
  }
  for (const auto& named : spec.keys) {
    table.set(named.name, *key++);
  }
  for (std::size_t at = 0; at < spec.aggregators.size(); ++at) {
    const auto& aggregator = spec.aggregators[at];
    const auto& accumulator = source.accumulator(at);
    table.set(aggregator.name, asStates ? accumulator.states(groups) : accumulator.results(groups));
    if (aggregator.keepsState && !asStates) {
      table.set(stateColumnOf(aggregator.name), accumulator.states(groups));
    }
  }
  return table;
}

}  // namespace henge
