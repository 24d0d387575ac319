#include "actors/broker/scatter.hpp"

#include "query/plan/distribute.hpp"

namespace henge {
namespace {

std::uint32_t addOrigin(Scatter& work, std::string name) {
  work.origins.push_back(std::move(name));
  return static_cast<std::uint32_t>(work.origins.size() - 1);
}

Intervals intervalsToRead(const Scan& scan, const DatasourceView& datasource) {
  if (!scan.recent) {
    return scan.intervals;
  }
  auto latest = kEternity.start;
  for (const auto& segment : datasource.segments) {
    latest = segment.visible.empty() ? latest : std::max(latest, segment.visible.back().end);
  }
  return intersect(scan.intervals, {{latest - *scan.recent, kEternity.end}});
}

void addTargets(Scatter& work, const Scan& scan, std::uint32_t exchange, const DatasourceView& datasource,
                ByteWriter& inputs) {
  const auto intervals = intervalsToRead(scan, datasource);
  for (const auto& segment : datasource.segments) {
    if (intersect(segment.visible, intervals).empty()) {
      continue;
    }
    if (segment.holders.empty()) {
      throw Error(ErrorKind::Unavailable, segment.problem);
    }
    auto target = std::ranges::find_if(work.targets, [&](const Scatter::Target& known) {
      return known.exchange == exchange && known.server == segment.holders.front().server;
    });
    if (target == work.targets.end()) {
      target = work.targets.insert(
          target,
          {segment.holders.front().server, {}, fmt::format("segment [{}]", segment.id.value), exchange});
    }
    target->fragment.segments.push_back({segment.id, segment.visible, addOrigin(work, segment.id.value)});
    codec::write(inputs, exchange);
    codec::write(inputs, segment.id);
    codec::write(inputs, segment.checksum);
    codec::write(inputs, segment.visible);
  }
  for (const auto& stream : datasource.streams) {
    if (!stream.peon) {
      throw leaderlessError(stream);
    }
    const auto& supervisor = stream.key.supervisor.value;
    const LiveRead live{stream.firstGeneration, addOrigin(work, liveSegmentId(stream.key))};
    work.targets.push_back({stream.peon.as<DataNodeProtocol>(),
                            {.live = live},
                            fmt::format("the live rows of supervisor [{}]", supervisor),
                            exchange});
  }
}

}  // namespace

Scatter scatter(const Plan& plan, const ClusterView& view) {
  Scatter work{.lookups = lookupsNamedBy(plan, view.lookups), .viewVersion = view.version};
  std::vector<std::size_t> servers;
  ByteWriter inputs;
  for (const auto* scan : scansOf(plan)) {
    const auto before = work.targets.size();
    for (const auto& name : scan->datasources) {
      if (const auto found = view.datasources.find(name); found != view.datasources.end()) {
        addTargets(work, *scan, static_cast<std::uint32_t>(servers.size()), found->second, inputs);
      }
    }
    servers.push_back(work.targets.size() - before);
  }
  auto [fragments, remainder] = distribute(plan, servers);
  for (auto& target : work.targets) {
    target.fragment.plan = fragments[target.exchange];
    target.fragment.lease.lookups = lookupsNamedBy(target.fragment.plan, view.lookups);
  }
  work.remainder = std::move(remainder);
  if (!work.targets.empty() && !work.hasLiveRows()) {
    codec::write(inputs, digestOf(work.lookups));
    work.inputs = digestOf(inputs.bytes());
  }
  return work;
}

}  // namespace henge
