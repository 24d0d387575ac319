#include "storage/compaction_policy.hpp"

#include "storage/compaction_groups.hpp"
#include "storage/compaction_tiers.hpp"

namespace henge {
namespace {

using CompactedSegments = std::vector<const SegmentEntry*>;

/// A compacted chunk is rewritten whole, so a few new rows wait this many rounds for others.
constexpr int kRoundsBeforeRecompaction = 10;

/// Where one time chunk stands.
struct ChunkVerdict {
  TimeChunk chunk;
  CompactionTally CompactionStatus::* standing = &CompactionStatus::compacted;
  /// Null if there is nothing to do yet.
  std::optional<CompactedSegments> due{};
};

/// How long a segment has been there.
struct SegmentAges {
  const CompactionRound& round;
  Timestamp asked;

  [[nodiscard]] double roundsOf(const SegmentEntry& segment) const {
    return segment.created <= asked
               ? kEndlessQuiet
               : std::chrono::duration<double>(round.now - segment.created) / round.period;
  }
};

std::vector<ChunkVerdict> judgeChunks(const CompactedSegments& segments, const SmallSegmentRule& rule,
                                      const SegmentAges& ages) {
  std::map<Interval, CompactedSegments> chunks;
  for (const auto* segment : segments) {
    chunks[segment->interval].push_back(segment);
  }
  std::vector<ChunkVerdict> verdicts;
  for (const auto& [interval, members] : chunks) {
    auto& verdict = verdicts.emplace_back(ChunkVerdict{{interval, members}});
    if (!chooseSmallSegments(members, rule.maxRows, kEndlessQuiet).empty()) {
      verdict.standing = &CompactionStatus::awaiting;
      const auto* newest = std::ranges::max(members, {}, &SegmentEntry::created);
      if (auto chosen = chooseSmallSegments(members, rule.maxRows, ages.roundsOf(*newest)); !chosen.empty()) {
        verdict.due = std::move(chosen);
      }
    }
  }
  return verdicts;
}

Intervals timeSkippedBy(const ConfiguredRule& rule, const CompactedSegments& segments) {
  auto latest = kEternity.start;
  for (const auto* segment : segments) {
    latest = std::max(latest, segment->visible().back().end);
  }
  const auto& offset = rule.skipOffsetFromLatest;
  auto skipped = rule.skipIntervals;
  skipped.push_back(
      {latest == kEternity.end ? latest - offset.meanLength() : offset.addTo(latest, -1, {}), latest});
  return condense(std::move(skipped));
}

bool isWorthRewriting(const TimeChunk& chunk, const ConfiguredRule& rule, const SegmentAges& ages) {
  std::uint64_t compactedRows = 0;
  std::uint64_t newRows = 0;
  for (const auto* segment : chunk.segments) {
    const bool isNew = segment->compactedAs != rule.fingerprint;
    if (isNew && ages.roundsOf(*segment) >= kRoundsBeforeRecompaction) {
      return true;
    }
    (isNew ? newRows : compactedRows) += segment->rows;
  }
  return newRows == 0 || newRows >= compactedRows;
}

std::vector<ChunkVerdict> judgeChunks(const CompactedSegments& segments, const ConfiguredRule& rule,
                                      const SegmentAges& ages) {
  const auto skipped = timeSkippedBy(rule, segments);
  std::vector<ChunkVerdict> verdicts;
  for (const auto& chunk : timeChunksOf(segments, rule.segmentGranularity)) {
    auto& verdict = verdicts.emplace_back(ChunkVerdict{chunk});
    std::uint64_t bytes = 0;
    bool isSettled = true;
    for (const auto* segment : chunk.segments) {
      bytes += segment->file.bytes;
      isSettled = isSettled && segment->compactedAs == rule.fingerprint &&
                  segment->published == chunk.segments.front()->published;
    }
    if (isSettled) {
      continue;
    }
    const bool isSkipped = bytes > rule.maxInputBytes || !intersect(skipped, {chunk.interval}).empty();
    verdict.standing = isSkipped ? &CompactionStatus::skipped : &CompactionStatus::awaiting;
    if (!isSkipped && isWorthRewriting(chunk, rule, ages)) {
      verdict.due.emplace();
    }
  }
  return verdicts;
}

std::map<std::string, std::vector<ChunkVerdict>> judgeDatasources(const Catalog& catalog,
                                                                  const CompactionPolicy& policy,
                                                                  const CompactionRound& round) {
  std::map<std::string, CompactedSegments> segments;
  for (const auto& [id, segment] : catalog.segments) {
    if (policy.rules.contains(segment.datasource)) {
      segments[segment.datasource].push_back(&segment);
    }
  }
  std::map<std::string, std::vector<ChunkVerdict>> verdicts;
  for (const auto& [datasource, own] : segments) {
    const auto judge = [&](const auto& rule) { return judgeChunks(own, rule, {round, policy.asked}); };
    verdicts[datasource] = std::visit(judge, policy.rules.at(datasource));
  }
  return verdicts;
}

std::vector<CompactionJob> dueJobs(const Catalog& catalog, const CompactionPolicy& policy,
                                   const CompactionRound& round) {
  std::vector<CompactionJob> jobs;
  for (const auto& [datasource, verdicts] : judgeDatasources(catalog, policy, round)) {
    for (const auto& verdict : verdicts) {
      if (verdict.due) {
        auto& job = jobs.emplace_back(CompactionJob{datasource, verdict.chunk.interval});
        std::ranges::transform(*verdict.due, std::back_inserter(job.segments),
                               [](const SegmentEntry* segment) { return segment->file.id; });
      }
    }
  }
  std::ranges::stable_sort(jobs, std::greater(), [&](const CompactionJob& job) {
    return std::tuple(job.datasource == policy.limits.priorityDatasource, job.interval.end,
                      job.interval.start);
  });
  return jobs;
}

}  // namespace

std::uint64_t CompactionLimits::tasksAllowed(std::uint64_t workerSlots) const {
  const auto share = static_cast<std::uint64_t>(slotRatio * static_cast<double>(workerSlots));
  return std::max<std::uint64_t>(1, std::min(share, maxSlots));
}

std::vector<CompactionJob> chooseCompactions(const Catalog& catalog, const CompactionPolicy& policy,
                                             const CompactionRound& round) {
  auto taken = round.paused;
  std::uint64_t running = 0;
  for (const auto& [id, task] : catalog.tasks) {
    running += task.effect == TaskEffect::Swap ? 1 : 0;
    if (task.effect == TaskEffect::Swap || task.effect == TaskEffect::Replace) {
      std::ranges::copy(task.scope.value_or(Intervals{kEternity}),
                        std::back_inserter(taken[task.datasource]));
    }
  }
  const auto allowed = round.workerSlots == 0 ? 0 : policy.limits.tasksAllowed(round.workerSlots);
  std::vector<CompactionJob> chosen;
  for (auto& job : dueJobs(catalog, policy, round)) {
    auto& busy = taken[job.datasource];
    const auto overlaps = [&](const Interval& other) { return other.overlaps(job.interval); };
    if (running + chosen.size() < allowed && std::ranges::none_of(busy, overlaps)) {
      busy.push_back(job.interval);
      chosen.push_back(std::move(job));
    }
  }
  return chosen;
}

Millis pauseAfterFailures(std::uint32_t failures, Millis period) {
  constexpr std::uint32_t kMaxDoublings = 10;
  return period * (1 << std::min(failures, kMaxDoublings));
}

std::map<std::string, CompactionStatus> compactionStatusOf(const Catalog& catalog,
                                                           const CompactionPolicy& policy) {
  auto verdicts = judgeDatasources(catalog, policy, {});
  std::map<std::string, CompactionStatus> statuses;
  for (const auto& [datasource, rule] : policy.rules) {
    auto& status = statuses[datasource];
    std::set<const SegmentEntry*> counted;
    for (const auto& verdict : verdicts[datasource]) {
      auto& tally = status.*verdict.standing;
      ++tally.intervals;
      for (const auto* segment : verdict.chunk.segments) {
        if (counted.insert(segment).second) {
          ++tally.segments;
          tally.bytes += segment->file.bytes;
        }
      }
    }
  }
  return statuses;
}

}  // namespace henge
