#include "actors/historical/historical.hpp"

#include "base/codec.hpp"
#include "base/log.hpp"

namespace henge {
namespace {

constexpr std::size_t kLoadsAtOnce = 2;
constexpr Millis kLoadTimeout = 5min;
/// Makes good a lost message, and tries failed loads again.
constexpr Millis kSyncPeriod = 5s;

SourceTable sourceOf(Segment segment) {
  return {.table = std::move(segment.table),
          .description =
              std::make_shared<SegmentDescription>(codec::decode<SegmentDescription>(segment.description))};
}

}  // namespace

void Historical::start() {
  state_.historical = self<HistoricalProtocol>();
  syncRegularly();
}

RemoteCursor Historical::on(OpenFragment message) {
  std::vector<SourceTable> sources;
  for (auto& [segment, visible, origin] : message.segments) {
    const auto table = tables_.find(segment);
    if (table == tables_.end()) {
      fail(ErrorKind::Unavailable, "Node [{}] does not serve segment [{}]", state_.node.value, segment.value);
    }
    sources.push_back({table->second.table, std::move(visible), origin, table->second.description});
  }
  const auto use = message.lease.options.segmentCache;
  if ((use.reads || use.writes) && SegmentwiseExecution::suits(message.plan)) {
    return {self<CursorHost>(), openSegmentwise(std::move(message), std::move(sources))};
  }
  return {self<CursorHost>(), cursors().open(std::move(message.plan), message.lease, std::move(sources))};
}

CursorId Historical::openSegmentwise(OpenFragment message, std::vector<SourceTable> sources) {
  std::vector<NamedSource> segments;
  segments.reserve(sources.size());
  for (std::size_t at = 0; at < sources.size(); ++at) {
    segments.push_back({message.segments[at].segment.value, std::move(sources[at])});
  }
  const auto& lease = message.lease;
  fillLookups(message.plan, lease.lookups);
  return cursors().open(lease, [&](QueryState state) {
    const auto execution = std::make_shared<SegmentwiseExecution>(
        std::move(message.plan), std::move(state), std::move(segments),
        SegmentwiseExecution::Caching{partials_, lease.options.segmentCache, digestOf(lease.lookups)});
    return [execution] { return execution->nextChunk(); };
  });
}

void Historical::on(const DirectoryChanged& message) {
  coordinator_ = message.directory.find(&NodeInfo::coordinator);
  sync();
}

void Historical::syncRegularly() {
  retryFailures_ = true;
  sync();
  after(kSyncPeriod, [this] { syncRegularly(); });
}

void Historical::sync() {
  syncAgain_ = syncing_;
  if (std::exchange(syncing_, true)) {
    return;
  }
  request(coordinator_, state_, [this](Result<Assignment> assignment) {
    syncing_ = false;
    if (assignment.ok()) {
      follow(assignment.value());
    }
    if (syncAgain_) {
      sync();
    }
  });
}

void Historical::follow(const Assignment& assignment) {
  toLoad_.clear();
  for (const auto& file : assignment.segments) {
    if (!tables_.contains(file.id) && !loading_.contains(file.id) &&
        (retryFailures_ || !state_.failures.contains(file.id))) {
      toLoad_.emplace(file.id, file);
    }
  }
  retryFailures_ = false;
  if (assignment.settled) {
    dropUnassigned(assignment);
  }
  loadMore();
}

void Historical::loadMore() {
  while (!toLoad_.empty() && loading_.size() < kLoadsAtOnce) {
    const auto file = toLoad_.extract(toLoad_.begin()).mapped();
    loading_.insert(file.id);
    const auto loaded = [this, file](Result<Segment> segment) {
      loading_.erase(file.id);
      auto table = attempt([&] { return sourceOf(std::move(segment.value())); });
      if (table.ok()) {
        tables_.emplace(file.id, std::move(table.value()));
        state_.served.insert(file.id);
        state_.cachedKeys.insert(file.key);
        state_.failures.erase(file.id);
      } else if (table.error().kind() != ErrorKind::Timeout &&
                 state_.failures.insert_or_assign(file.id, table.error().what()).second) {
        log::error("Segment [{}] does not load: {}", file.id.value, table.error().what());
      }
      loadMore();
      sync();
    };
    request(loader_, LoadSegment{file}, loaded, kLoadTimeout);
  }
}

void Historical::dropUnassigned(const Assignment& assignment) {
  std::set<SegmentId> ids;
  std::set<std::string> keys;
  for (const auto& file : assignment.segments) {
    ids.insert(file.id);
    keys.insert(file.key);
  }
  const auto isUnassigned = [&](const auto& entry) { return !ids.contains(entry.first); };
  std::erase_if(tables_, isUnassigned);
  std::erase_if(state_.failures, isUnassigned);
  syncAgain_ =
      std::erase_if(state_.served, [&](const auto& id) { return !ids.contains(id); }) > 0 || syncAgain_;
  std::erase_if(state_.cachedKeys, [&](const std::string& key) {
    if (!keys.contains(key)) {
      notify(loader_, DropFile{key});
    }
    return !keys.contains(key);
  });
}

Status Historical::status() const {
  return {{"segments", std::to_string(tables_.size())},
          {"segmentsToLoad", std::to_string(toLoad_.size() + loading_.size())},
          {"segmentsFailing", std::to_string(state_.failures.size())},
          {"capacityBytes", std::to_string(state_.capacityBytes)},
          {"queries", std::to_string(cursors().size())},
          {"queriesAtWork", std::to_string(cursors().atWork())},
          {"segmentCacheHits", std::to_string(partials_->hits)},
          {"segmentCacheMisses", std::to_string(partials_->misses)}};
}

}  // namespace henge
