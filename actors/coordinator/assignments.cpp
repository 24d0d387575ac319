#include "actors/coordinator/assignments.hpp"

namespace henge {

std::optional<CopyState> Assignments::Placed::copyOn(NodeNumber node) const {
  const auto copy = std::ranges::find(copies, node, &CopyState::node);
  return copy == copies.end() ? std::nullopt : std::optional(*copy);
}

bool Assignments::Placed::has(CopyStage stage) const {
  return std::ranges::find(copies, stage, &CopyState::stage) != copies.end();
}

void Assignments::setCopy(Placed& segment, const CopyState& copy) {
  auto& node = historicals_.stateOf(copy.node);
  auto known = std::ranges::find(segment.copies, copy.node, &CopyState::node);
  const bool wasServed = known != segment.copies.end() && known->stage == CopyStage::Served;
  if (known == segment.copies.end()) {
    segment.copies.push_back(copy);
  } else {
    node.remove(std::exchange(*known, copy), segment.file.bytes);
  }
  node.add(copy, segment.file.bytes);
  const bool wasStuck = copy.isSound() && stuck_.erase(segment.file.id) > 0;
  hasViewNews_ =
      hasViewNews_ || (segment.isPublished && (wasStuck || wasServed != (copy.stage == CopyStage::Served)));
}

void Assignments::removeCopy(Placed& segment, NodeNumber node) {
  const auto copy = std::ranges::find(segment.copies, node, &CopyState::node);
  if (copy == segment.copies.end()) {
    return;
  }
  historicals_.stateOf(node).remove(*copy, segment.file.bytes);
  const bool wasStuck = stuck_.erase(segment.file.id) > 0;
  hasViewNews_ = hasViewNews_ || (segment.isPublished && (wasStuck || copy->stage == CopyStage::Served));
  segment.copies.erase(copy);
  isRoomFreed_ = true;
}

void Assignments::orderLoad(const Placed& segment, NodeNumber node) {
  historicals_.order(node, segment.file.key, SegmentLoad{segment.file, !segment.has(CopyStage::Served)});
}

Assignments::Placed& Assignments::enter(const SegmentEntry& entry) {
  const auto [found, isNew] =
      segments_.try_emplace(entry.file.id, Placed{entry.file, entry.datasource, entry.interval});
  auto& segment = found->second;
  changed_.insert(entry.file.id);
  if (isNew) {
    byKey_.emplace(segment.file.key, &segment);
    if (const auto strays = strays_.extract(entry.file.key)) {
      for (const auto& [node, file] : strays.mapped()) {
        noteFile(node, entry.file.key, file);
      }
    }
  }
  return segment;
}

void Assignments::erase(const SegmentId& id) {
  auto& segment = segments_.at(id);
  while (!segment.copies.empty()) {
    historicals_.order(segment.copies.back().node, segment.file.key, std::nullopt);
    removeCopy(segment, segment.copies.back().node);
  }
  changed_.erase(id);
  stuck_.erase(id);
  byKey_.erase(segment.file.key);
  segments_.erase(id);
}

void Assignments::follow(const std::map<SegmentId, SegmentEntry>& published, std::uint64_t viewVersion) {
  auto known = segments_.begin();
  const auto retireNext = [&] {
    if (std::exchange(known->second.isPublished, false)) {
      known->second.lastView = viewVersion;
      retiring_.insert(known->first);
    }
    ++known;
  };
  for (const auto& [id, entry] : published) {
    while (known != segments_.end() && known->first < id) {
      retireNext();
    }
    const bool isKnown = known != segments_.end() && known->first == id;
    if (!isKnown || !known->second.isPublished) {
      auto& segment = enter(entry);
      segment.isPublished = true;
      segment.isInherited = segment.isInherited || !hasFollowed_;
    }
    std::advance(known, isKnown ? 1 : 0);
  }
  while (known != segments_.end()) {
    retireNext();
  }
  hasFollowed_ = true;
}

void Assignments::stage(const SegmentEntry& entry) {
  ++enter(entry).stagings;
}

void Assignments::unstage(const SegmentId& id) {
  --segments_.at(id).stagings;
  retiring_.insert(id);
}

void Assignments::note(NodeNumber node, const SyncSegments& report) {
  if (report.isWhole) {
    forgetUnconfirmed(node, report);
  }
  for (const auto& [key, file] : report.files) {
    noteFile(node, key, file);
  }
}

/// What it has after all is then entered anew, and what it lacks is planned for again.
void Assignments::forgetUnconfirmed(NodeNumber node, const SyncSegments& report) {
  for (auto& [key, holders] : strays_) {
    holders.erase(node);
  }
  if (historicals_[node].state.usedBytes == 0) {
    return;
  }
  ++losses_;
  for (auto& [id, segment] : segments_) {
    const auto copy = segment.copyOn(node);
    const auto file = copy ? report.files.find(segment.file.key) : report.files.end();
    if (copy && (file == report.files.end() || file->second.stage != CopyStage::Served)) {
      removeCopy(segment, node);
    }
  }
}

void Assignments::noteFile(NodeNumber node, const std::string& key, const FileState& file) {
  if (historicals_.isToDrop(node, key)) {
    return;
  }
  const auto found = byKey_.find(key);
  if (found == byKey_.end()) {
    strays_[key][node] = file;
    return;
  }
  auto& segment = *found->second;
  const auto known = segment.copyOn(node);
  if (known && known->stage == CopyStage::Dropping) {
    return;
  }
  if (!known && file.stage != CopyStage::Served && !historicals_[node].state.hasRoomFor(segment.file.bytes)) {
    historicals_.order(node, key, std::nullopt);
    return;
  }
  losses_ += known && known->stage == CopyStage::Served && file.stage != CopyStage::Served ? 1 : 0;
  setCopy(segment, {node, file.stage, known && known->isLeaving});
  changed_.insert(segment.file.id);
  if (file.stage == CopyStage::Stored) {
    orderLoad(segment, node);
  } else if (file.stage == CopyStage::Failing) {
    segment.problem = file.problem;
  }
}

void Assignments::lose(NodeNumber node) {
  historicals_.setPresence(node, Presence::Absent);
  ++losses_;
  for (auto& [key, holders] : strays_) {
    holders.erase(node);
  }
  for (auto& [id, segment] : segments_) {
    const auto copy = segment.copyOn(node);
    if (!copy) {
      continue;
    }
    if (copy->stage == CopyStage::Served || copy->stage == CopyStage::Stored) {
      setCopy(segment, {node, CopyStage::Stored, copy->isLeaving});
    } else {
      removeCopy(segment, node);
    }
    // A copy that the lost one was to replace is needed again.
    for (const auto& other : segment.copies) {
      if (other.stage == CopyStage::Dropping) {
        setCopy(segment, {other.node, CopyStage::Served, true});
      }
    }
  }
}

void Assignments::giveUp(NodeNumber node) {
  historicals_.setPresence(node, Presence::Gone);
  for (auto& [id, segment] : segments_) {
    removeCopy(segment, node);
  }
}

void Assignments::adopt(std::uint64_t viewVersion) {
  std::erase_if(dropping_, [&](const auto& dropping) {
    const auto& [id, node] = dropping.first;
    if (dropping.second >= viewVersion) {
      return false;
    }
    const auto segment = segments_.find(id);
    const auto copy = segment == segments_.end() ? std::nullopt : segment->second.copyOn(node);
    if (copy && copy->stage == CopyStage::Dropping) {
      historicals_.order(node, segment->second.file.key, std::nullopt);
      removeCopy(segment->second, node);
      changed_.insert(id);
    }
    return true;
  });
  std::erase_if(retiring_, [&](const SegmentId& id) {
    const auto& segment = segments_.at(id);
    if (segment.isWanted()) {
      return true;
    }
    const bool isOutOfView = segment.lastView < viewVersion;
    if (isOutOfView) {
      erase(id);
    }
    return isOutOfView;
  });
}

void Assignments::dropStrays(const std::set<std::string>& sparedFolders) {
  std::erase_if(strays_, [&](const auto& stray) {
    const auto& key = stray.first;
    if (std::ranges::any_of(sparedFolders, [&](const auto& folder) { return key.starts_with(folder); })) {
      return false;
    }
    for (const auto& [node, file] : stray.second) {
      historicals_.order(node, key, std::nullopt);
    }
    return true;
  });
}

Assignments::Question Assignments::takeQuestion(Replications replications, bool isWhole,
                                                bool leavesOutInherited) {
  Question question{.losses = losses_};
  const auto add = [&](const Placed& segment) {
    if (segment.isWanted() && !(segment.isInherited && leavesOutInherited)) {
      question.segments.push_back(segment.file.id);
      question.cluster.segments.push_back({segment.file.bytes,
                                           replications.numberFor(segment.datasource, segment.interval),
                                           segment.isInherited, segment.copies});
    }
  };
  auto changed = std::exchange(changed_, {});
  if (std::exchange(isRoomFreed_, false)) {
    changed.insert(stuck_.begin(), stuck_.end());
  }
  if (isWhole) {
    for (const auto& [id, segment] : segments_) {
      add(segment);
    }
  } else {
    for (const auto& id : changed) {
      add(segments_.at(id));
    }
  }
  for (const auto& historical : historicals_.all()) {
    question.cluster.nodes.push_back(historical.state);
  }
  question.cluster.replications = replications.all();
  question.cluster.isWhole = isWhole && !leavesOutInherited;
  return question;
}

void Assignments::load(Placed& segment, NodeNumber node) {
  const auto& state = historicals_[node].state;
  if (const auto copy = segment.copyOn(node)) {
    setCopy(segment, {node, copy->stage, copy->stage == CopyStage::Dropping});
  } else if (state.presence == Presence::Present && state.hasRoomFor(segment.file.bytes)) {
    setCopy(segment, {node});
    orderLoad(segment, node);
  }
}

/// Whatever the policy says, the last copy that is served stays.
void Assignments::drop(Placed& segment, const CopyState& copy, std::uint64_t viewVersion) {
  if (copy.stage == CopyStage::Served) {
    if (std::ranges::count(segment.copies, CopyStage::Served, &CopyState::stage) > 1) {
      setCopy(segment, {copy.node, CopyStage::Dropping, true});
      dropping_.insert_or_assign({segment.file.id, copy.node}, viewVersion);
      hasViewNews_ = true;
    }
  } else if (copy.stage != CopyStage::Dropping) {
    historicals_.order(copy.node, segment.file.key, std::nullopt);
    removeCopy(segment, copy.node);
  }
}

void Assignments::apply(const PlacementPlan& plan, const Question& question, std::uint64_t viewVersion) {
  for (const auto& move : plan.moves) {
    const auto found = segments_.find(question.segments.at(move.segment));
    if (found == segments_.end() || !found->second.isWanted()) {
      continue;
    }
    auto& segment = found->second;
    const auto copy = segment.copyOn(move.node);
    if (move.kind == Move::Kind::Load) {
      load(segment, move.node);
    } else if (question.losses != losses_) {
      changed_.insert(found->first);
    } else if (copy && move.kind == Move::Kind::Leave) {
      setCopy(segment, {move.node, copy->stage, true});
    } else if (copy) {
      drop(segment, *copy, viewVersion);
    }
  }
  for (const auto number : plan.stuck) {
    const auto found = segments_.find(question.segments.at(number));
    if (found != segments_.end() && std::ranges::none_of(found->second.copies, &CopyState::isSound) &&
        stuck_.insert(found->first).second) {
      hasViewNews_ = hasViewNews_ || found->second.isPublished;
    }
  }
}

const std::vector<CopyState>& Assignments::copiesOf(const SegmentId& id) const {
  static const std::vector<CopyState> kNone;
  const auto found = segments_.find(id);
  return found == segments_.end() ? kNone : found->second.copies;
}

bool Assignments::isServed(const SegmentId& id) const {
  const auto found = segments_.find(id);
  return found != segments_.end() && found->second.has(CopyStage::Served);
}

std::vector<SegmentHolder> Assignments::holdersOf(const SegmentId& id) const {
  auto copies = copiesOf(id);
  std::ranges::sort(copies, {}, [&](const CopyState& copy) {
    return std::string_view(historicals_[copy.node].node.value);
  });
  std::vector<SegmentHolder> holders;
  for (const auto& copy : copies) {
    if (copy.stage == CopyStage::Served) {
      const auto& historical = historicals_[copy.node];
      holders.push_back({historical.actor.as<DataNodeProtocol>(), historical.state.tier});
    }
  }
  return holders;
}

std::vector<NodeId> Assignments::nodesOf(const SegmentId& id) const {
  std::vector<NodeId> nodes;
  for (const auto& copy : copiesOf(id)) {
    if (copy.stage == CopyStage::Served || copy.stage == CopyStage::Dropping) {
      nodes.push_back(historicals_[copy.node].node);
    }
  }
  return nodes;
}

std::optional<Error> Assignments::obstacleTo(const SegmentId& id) const {
  if (!stuck_.contains(id)) {
    return std::nullopt;
  }
  const auto& segment = segments_.at(id);
  return segment.has(CopyStage::Failing)
             ? Error(ErrorKind::Corrupt,
                     fmt::format("Segment [{}] does not load: {}", id.value, segment.problem))
             : Error(ErrorKind::ResourceLimit,
                     fmt::format("No historical has room for segment [{}]; raise --capacity", id.value));
}

std::map<NodeId, LoadQueue> Assignments::queues() const {
  std::map<NodeId, LoadQueue> queues;
  for (const auto& [id, segment] : segments_) {
    for (const auto& copy : segment.copies) {
      const auto& historical = historicals_[copy.node];
      if (historical.state.presence != Presence::Present) {
        continue;
      }
      if (copy.isLeaving || !segment.isWanted()) {
        queues[historical.node].toDrop.push_back(segment.file);
      } else if (copy.stage != CopyStage::Served) {
        queues[historical.node].toLoad.push_back(segment.file);
      }
    }
  }
  return queues;
}

}  // namespace henge
