#include "actors/coordinator/compactor.hpp"

#include "base/iso_time.hpp"
#include "base/log.hpp"
#include "ingest/compact/compaction_config.hpp"
#include "storage/placement/coordinator_config.hpp"

namespace henge {
namespace {

using PlannedCompactions = std::vector<std::pair<CompactionJob, SubmitTask>>;

PlannedCompactions planCompactions(const Catalog& catalog, const CompactionRound& round, Random& random) {
  const auto policy = compactionPolicyOf(catalog);
  PlannedCompactions planned;
  for (const auto& job : chooseCompactions(catalog, policy, round)) {
    const TaskId id{fmt::format("auto_compact_{}_{:08x}_{}", job.datasource,
                                static_cast<std::uint32_t>(random.next()), formatTime(round.now))};
    planned.emplace_back(job, automaticCompactionTask(job, policy, catalog.settings, id));
  }
  return planned;
}

}  // namespace

void Compactor::start() {
  follower_.follow(metadata_);
  after(services_.upkeepPeriod, [this] { tick(); });
}

void Compactor::on(const DirectoryChanged& message) {
  workerSlots_ = 0;
  for (const auto& node : message.directory.nodes) {
    workerSlots_ += node.worker ? node.taskSlots : 0;
  }
  considerRound();
}

void Compactor::tick() {
  after(services_.upkeepPeriod, [this] { tick(); });
  // What has not failed again long after its pause is gone, or was rewritten by another task.
  const auto longAgo = now() - pauseAfterFailures(UINT32_MAX, services_.upkeepPeriod);
  std::erase_if(failures_, [&](const auto& entry) { return entry.second.pausedUntil < longAgo; });
  wantsRound_ = true;
  considerRound();
}

void Compactor::catalogChanged() {
  const auto& catalog = follower_.catalog();
  if (auto settings = settingsUnder(catalog.settings, kCompactionSettings); settings != settings_) {
    settings_ = std::move(settings);
    failures_.clear();
    wantsRound_ = true;
  }
  for (auto& [id, task] : submitted_) {
    if (task.awaited && *task.awaited <= catalog.position && !catalog.tasks.contains(id)) {
      task.awaited.reset();
      insist(metadata_, GetTask{id}, [this, id](Result<TaskEntry> entry) {
        const bool failed = entry.ok() && entry.value().state == TaskState::Failed;
        ended(id, failed ? std::optional(entry.value().error) : std::nullopt);
      });
    }
  }
  considerRound();
}

void Compactor::considerRound() {
  const auto& catalog = follower_.catalog();
  const auto isInCatalog = [&](const auto& entry) { return catalog.tasks.contains(entry.first); };
  const bool hasRules = !catalog.supervisors.empty() || !settings_.empty();
  if (!wantsRound_ || choosing_ || !hasRules || workerSlots_ == 0 ||
      coordinatorConfigIn(catalog.settings).isPaused || !std::ranges::all_of(submitted_, isInCatalog)) {
    return;
  }
  wantsRound_ = false;
  choosing_ = true;
  CompactionRound round{services_.runtime.clock().now(), services_.upkeepPeriod, workerSlots_};
  for (const auto& [target, failures] : failures_) {
    if (now() < failures.pausedUntil) {
      round.paused[target.first].push_back(target.second);
    }
  }
  auto plan = [copy = std::make_shared<const Catalog>(catalog), round, &random = services_.random] {
    return planCompactions(*copy, round, random);
  };
  offload(services_.runtime.drivers(), std::move(plan), [this](Result<PlannedCompactions> planned) {
    choosing_ = false;
    ++rounds_;
    if (planned.ok()) {
      for (auto& [job, task] : planned.value()) {
        submit({job.datasource, job.interval}, std::move(task));
      }
    } else {
      log::warning("Automatic compaction cannot choose its tasks: {}", planned.error().what());
    }
    considerRound();
  });
}

void Compactor::submit(const Target& target, SubmitTask task) {
  const auto id = task.task.id;
  submitted_[id] = {target};
  insist(metadata_, services_.commitOf(std::move(task)), [this, id](Result<Record> record) {
    if (record.ok()) {
      submitted_.at(id).awaited = record.value().position;
      catalogChanged();
    } else {
      ended(id, record.error().what());
    }
  });
}

void Compactor::ended(const TaskId& id, const std::optional<std::string>& error) {
  const auto target = submitted_.extract(id).mapped().target;
  if (error) {
    auto& failures = failures_[target];
    const auto pause = pauseAfterFailures(++failures.inARow, services_.upkeepPeriod);
    failures.pausedUntil = now() + pause;
    log::warning("Automatic compaction of [{}] in [{}] failed, and pauses there for {} s: {}", target.first,
                 formatInterval(target.second), pause / 1s, *error);
  } else {
    failures_.erase(target);
  }
  wantsRound_ = true;
  considerRound();
}

Status Compactor::status() const {
  return {{"rounds", std::to_string(rounds_)},
          {"tasks", std::to_string(submitted_.size())},
          {"failingChunks", std::to_string(failures_.size())}};
}

}  // namespace henge
