#include "actors/broker/scatter.hpp"

namespace henge {

Scatter scatter(const Plan& plan, const ClusterView& view) {
  static const DatasourceView kNothing;
  const auto& scan = scanOf(plan);
  const auto found = view.datasources.find(scan.datasource);
  const auto& datasource = found == view.datasources.end() ? kNothing : found->second;

  Scatter work;
  const auto addOrigin = [&](std::string name) {
    work.origins.push_back(std::move(name));
    return static_cast<std::uint32_t>(work.origins.size() - 1);
  };
  for (const auto& segment : datasource.segments) {
    if (intersect(segment.visible, scan.intervals).empty()) {
      continue;
    }
    if (!segment.server) {
      throw Error(ErrorKind::Unavailable, segment.problem);
    }
    auto target = std::ranges::find(work.targets, segment.server, &Scatter::Target::server);
    if (target == work.targets.end()) {
      target =
          work.targets.insert(target, {segment.server, {}, fmt::format("segment [{}]", segment.id.value)});
    }
    target->fragment.segments.push_back({segment.id, segment.visible, addOrigin(segment.id.value)});
  }
  for (const auto& stream : datasource.streams) {
    const auto& supervisor = stream.supervisor.value;
    const LiveRead live{stream.firstGeneration,
                        addOrigin(fmt::format("{}_live_{}", scan.datasource, supervisor))};
    work.targets.push_back(
        {stream.peon, {.live = live}, fmt::format("the live rows of supervisor [{}]", supervisor)});
  }

  auto [fragment, remainder] = distribute(plan, work.targets.size());
  for (auto& target : work.targets) {
    target.fragment.plan = fragment;
  }
  work.remainder = std::move(remainder);
  return work;
}

}  // namespace henge
