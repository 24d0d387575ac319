#include "actors/coordinator/handoffs.hpp"

namespace henge {

Generations generationsHiddenBy(const TaskEntry& task, const Catalog& catalog) {
  Generations generations;
  for (const auto& [id, segment] : catalog.segments) {
    const bool mayBeHidden = task.effect == TaskEffect::Replace
                                 ? segment.datasource == task.datasource && task.comesAfter(segment)
                                 : task.effect == TaskEffect::Swap && task.inputs.contains(id);
    if (segment.stream && mayBeHidden) {
      auto& latest = generations[{segment.datasource, segment.stream->supervisor}];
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
  const bool isNew = known == streams_.end() || known->second.report.peon != report.peon;
  auto& stream = streams_[report.stream];
  if (isNew) {
    stream = {.report = {}, .firstLive = report.firstHeldGeneration};
  }
  if (std::exchange(stream.flushAsked, false)) {
    stream.flushBelow = report.open.number + (report.open.hasRead ? 1 : 0);
  }
  if (!report.catchingUp) {
    drained_.erase(report.stream);
  }
  stream.report = std::move(report);
  return isNew;
}

void Handoffs::removePeon(const Ref<LiveNodeProtocol>& peon) {
  const auto stream =
      std::ranges::find(streams_, peon, [](const auto& entry) { return entry.second.report.peon; });
  if (stream != streams_.end()) {
    if (stream->second.toldToDrain) {
      drained_.insert(stream->first);
    }
    streams_.erase(stream);
  }
}

bool Handoffs::isCatchingUp(const StreamKey& key, const Catalog& catalog) const {
  const auto entry = catalog.streams.find(key);
  if (entry == catalog.streams.end() || entry->second.offsets.empty() || drained_.contains(key)) {
    return false;
  }
  const auto* stream = findCurrent(key, catalog);
  return stream == nullptr || stream->report.catchingUp;
}

const Handoffs::Stream* Handoffs::findCurrent(const StreamKey& key, const Catalog& catalog) const {
  const auto stream = streams_.find(key);
  const auto entry = catalog.streams.find(key);
  return stream != streams_.end() && entry != catalog.streams.end() &&
                 entry->second.epoch == stream->second.report.epoch
             ? &stream->second
             : nullptr;
}

void Handoffs::advance(const Catalog& catalog, const Assignments& assignments, std::uint64_t viewVersion) {
  for (auto& [key, stream] : streams_) {
    auto firstLive = findCurrent(key, catalog) != nullptr ? catalog.streams.at(key).generation : 0;
    stream.obstacle.reset();
    if (firstLive <= stream.firstLive) {
      continue;
    }
    for (const auto& [id, segment] : catalog.segments) {
      if (segment.stream && segment.stream->generation >= stream.firstLive &&
          StreamKey{segment.datasource, segment.stream->supervisor} == key && !assignments.serverOf(id)) {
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
  if (adoptedVersion >= stream.sinceVersion) {
    stream.releaseBelow = stream.firstLive;
  }
  // A catalog that has the peon's epoch also has the spec that it was started with, or a later one.
  const auto supervisor = catalog.supervisors.find(key.supervisor);
  const bool outdated =
      findCurrent(key, catalog) != nullptr &&
      (supervisor == catalog.supervisors.end() || checksum(supervisor->second.spec) != report.specChecksum);
  const bool drain = outdated || report.draining;
  stream.toldToDrain = drain;
  return {nextAction(report.open, report.limits, drain || report.open.number < stream.flushBelow),
          stream.releaseBelow, drain,
          stream.obstacle ? std::optional<std::string>(stream.obstacle->what()) : std::nullopt};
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
    return stream == nullptr || stream->report.firstHeldGeneration > generation;
  });
}

ClusterView Handoffs::view(const Catalog& catalog, const Assignments& assignments) const {
  std::vector<const SegmentEntry*> segments;
  for (const auto& [id, segment] : catalog.segments) {
    const auto* stream =
        segment.stream ? findCurrent({segment.datasource, segment.stream->supervisor}, catalog) : nullptr;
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
        ServedSegment{id, segment->visible(), assignments.serverOf(id), {}, segment->file.checksum});
    if (!served.server) {
      const auto obstacle = assignments.obstacleTo(id);
      served.problem =
          obstacle ? obstacle->what() : fmt::format("No historical serves segment [{}] yet", id.value);
    }
  }
  for (const auto& [key, stream] : streams_) {
    if (findCurrent(key, catalog) != nullptr) {
      view.datasources[key.datasource].streams.push_back(
          {key.supervisor, stream.report.peon, stream.firstLive});
    }
  }
  for (const auto& [id, supervisor] : catalog.supervisors) {
    if (isCatchingUp(supervisor.stream, catalog)) {
      view.catchingUp.push_back(id);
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
    listed.server = assignments.nodeOf(id);
    listed.partition = segment.partition;
    listed.rollup = segment.rollup;
    listed.compactedAs = segment.compactedAs;
  }
  for (const auto& [key, stream] : streams_) {
    if (findCurrent(key, catalog) != nullptr) {
      list.streams[key.datasource].push_back(
          {key.supervisor, stream.report.peon, catalog.streams.at(key).generation});
    }
  }
  return list;
}

}  // namespace henge
