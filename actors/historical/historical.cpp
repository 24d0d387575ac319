#include "actors/historical/historical.hpp"

#include "actors/historical/borrowing.hpp"
#include "base/codec.hpp"
#include "base/log.hpp"
#include "segment/verification_period.hpp"
#include "storage/patient_storage.hpp"
#include "storage/segment_cache.hpp"

namespace henge {
namespace {

constexpr std::size_t kLoadsAtOnce = 2;
constexpr Millis kLoadTimeout = 5min;
/// Makes good a lost message, and tries failed loads again.
constexpr Millis kSyncPeriod = 5s;
constexpr Millis kVerificationPeriod = 5min;

SourceTable sourceOf(Segment segment) {
  return {.table = shareTable(std::move(segment.table)),
          .description =
              std::make_shared<SegmentDescription>(codec::decode<SegmentDescription>(segment.description))};
}

}  // namespace

Historical::Historical(const Services& services, const NodeInfo& node, HistoricalIdentity identity,
                       const std::vector<std::string>& storedKeys)
    : CursorActor(services),
      services_(services),
      loader_(node.loader),
      identity_(std::move(identity)),
      introduction_{.id = identity_.id(),
                    .label = {node.tier, node.facts.port == 0 ? "" : node.facts.httpAddress()},
                    .node = node.id,
                    .capacityBytes = node.facts.capacityBytes},
      partials_(std::make_shared<PartialCache>(services.memory)),
      roster_(identity_.readRoster()),
      storedRoster_(roster_) {
  for (const auto& key : storedKeys) {
    files_[key].state.stage = CopyStage::Stored;
  }
}

void Historical::start() {
  introduction_.historical = self<HistoricalProtocol>();
  syncRegularly();
  verifyRegularly();
}

void Historical::verifyRegularly() {
  beginVerificationPeriod();
  after(kVerificationPeriod, [this] { verifyRegularly(); });
}

void Historical::on(OpenFragment message, const Reply<RemoteCursor>& reply) {
  std::vector<SourceTable> sources;
  for (auto& [segment, visible, origin] : message.segments) {
    const auto table = tables_.find(segment);
    if (table == tables_.end()) {
      fail(ErrorKind::Unavailable, "Node [{}] does not serve segment [{}]", introduction_.node.value,
           segment.value);
    }
    sources.push_back({table->second.table, std::move(visible), origin, table->second.description});
  }
  const auto use = message.lease.options.segmentCache;
  if ((use.reads || use.writes) && message.borrowed.empty() && SegmentwiseExecution::suits(message.plan)) {
    reply(RemoteCursor{self<CursorHost>(), openSegmentwise(std::move(message), std::move(sources))});
    return;
  }
  auto open = [this, reply, plan = std::move(message.plan),
               lease = message.lease](std::vector<SourceTable> all) mutable {
    reply(RemoteCursor{self<CursorHost>(), cursors().open(std::move(plan), lease, std::move(all))});
  };
  borrowLiveRows(*this, std::move(message.borrowed), std::min<Millis>(message.lease.timeout, kRequestTimeout),
                 std::move(sources), reply.unlessFailed(std::move(open)));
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

void Historical::on(FetchRows message, Reply<Chunk> reply) {
  cursors().fetch(message.cursor, [this, reply = std::move(reply)](Result<Chunk> chunk) {
    if (!chunk.ok()) {
      heal(chunk.error());
    }
    reply(std::move(chunk));
  });
}

void Historical::heal(const Error& queryFailure) {
  const auto segment = damagedSegmentIn(queryFailure);
  if (!segment || tables_.erase(*segment) == 0) {
    return;
  }
  log::error("{}; it is loaded again", queryFailure.what());
  for (const auto& [key, held] : files_) {
    if (held.file && held.file->id == *segment) {
      setState(key, {CopyStage::Loading});
      fetchAgain(key);
    }
  }
  sync();
}

void Historical::fetchAgain(const std::string& key) {
  loading_.insert(key);
  request(loader_, DropFile{key}, [this, key](const Result<Done>& /*dropped*/) {
    loading_.erase(key);
    if (files_.contains(key)) {
      toLoad_.emplace(Urgency::First, key);
    }
    loadMore();
  });
}

void Historical::on(const DirectoryChanged& message) {
  const auto coordinator = message.directory.find(&NodeInfo::coordinator);
  // A silent one must not hold up the first report to its successor.
  if (std::exchange(coordinator_, coordinator) != coordinator) {
    ++coordinatorChanges_;
    syncing_ = false;
    isInStep_ = false;
  }
  sync();
}

void Historical::syncRegularly() {
  for (const auto& key : std::exchange(toRetry_, {})) {
    toLoad_.emplace(Urgency::Later, key);
  }
  loadMore();
  sync();
  after(kSyncPeriod, [this] { syncRegularly(); });
}

void Historical::sync() {
  syncAgain_ = syncing_;
  if (!coordinator_ || std::exchange(syncing_, true)) {
    return;
  }
  request(coordinator_, takeReport(), [this, changes = coordinatorChanges_](Result<Assignment> assignment) {
    if (changes != coordinatorChanges_) {
      return;
    }
    syncing_ = false;
    isInStep_ = assignment.ok() && !assignment.value().wantsWholeReport;
    if (assignment.ok()) {
      follow(std::move(assignment.value()));
    } else if (const auto& error = assignment.error();
               !isTransient(error) && std::exchange(lastRefusal_, error.what()) != error.what()) {
      log::warning("The coordinator does not take this historical: {}", error.what());
    }
    if (syncAgain_ || (assignment.ok() && (!isInStep_ || !unreported_.empty()))) {
      sync();
    }
  });
}

SyncSegments Historical::takeReport() {
  auto report = introduction_;
  report.isWhole = !isInStep_;
  if (report.isWhole) {
    report.roster = roster_;
    for (const auto& [key, held] : files_) {
      report.files.emplace_hint(report.files.end(), key, held.state);
    }
  } else {
    for (const auto& key : unreported_) {
      report.files.emplace(key, files_.at(key).state);
    }
  }
  unreported_.clear();
  return report;
}

void Historical::follow(Assignment assignment) {
  for (const auto& key : assignment.drops) {
    drop(key);
  }
  for (auto& order : assignment.loads) {
    load(std::move(order));
  }
  loadMore();
  if (assignment.roster) {
    roster_ = std::move(*assignment.roster);
    keepRoster();
  }
}

void Historical::keepRoster() {
  if (roster_ == storedRoster_ || std::exchange(isStoringRoster_, true)) {
    return;
  }
  storedRoster_ = roster_;
  offload(
      services_.runtime.io(), [identity = identity_, roster = roster_] { identity.writeRoster(roster); },
      [this](const Result<Done>& stored) {
        if (!stored.ok()) {
          log::warning("The list of historicals could not be stored: {}", stored.error().what());
        }
        isStoringRoster_ = false;
        keepRoster();
      });
}

void Historical::load(SegmentLoad order) {
  const auto key = order.file.key;
  auto& held = files_[key];
  held.file = std::move(order.file);
  const auto stage = held.state.stage;
  if (stage == CopyStage::Served || stage == CopyStage::Failing) {
    unreported_.insert(key);
  } else {
    toLoad_.emplace(order.isFirstCopy || stage == CopyStage::Stored ? Urgency::First : Urgency::Later, key);
  }
}

void Historical::drop(const std::string& key) {
  if (const auto held = files_.extract(key); held && held.mapped().file) {
    tables_.erase(held.mapped().file->id);
    services_.note(*this, {{EventTopic::Segment, "dropped", held.mapped().file->id.value}});
  }
  unreported_.erase(key);
  toRetry_.erase(key);
  toLoad_.erase({Urgency::First, key});
  toLoad_.erase({Urgency::Later, key});
  if (!loading_.contains(key)) {
    notify(loader_, DropFile{key});
  }
}

void Historical::loadMore() {
  while (!toLoad_.empty() && loading_.size() < kLoadsAtOnce) {
    const auto key = toLoad_.extract(toLoad_.begin()).value().second;
    const auto& held = files_.at(key);
    if (held.state.stage != CopyStage::Served && loading_.insert(key).second) {
      const auto loaded = [this, file = *held.file](Result<Segment> segment) {
        loading_.erase(file.key);
        files_.contains(file.key) ? finishLoad(file, std::move(segment)) : drop(file.key);
        loadMore();
        sync();
      };
      request(loader_, LoadSegment{*held.file}, loaded, kLoadTimeout);
    }
  }
  const auto isUnopened = [](const auto& file) { return file.second.state.stage == CopyStage::Stored; };
  hasCaughtUp_ = hasCaughtUp_ || (isInStep_ && loading_.empty() && std::ranges::none_of(files_, isUnopened));
}

void Historical::finishLoad(const SegmentFile& file, Result<Segment> segment) {
  auto& held = files_.at(file.key);
  auto table = attempt([&] { return sourceOf(std::move(segment.value())); });
  if (table.ok()) {
    tables_.emplace(file.id, std::move(table.value()));
    held.waitingSince.reset();
    setState(file.key, {CopyStage::Served});
    services_.note(*this, {{EventTopic::Segment, "loaded", file.id.value}});
    return;
  }
  toRetry_.insert(file.key);
  const auto& error = table.error();
  if (isTransient(error) && !held.waitingSince) {
    log::warning("Segment [{}] has to wait: {}", file.id.value, error.what());
    held.waitingSince = now();
  }
  if (held.state.stage != CopyStage::Failing &&
      (!isTransient(error) || now() >= *held.waitingSince + kOutagePatience)) {
    log::error("Segment [{}] does not load: {}", file.id.value, error.what());
    setState(file.key, {CopyStage::Failing, error.what()});
    services_.note(*this, {{EventTopic::Segment, "failed", file.id.value, excerpt(error.what())}});
  }
}

void Historical::setState(const std::string& key, FileState state) {
  files_.at(key).state = std::move(state);
  unreported_.insert(key);
}

Status Historical::status() const {
  const auto failing = std::ranges::count(files_, CopyStage::Failing,
                                          [](const auto& entry) { return entry.second.state.stage; });
  std::uint64_t bytes = 0;
  for (const auto& [key, held] : files_) {
    bytes += held.file && tables_.contains(held.file->id) ? held.file->bytes : 0;
  }
  return {{"segments", std::to_string(tables_.size())},
          {"segmentBytes", std::to_string(bytes)},
          {"segmentsToLoad", std::to_string(toLoad_.size() + loading_.size())},
          {"segmentsFailing", std::to_string(failing)},
          {"cacheInitialized", hasCaughtUp_ ? "true" : "false"},
          {"capacityBytes", std::to_string(introduction_.capacityBytes)},
          {"queries", std::to_string(cursors().size())},
          {"queriesAtWork", std::to_string(cursors().atWork())},
          {"segmentCacheHits", std::to_string(partials_->hits)},
          {"segmentCacheMisses", std::to_string(partials_->misses)}};
}

}  // namespace henge
