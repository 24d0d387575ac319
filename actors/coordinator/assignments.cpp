#include "actors/coordinator/assignments.hpp"

namespace henge {

void Assignments::want(Files files) {
  wanted_ = std::move(files);
  std::erase_if(placed_, [&](const auto& placement) {
    const bool dropped = !wanted_.contains(placement.first);
    if (dropped) {
      changed_.insert(placement.second);
    }
    return dropped;
  });
  std::erase_if(withoutRoom_, [&](const auto& segment) { return !wanted_.contains(segment); });
}

Assignments::Change Assignments::update(SyncSegments report) {
  const auto [server, isNew] = servers_.try_emplace(report.node);
  const auto before = std::exchange(server->second, std::move(report));
  if (isNew) {
    return Change::NewServer;
  }
  const bool same = before.served == server->second.served && before.failures == server->second.failures;
  return same ? Change::None : Change::Segments;
}

void Assignments::removeServer(const NodeId& node) {
  servers_.erase(node);
  std::erase_if(placed_, [&](const auto& placement) { return placement.second == node; });
}

PlaceSegments Assignments::unplaced(const std::set<SegmentId>& waitingForTheirCopy) const {
  PlaceSegments problem;
  for (const auto& [id, file] : wanted_) {
    const auto hasCopy = [&, &key = file.key](const auto& server) {
      return server.second.cachedKeys.contains(key);
    };
    if (!servers_.empty() && !placed_.contains(id) &&
        (!waitingForTheirCopy.contains(id) || std::ranges::any_of(servers_, hasCopy))) {
      problem.segments.push_back(file);
    }
  }
  if (problem.segments.empty()) {
    return problem;
  }
  std::map<NodeId, std::uint64_t> usedBytes;
  for (const auto& [id, node] : placed_) {
    usedBytes[node] += wanted_.at(id).bytes;
  }
  for (const auto& [node, server] : servers_) {
    problem.servers.push_back(
        {node, server.capacityBytes - std::min(server.capacityBytes, usedBytes[node]), server.cachedKeys});
  }
  return problem;
}

void Assignments::place(const std::vector<SegmentFile>& asked, const Placements& placements) {
  for (const auto& file : asked) {
    const auto placement = placements.find(file.id);
    if (placement == placements.end()) {
      withoutRoom_.insert(file.id);
    } else if (wanted_.contains(file.id) && servers_.contains(placement->second)) {
      withoutRoom_.erase(file.id);
      placed_.insert(*placement);
      changed_.insert(placement->second);
    }
  }
}

std::vector<Ref<HistoricalProtocol>> Assignments::takeChangedServers() {
  std::vector<Ref<HistoricalProtocol>> changed;
  for (const auto& node : std::exchange(changed_, {})) {
    if (const auto server = servers_.find(node); server != servers_.end()) {
      changed.push_back(server->second.historical);
    }
  }
  return changed;
}

Assignment Assignments::assignmentOf(const NodeId& node) const {
  Assignment assignment{{}, placed_.size() + withoutRoom_.size() >= wanted_.size()};
  for (const auto& [id, server] : placed_) {
    if (server == node) {
      assignment.segments.push_back(wanted_.at(id));
    }
  }
  return assignment;
}

Ref<DataNodeProtocol> Assignments::serverOf(const SegmentId& segment) const {
  const auto placement = placed_.find(segment);
  if (placement == placed_.end()) {
    return {};
  }
  const auto& server = servers_.at(placement->second);
  return server.served.contains(segment) ? server.historical.as<DataNodeProtocol>() : Ref<DataNodeProtocol>();
}

std::optional<NodeId> Assignments::nodeOf(const SegmentId& segment) const {
  return serverOf(segment) ? std::optional(placed_.at(segment)) : std::nullopt;
}

std::optional<Error> Assignments::obstacleTo(const SegmentId& segment) const {
  if (withoutRoom_.contains(segment)) {
    return Error(ErrorKind::ResourceLimit,
                 fmt::format("No historical has room for segment [{}]; raise --capacity", segment.value));
  }
  if (const auto placement = placed_.find(segment); placement != placed_.end()) {
    const auto& failures = servers_.at(placement->second).failures;
    if (const auto failure = failures.find(segment); failure != failures.end()) {
      return Error(ErrorKind::Corrupt,
                   fmt::format("Segment [{}] does not load: {}", segment.value, failure->second));
    }
  }
  return std::nullopt;
}

}  // namespace henge
