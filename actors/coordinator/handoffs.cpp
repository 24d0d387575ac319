#include "actors/coordinator/handoffs.hpp"

namespace henge {

Generations generationsHiddenBy(const TaskEntry& task, const Catalog& catalog) {
  Generations generations;
  for (const auto& [id, segment] : catalog.segments) {
    const bool mayBeHidden = task.effect == TaskEffect::Replace
                                 ? segment.datasource == task.datasource && task.comesAfter(segment)
                                 : task.effect == TaskEffect::Swap && task.inputs.contains(id);
    if (segment.stream && mayBeHidden) {
      auto& latest = generations[segment.stream->keyIn(segment.datasource)];
      latest = std::max(latest, segment.stream->generation);
    }
  }
  return generations;
}

void Handoffs::Stream::throwIfStuck() const {
  if (obstacle) {
    fail(obstacle->kind(), "Supervisor [{}] cannot hand off its rows: {}", report.stream.supervisor.value,
         obstacle->what());
  }
}

bool Handoffs::update(ReportStream report, const Catalog& catalog) {
  const auto entry = catalog.streams.find(report.stream);
  auto known = streams_.find(report.stream);
  if ((entry != catalog.streams.end() && entry->second.epoch > report.epoch) ||
      (known != streams_.end() && known->second.report.epoch > report.epoch)) {
    fail(ErrorKind::Conflict, "Another peon has taken over for supervisor [{}]",
         report.stream.supervisor.value);
  }
  const bool isSame = known != streams_.end() && known->second.report.peon == report.peon;
  const bool isNew = !isSame || known->second.isLost;
  // A follower that takes over may hold generations that brokers have long read from segments. A peon that
  // comes from an earlier coordinator holds those that it had yet to hand off.
  const auto firstLive = known != streams_.end()
                             ? std::max(known->second.firstLive, report.firstHeldGeneration)
                         : heard_.contains(report.stream) ? report.open.number - report.open.unpublished
                                                          : report.firstHeldGeneration;
  heard_.insert(report.stream);
  if (!isSame && known != streams_.end()) {
    noteEnded(known->second);
  }
  auto& stream = streams_[report.stream];
  if (!isSame) {
    stream = {.report = {}, .firstLive = firstLive, .hasStandby = stream.hasStandby};
  } else if (std::exchange(stream.isLost, false)) {
    stream.inViewSince = 0;
  }
  // Until the catalog shows its epoch, the peon is still the standby that is awaited.
  if (entry != catalog.streams.end() && entry->second.epoch == report.epoch) {
    stream.hasStandby = report.hasStandby && !report.isSpent;
    expected_.erase(report.stream);
  }
  if (std::exchange(stream.flushAsked, false)) {
    stream.flushBelow = report.open.number + (report.open.hasRead ? 1 : 0);
  }
  if (report.isSpent) {
    noteDrained(report.stream, catalog);
  } else if (!report.catchingUp) {
    drained_.erase(report.stream);
  }
  stream.report = std::move(report);
  return isNew;
}

/// Groups that a higher taskCount adds have nothing to make good either.
void Handoffs::noteDrained(const StreamKey& key, const Catalog& catalog) {
  drained_.insert(key);
  const auto supervisor = catalog.supervisors.find(key.supervisor);
  for (auto added = key;
       supervisor != catalog.supervisors.end() && ++added.group < supervisor->second.groups;) {
    if (!catalog.streams.contains(added) || catalog.streams.at(added).offsets.empty()) {
      drained_.insert(added);
    }
  }
}

void Handoffs::noteEnded(const Stream& stream) {
  if (!stream.report.isSpent) {
    drained_.erase(stream.report.stream);
  }
}

bool Handoffs::notePeonLost(const StreamKey& key, const Ref<LeaderProtocol>& peon) {
  const auto stream = streams_.find(key);
  if (stream == streams_.end() || stream->second.report.peon != peon) {
    return false;
  }
  stream->second.isLost = true;
  noteEnded(stream->second);
  if (stream->second.hasStandby) {
    return true;
  }
  streams_.erase(stream);
  return false;
}

void Handoffs::expectStandbys(const Catalog& catalog) {
  for (const auto& [key, entry] : catalog.streams) {
    const auto found = catalog.supervisors.find(key.supervisor);
    if (found == catalog.supervisors.end() || entry.offsets.empty()) {
      continue;
    }
    const auto& supervisor = found->second;
    if (supervisor.kind == StreamKind::Kafka && supervisor.replicas > 1 && !supervisor.suspended &&
        supervisor.stream.datasource == key.datasource && key.group < supervisor.groups) {
      expected_.insert(key);
    }
  }
}

bool Handoffs::hasHeardAll(const Catalog& catalog) const {
  return std::ranges::all_of(
      catalog.streams, [&](const auto& stream) { return findCurrent(stream.first, catalog) != nullptr; });
}

bool Handoffs::hasStandby(const StreamKey& key) const {
  const auto stream = streams_.find(key);
  return expected_.contains(key) || (stream != streams_.end() && stream->second.hasStandby);
}

bool Handoffs::isCatchingUp(const StreamKey& key, const Catalog& catalog) const {
  const auto entry = catalog.streams.find(key);
  if (entry == catalog.streams.end()) {
    return false;
  }
  const auto supervisor = catalog.supervisors.find(key.supervisor);
  const bool readsKafka =
      supervisor != catalog.supervisors.end() && supervisor->second.kind == StreamKind::Kafka &&
      supervisor->second.stream.datasource == key.datasource && key.group < supervisor->second.groups;
  const auto* stream = findCurrent(key, catalog);
  const bool isRead = readsKafka || (stream != nullptr && isOutdated(stream->report, catalog));
  const bool hasShown =
      entry->second.log || (isRead && !entry->second.offsets.empty() && !drained_.contains(key));
  return hasShown && (stream == nullptr || stream->report.catchingUp);
}

bool Handoffs::awaitsStandby(const StreamKey& key, const Catalog& catalog) const {
  return hasStandby(key) && findCurrent(key, catalog) == nullptr;
}

bool Handoffs::isLeaderless(const StreamEntry& stream, const Catalog& catalog) const {
  return awaitsStandby(stream.key, catalog) || (stream.log && isCatchingUp(stream.key, catalog));
}

/// A catalog that has the peon's epoch also has the revision that it was started with, or a later one.
bool Handoffs::isOutdated(const ReportStream& report, const Catalog& catalog) const {
  const auto supervisor = catalog.supervisors.find(report.stream.supervisor);
  return findCurrent(report.stream, catalog) != nullptr &&
         (supervisor == catalog.supervisors.end() || supervisor->second.revision != report.revision);
}

/// A draining peon reads no more of Kafka, so it must first have again what the one before it showed. A reset
/// does not wait for that, since it is how one gets past a backlog.
bool Handoffs::isToDrain(const ReportStream& report, const Catalog& catalog) const {
  if (!isOutdated(report, catalog)) {
    return false;
  }
  const auto supervisor = catalog.supervisors.find(report.stream.supervisor);
  return catalog.streams.at(report.stream).log || !isCatchingUp(report.stream, catalog) ||
         (supervisor != catalog.supervisors.end() && supervisor->second.reset);
}

std::vector<Ref<LeaderProtocol>> Handoffs::peonsWithNews(const Catalog& catalog) const {
  std::vector<Ref<LeaderProtocol>> peons;
  for (const auto& [key, stream] : streams_) {
    if (!stream.isLost && (stream.flushAsked || findCurrent(key, catalog) == nullptr ||
                           (!stream.report.draining && isToDrain(stream.report, catalog)))) {
      peons.push_back(stream.report.peon);
    }
  }
  return peons;
}

const Handoffs::Stream* Handoffs::findCurrent(const StreamKey& key, const Catalog& catalog) const {
  const auto stream = streams_.find(key);
  const auto entry = catalog.streams.find(key);
  return stream != streams_.end() && !stream->second.isLost && entry != catalog.streams.end() &&
                 entry->second.epoch == stream->second.report.epoch
             ? &stream->second
             : nullptr;
}

void Handoffs::advance(const Catalog& catalog, const Assignments& assignments, std::uint64_t viewVersion) {
  for (auto& [key, stream] : streams_) {
    const bool isCurrent = findCurrent(key, catalog) != nullptr;
    if (isCurrent && stream.inViewSince == 0 && !isLeaderless(catalog.streams.at(key), catalog)) {
      stream.inViewSince = viewVersion;
    }
    auto firstLive = isCurrent ? catalog.streams.at(key).generation : 0;
    stream.obstacle.reset();
    if (firstLive <= stream.firstLive) {
      continue;
    }
    for (const auto& [id, segment] : catalog.segments) {
      if (segment.stream && segment.stream->generation >= stream.firstLive &&
          segment.stream->keyIn(segment.datasource) == key && !assignments.isServed(id)) {
        firstLive = std::min(firstLive, segment.stream->generation);
        stream.obstacle = stream.obstacle ? stream.obstacle : assignments.obstacleTo(id);
      }
    }
    if (firstLive > stream.firstLive) {
      stream.firstLive = firstLive;
      stream.sinceVersion = viewVersion;
    }
  }
}

StreamDirective Handoffs::direct(const StreamKey& key, const Catalog& catalog, std::uint64_t adoptedVersion) {
  auto& stream = streams_.at(key);
  const auto& report = stream.report;
  const bool isInView = stream.inViewSince != 0 && adoptedVersion >= stream.inViewSince;
  if (isInView && adoptedVersion >= stream.sinceVersion) {
    stream.releaseBelow = stream.firstLive;
  }
  const bool drain = report.draining || isToDrain(report, catalog);
  return {nextAction(report.open, report.limits, drain || report.open.number < stream.flushBelow),
          stream.releaseBelow, drain,
          stream.obstacle ? std::optional<std::string>(stream.obstacle->what()) : std::nullopt, isInView};
}

void Handoffs::beginFlush(const std::string& datasource) {
  for (auto& [key, stream] : streams_) {
    stream.flushAsked = stream.flushAsked || key.datasource == datasource;
  }
}

bool Handoffs::isFlushed(const std::string& datasource) const {
  return std::ranges::none_of(streams_, [&](const auto& entry) {
    const auto& [key, stream] = entry;
    const bool holdsRows =
        key.datasource == datasource && (stream.flushAsked || stream.firstLive < stream.flushBelow);
    if (holdsRows) {
      stream.throwIfStuck();
    }
    return holdsRows;
  });
}

bool Handoffs::areReleased(const Generations& generations, const Catalog& catalog) const {
  return std::ranges::all_of(generations, [&](const auto& entry) {
    const auto& [key, generation] = entry;
    const auto* stream = findCurrent(key, catalog);
    if (stream != nullptr && stream->firstLive <= generation) {
      stream->throwIfStuck();
    }
    return stream == nullptr ? !awaitsStandby(key, catalog) : stream->report.firstHeldGeneration > generation;
  });
}

ClusterView Handoffs::view(const Catalog& catalog, const Assignments& assignments) const {
  std::vector<const SegmentEntry*> segments;
  for (const auto& [id, segment] : catalog.segments) {
    const auto* stream =
        segment.stream ? findCurrent(segment.stream->keyIn(segment.datasource), catalog) : nullptr;
    if (stream == nullptr || segment.stream->generation < stream->firstLive) {
      segments.push_back(&segment);
    }
  }
  // Ids end in a partition number, so among equals the shorter comes first.
  std::ranges::stable_sort(segments, {}, [](const SegmentEntry* segment) {
    return std::tuple(segment->interval.start, segment->published, segment->file.id.value.size());
  });

  ClusterView view;
  for (const auto* segment : segments) {
    const auto& id = segment->file.id;
    auto& served = view.datasources[segment->datasource].segments.emplace_back(
        ServedSegment{id, segment->visible(), assignments.holdersOf(id), {}, segment->file.checksum});
    if (served.holders.empty()) {
      const auto obstacle = assignments.obstacleTo(id);
      served.problem =
          obstacle ? obstacle->what() : fmt::format("No historical serves segment [{}] yet", id.value);
    }
  }
  for (const auto& [key, entry] : catalog.streams) {
    if (isLeaderless(entry, catalog)) {
      view.datasources[key.datasource].streams.push_back(
          {.key = key, .isReplaying = findCurrent(key, catalog) != nullptr, .hasStandby = hasStandby(key)});
    } else if (const auto* stream = findCurrent(key, catalog)) {
      view.datasources[key.datasource].streams.push_back(
          {key, stream->report.peon.as<LiveNodeProtocol>(), stream->firstLive, false, hasStandby(key)});
    }
    if (isCatchingUp(key, catalog) && !awaitsStandby(key, catalog)) {
      view.catchingUp.push_back(key.supervisor);
    }
  }
  return view;
}

SegmentList Handoffs::list(const Catalog& catalog, const Assignments& assignments) const {
  SegmentList list;
  for (const auto& [id, segment] : catalog.segments) {
    auto& listed = list.published.emplace_back(
        ListedSegment{id, segment.datasource, segment.interval, segment.file.bytes, segment.rows});
    for (const auto& [name, shape] : segment.columns) {
      if (name != kTimeColumn) {
        (segment.rollup.findMetric(name) != nullptr ? listed.metrics : listed.dimensions).push_back(name);
      }
    }
    listed.servers = assignments.nodesOf(id);
    listed.partition = segment.partition;
    listed.rollup = segment.rollup;
    listed.compactedAs = segment.compactedAs;
  }
  for (const auto& [key, stream] : streams_) {
    if (findCurrent(key, catalog) != nullptr) {
      list.streams[key.datasource].push_back(
          {key, stream.report.peon.as<LiveNodeProtocol>(), catalog.streams.at(key).generation});
    }
  }
  return list;
}

}  // namespace henge
