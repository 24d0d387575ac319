#include "actors/stream/topic_feed.hpp"

#include "actors/full_catalog.hpp"
#include "actors/stream/partition_reader.hpp"
#include "base/log.hpp"
#include "ingest/kafka/findings.hpp"

namespace henge {

TopicFeed::TopicFeed(const PeonSetting& setting, Replica& replica, StreamEntry stream, bool isResumed,
                     std::function<void()> changed)
    : setting_(setting),
      replica_(replica),
      stream_(std::move(stream)),
      inherited_(stream_.offsets),
      unreadSince_(stream_.unreadSince),
      catchUp_(isResumed || setting.order.supervisor.suspended ? Offsets() : inherited_),
      changed_(std::move(changed)),
      watch_(setting, {std::bind_front(&TopicFeed::adopt, this), [this] { stopReaders(); }}) {
  addLanes(replica.open().to);
}

void TopicFeed::close() {
  isClosed_ = true;
  stopReaders();
  mirrorOffsets();
}

void TopicFeed::adopt(Result<TopicSurvey> found, SteadyTime asked) {
  isOutOfContact_ = !found.ok() && isTransient(found.error());
  if (!found.ok()) {
    noteTopicProblem(found.error().what());
    return;
  }
  if (const auto checked = attempt([&] { checkSameCluster(found.value(), source_, stream_); });
      !checked.ok()) {
    noteTopicProblem(checked.error().what());
    survey_ = {};
    stopReaders();
    return;
  }
  stopDeletedLanes(found.value());
  // A partition is out of reach for a moment when it is made, and when its leader changes.
  auto unreachable = std::exchange(survey_, std::move(found.value())).unreachable;
  std::erase_if(unreachable, [&](const auto& entry) { return !survey_.unreachable.contains(entry.first); });
  noteTopicProblem(unreachable.empty() ? describeMissingTopic(survey_, source_)
                                       : describeUnreachable(unreachable));
  surveyAsked_ = asked;
  surveyTime_ = setting_.time();
  if (!firstEnds_) {
    firstEnds_ = findEnds(survey_, inherited_);
  }
  const auto change = findNewPartitions(survey_, source_, stream_, setting_.order.supervisor.groups);
  if (setting_.order.supervisor.suspended) {
    provisionalStarts_ = change ? change->starts : Offsets();
  } else if (change) {
    addPartitions(*change);
  }
  mirrorOffsets();
  startReaders();
}

/// A reader that went on would take a new topic of the same name for the old one. The next checks first.
void TopicFeed::stopDeletedLanes(const TopicSurvey& next) {
  for (auto& [partition, lane] : lanes_) {
    const auto last = survey_.partitions.find(partition);
    if (last == survey_.partitions.end() || next.partitions.contains(partition) ||
        next.unreachable.contains(partition)) {
      continue;
    }
    stopActor(std::exchange(lane.reader, {}));
    std::erase_if(arrived_, [&](const MessageBatch& batch) { return batch.partition == last->first; });
    if (const auto unread = lane.state.position().next; unread < last->second.latest) {
      log::warning("Supervisor [{}] had not read offsets {} to {} of {}, which is gone", setting_.name(),
                   unread.value, last->second.latest.value - 1, describePartition(partition));
    }
  }
}

void TopicFeed::noteTopicProblem(std::optional<std::string> problem) {
  if (problem && problem != topicProblem_) {
    log::warning("Supervisor [{}]: {}", setting_.name(), *problem);
  }
  topicProblem_ = std::move(problem);
}

void TopicFeed::addPartitions(const AddPartitions& change) {
  if (std::exchange(isAdding_, true)) {
    return;
  }
  const auto whenFull = [this](const Error& full) { noteTopicProblem(full.what()); };
  insistOnCommit(peon_, setting_.colleagues.metadata, services_.commitOf(change), whenFull,
                 [this](Result<Record> record) {
                   isAdding_ = false;
                   if (!record.ok()) {
                     noteTopicProblem(record.error().what());
                     return;
                   }
                   stream_ = record.value().streams.at(0);
                   replica_.addStarts(stream_.offsets);
                   addLanes(stream_.offsets);
                   startReaders();
                 });
}

void TopicFeed::addLanes(const Offsets& starts) {
  for (const auto& [partition, offset] : starts) {
    lanes_.try_emplace(partition, Lane{{partition, offset}});
  }
}

void TopicFeed::startReaders() {
  for (auto& [partition, lane] : lanes_) {
    const auto marks = survey_.partitions.find(partition);
    if (marks != survey_.partitions.end() && !lane.reader && lane.failed < surveyAsked_ && watch_.client()) {
      startReader(partition, lane, marks->second);
    }
  }
  if (!arrived_.empty()) {
    changed_();
  }
}

void TopicFeed::startReader(const Partition& partition, Lane& lane, const Watermarks& marks) {
  using enum PartitionState::Verdict;
  const auto lastProblem = lane.state.problem();
  const auto verdict = lane.state.judge(marks, source_.skipsExpired);
  if (verdict == Wait && lane.state.problem() != lastProblem) {
    log::error("Supervisor [{}]: {}", setting_.name(), lane.state.problem().value_or(""));
  }
  if (verdict == Wait || isClosed_) {
    return;
  }
  const auto& position = lane.state.position();
  lane.reader = services_.runtime.spawn<PartitionReader>(
      services_, watch_.client(), partition, verdict == Read ? position : ReadPosition{marks.earliest});
  if (verdict == Read) {
    askForBatch(partition);
    return;
  }
  log::warning("Supervisor [{}] skips offsets {} to {} of {}, which Kafka deleted before they were read",
               setting_.name(), position.next.value, marks.earliest.value - 1, describePartition(partition));
  arrived_.push_back({.partition = partition, .from = position.next, .to = marks.earliest, .isLost = true});
}

void TopicFeed::stopReaders() {
  for (auto& [partition, lane] : lanes_) {
    stopActor(std::exchange(lane.reader, {}));
  }
  arrived_.clear();
}

void TopicFeed::askForBatch(const Partition& partition) {
  const auto& lane = lanes_.at(partition);
  const auto answered = [this, partition, reader = lane.reader](Result<MessageBatch> batch) {
    if (lanes_.at(partition).reader == reader) {
      receive(partition, std::move(batch));
    }
  };
  peon_.request(lane.reader, ReadBatch{lane.state.position().next}, answered, kLongPoll);
}

void TopicFeed::receive(const Partition& partition, Result<MessageBatch> batch) {
  auto& lane = lanes_.at(partition);
  if (batch.ok()) {
    lane.state.noteReadable();
    arrived_.push_back(std::move(batch.value()));
    changed_();
  } else if (batch.error().kind() == ErrorKind::Timeout) {
    lane.state.noteReadable();
    askForBatch(partition);
  } else {
    const auto lastProblem = lane.state.problem();
    lane.state.noteFailure(batch.error());
    if (lane.state.problem() != lastProblem) {
      log::warning("Supervisor [{}]: {}", setting_.name(), lane.state.problem().value_or(""));
    }
    lane.failed = peon_.now();
    stopActor(std::exchange(lane.reader, {}));
  }
}

/// An earlier leader may have shown these events to queries, so they must not be too late now. It read them
/// after Kafka took them, and after it had sealed what the catalog has.
void TopicFeed::stampArrival(MessageBatch& batch) const {
  const auto now = setting_.time();
  batch.earliestArrival = batch.latestArrival = now;
  const auto endsLater = [&](const Offsets& ends) {
    return ends.contains(batch.partition) && ends.at(batch.partition) > batch.from;
  };
  if (firstEnds_ ? endsLater(*firstEnds_) : inherited_.contains(batch.partition)) {
    for (const auto& message : batch.messages) {
      batch.earliestArrival = std::min(batch.earliestArrival, std::max(message.time, unreadSince_));
    }
  }
}

std::vector<MessageBatch> TopicFeed::take() {
  for (auto& batch : arrived_) {
    stampArrival(batch);
    lanes_.at(batch.partition).state.advance(batch);
    askForBatch(batch.partition);
  }
  return std::exchange(arrived_, {});
}

void TopicFeed::noteQueryable(std::span<const ParsedBatch> /*batches*/) {
  // The peon may end before the next survey.
  if (isClosed_) {
    mirrorOffsets();
  }
}

/// Those of what is queryable, since the published ones would show a lag of up to a taskDuration.
void TopicFeed::mirrorOffsets() {
  auto offsets = replica_.open().to;
  std::erase_if(offsets, [&](const auto& entry) { return !survey_.partitions.contains(entry.first); });
  if (watch_.client()) {
    mirror_.update(*watch_.client(), std::move(offsets));
  }
}

bool TopicFeed::isCatchingUp() {
  if (catchUp_.update(replica_.open().to, firstEnds_, peon_.now()) && !isClosed_) {
    log::warning(
        "Supervisor [{}] has stopped waiting to read its unpublished rows again. Any that it showed before "
        "are missing until this or a later spec reads them",
        setting_.name());
  }
  return catchUp_.isBehind();
}

void TopicFeed::describe(StreamProgress& progress) const {
  progress.latestFetched = surveyTime_;
  progress.isOutOfContact = isOutOfContact_;
  if (topicProblem_) {
    progress.problems.push_back(*topicProblem_);
  }
  for (const auto& [partition, start] : provisionalStarts_) {
    if (const auto marks = survey_.partitions.find(partition); marks != survey_.partitions.end()) {
      progress.offsets[partition] = start;
      progress.latest[partition] = marks->second.latest;
    }
  }
  for (const auto& [partition, lane] : lanes_) {
    const auto marks = survey_.partitions.find(partition);
    if (marks == survey_.partitions.end()) {
      continue;
    }
    // What was read since the survey is newer word of the end.
    progress.latest[partition] =
        lane.reader ? std::max(marks->second.latest, lane.state.position().next) : marks->second.latest;
    if (const auto& problem = lane.state.problem()) {
      progress.problems.push_back(*problem);
    }
  }
}

}  // namespace henge
