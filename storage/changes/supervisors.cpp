#include "storage/changes/supervisors.hpp"

#include "base/text.hpp"

namespace henge {
namespace {

const SupervisorEntry& supervisorOf(const Decision& decision, const SupervisorId& id) {
  const auto found = decision.catalog.supervisors.find(id);
  if (found == decision.catalog.supervisors.end()) {
    fail(ErrorKind::NotFound, "There is no supervisor [{}]", excerpt(id.value));
  }
  return found->second;
}

SupervisorEntry& revise(Decision& decision, SupervisorEntry supervisor) {
  supervisor.revision = decision.record.position;
  return decision.record.supervisors.emplace_back(std::move(supervisor));
}

void reviseWithHistory(Decision& decision, SupervisorEntry supervisor) {
  const auto& revised = revise(decision, std::move(supervisor));
  decision.record.history.push_back({revised.stream.supervisor, decision.now, revised});
}

void checkOnlyPushSupervisor(const Catalog& catalog, const StreamKey& key) {
  for (const auto& [id, other] : catalog.supervisors) {
    if (other.kind == StreamKind::Push && other.stream.datasource == key.datasource && id != key.supervisor) {
      fail(ErrorKind::Conflict, "Supervisor [{}] takes the pushes of datasource [{}] already", id.value,
           key.datasource);
    }
  }
}

/// False if the supervisor has no pushes that await publishing.
bool giveUpAbsentLogs(Decision& decision, const ResetStreams& change) {
  bool hasLogs = false;
  for (auto& stream : decision.catalog.stateOf(change.supervisor).streams) {
    hasLogs = hasLogs || stream.log.has_value();
    if (stream.log && std::ranges::none_of(stream.log->disks, [&](const DiskId& disk) {
          return change.atHand.contains(disk);
        })) {
      stream.log.reset();
      stream.epoch = decision.issueVersion();
      decision.record.streams.push_back(std::move(stream));
    }
  }
  return hasLogs;
}

/// What all groups know, as one entry.
StreamEntry pooled(const std::vector<StreamEntry>& streams, const OffsetReset& reset, Timestamp now) {
  StreamEntry all{.key = {}, .unreadSince = now};
  for (const auto& stream : streams) {
    std::ranges::copy_if(stream.offsets, std::inserter(all.offsets, all.offsets.end()),
                         [&](const auto& entry) { return !reset.forgetsAll || entry.first.topic.empty(); });
    if (!reset.forgetsAll) {
      all.clusters.insert(stream.clusters.begin(), stream.clusters.end());
      all.subscriptions.insert(stream.subscriptions.begin(), stream.subscriptions.end());
      all.unreadSince = std::min(all.unreadSince, stream.unreadSince);
    }
  }
  for (const auto& [partition, offset] : reset.offsets) {
    all.offsets[partition] = offset;
  }
  return all;
}

}  // namespace

void decideChange(Decision& decision, const PutSupervisor& change) {
  auto supervisor = change.supervisor;
  if (supervisor.kind == StreamKind::Push) {
    checkOnlyPushSupervisor(decision.catalog, supervisor.stream);
  }
  const auto known = decision.catalog.supervisors.find(supervisor.stream.supervisor);
  if (known != decision.catalog.supervisors.end()) {
    if (known->second.spec == supervisor.spec && known->second.suspended == supervisor.suspended) {
      return;
    }
    supervisor.reset = known->second.stream == supervisor.stream ? known->second.reset : std::nullopt;
  }
  reviseWithHistory(decision, std::move(supervisor));
}

void decideChange(Decision& decision, const EndSupervisor& change) {
  decision.record.endedSupervisors.push_back(supervisorOf(decision, change.supervisor).stream.supervisor);
  decision.record.history.push_back({change.supervisor, decision.now});
}

void decideChange(Decision& decision, const SetSuspended& change) {
  auto supervisor = supervisorOf(decision, change.supervisor);
  if (std::exchange(supervisor.suspended, change.suspended) != change.suspended) {
    reviseWithHistory(decision, std::move(supervisor));
  }
}

void decideChange(Decision& decision, const ResetStreams& change) {
  if (change.reset.forgetsAll && giveUpAbsentLogs(decision, change) &&
      !decision.catalog.supervisors.contains(change.supervisor)) {
    return;
  }
  const auto& supervisor = supervisorOf(decision, change.supervisor);
  if (supervisor.kind == StreamKind::Push) {
    if (!change.reset.forgetsAll) {
      fail(ErrorKind::InvalidInput, "Supervisor [{}] takes pushes, and so has no offsets to set",
           change.supervisor.value);
    }
    return;
  }
  auto reset = change.reset;
  if (supervisor.reset && !reset.forgetsAll) {
    reset.forgetsAll = supervisor.reset->forgetsAll;
    reset.offsets.insert(supervisor.reset->offsets.begin(), supervisor.reset->offsets.end());
  }
  revise(decision, supervisor).reset = std::move(reset);
}

bool needsArranging(const SupervisorEntry& supervisor, const std::vector<StreamEntry>& streams) {
  std::uint32_t begun = 0;
  bool isMisplaced = false;
  for (const auto& stream : streams) {
    if (stream.key.datasource == supervisor.stream.datasource) {
      begun += stream.key.group < supervisor.groups && !stream.subscriptions.empty() ? 1 : 0;
      isMisplaced = isMisplaced || std::ranges::any_of(stream.offsets, [&](const auto& entry) {
                      return groupOf(entry.first, supervisor.groups) != stream.key.group;
                    });
    }
  }
  return supervisor.reset || isMisplaced || (begun > 0 && begun < supervisor.groups);
}

void decideChange(Decision& decision, const ArrangeStreams& change) {
  auto supervisor = supervisorOf(decision, change.supervisor);
  auto streams = decision.catalog.stateOf(change.supervisor).streams;
  if (supervisor.revision != change.revision ||
      std::ranges::any_of(streams, [](const StreamEntry& stream) { return stream.log.has_value(); })) {
    fail(ErrorKind::Conflict, "Supervisor [{}] has changed meanwhile", change.supervisor.value);
  }
  std::erase_if(streams,
                [&](const auto& stream) { return stream.key.datasource != supervisor.stream.datasource; });
  const auto all = pooled(streams, supervisor.reset.value_or(OffsetReset()), decision.now);
  for (auto key = supervisor.stream; key.group < supervisor.groups; ++key.group) {
    if (!decision.catalog.streams.contains(key)) {
      streams.push_back({key});
    }
  }
  for (auto& stream : streams) {
    stream.epoch = decision.issueVersion();
    stream.offsets = all.offsets;
    std::erase_if(stream.offsets, [&](const auto& entry) {
      return groupOf(entry.first, supervisor.groups) != stream.key.group;
    });
    stream.clusters = all.clusters;
    stream.subscriptions = stream.key.group < supervisor.groups ? all.subscriptions : std::set<std::string>();
    stream.unreadSince = all.unreadSince;
  }
  decision.record.streams = std::move(streams);
  supervisor.reset.reset();
  decision.record.supervisors.push_back(std::move(supervisor));
}

}  // namespace henge
