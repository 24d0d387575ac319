#include "actors/stream/push_feed.hpp"

namespace henge {
namespace {

using Verdict = PushOutcome::Verdict;

constexpr std::size_t kMaxWaitingBytes = 64 * kMiB;
constexpr std::size_t kMaxWaitingPushes = 4096;
constexpr std::size_t kStepBytes = 4 * kMiB;
constexpr std::size_t kPushesPerStep = 1024;
/// While publishing fails, pushes are refused before their log fills the disk.
constexpr std::uint64_t kMaxHeldLogBytes = 16 * kLogBytesPerGeneration;

struct Recovered {
  Receipts receipts;
  LogRange range;
  Path lastDamaged;
};

}  // namespace

void PushFeed::start() {
  // Only now, behind the new epoch, is the list of published receipts final.
  setting_.peon.insist(setting_.colleagues.metadata, ReadSupervisor{setting_.order.stream.supervisor},
                       [this](Result<SupervisorState> state) {
                         state.ok() ? recover(std::move(state.value().attachments))
                                    : retry(state.error(), [this] { start(); });
                       });
}

void PushFeed::retry(const Error& error, std::function<void()> action) {
  setting_.noteProblem(problem_, error);
  setting_.peon.after(5s, std::move(action));
}

void PushFeed::recover(std::vector<Attachment> attachments) {
  const auto work = [attachments = std::move(attachments), log = setting_.log, inheritance = inheritance_,
                     stream = setting_.order.stream, groups = setting_.order.supervisor.groups,
                     &storage = setting_.services.deepStorage] {
    if (inheritance == Inheritance::None) {
      log->clear();
    }
    return Recovered{loadReceipts(attachments, stream, groups, storage),
                     inheritance == Inheritance::InLog ? log->recover() : LogRange(), log->lastDamaged()};
  };
  setting_.peon.offload(setting_.services.runtime.drivers(), work, [this](Result<Recovered> recovered) {
    if (!recovered.ok()) {
      retry(recovered.error(), [this] { start(); });
      return;
    }
    if (recovered.value().range.from > next()) {
      hooks_.damaged(recovered.value().lastDamaged);
      return;
    }
    problem_.reset();
    receipts_ = std::move(recovered.value().receipts);
    for (const auto& generation : replica_.generations().held()) {
      std::ranges::for_each(generation.receipts, [&](const Receipt& receipt) { receipts_.add(receipt); });
    }
    logEnd_ = recovered.value().range.to;
    hooks_.changed();
  });
}

void PushFeed::close() {
  isClosed_ = true;
  while (!waiting_.empty()) {
    popWaiting().reply(PushOutcome{Verdict::Moved});
  }
}

void PushFeed::refuseAll(const Error& error, bool withTaken) {
  for (; withTaken && !taken_.empty(); taken_.pop_front()) {
    taken_.front().reply(error);
  }
  while (!waiting_.empty()) {
    popWaiting().reply(error);
  }
}

bool PushFeed::hasRoomFor(const MessageBatch& events) const {
  std::uint64_t logBytes = 0;
  for (const auto& generation : replica_.generations().held()) {
    logBytes += generation.logBytes;
  }
  return logBytes < kMaxHeldLogBytes && waiting_.size() < kMaxWaitingPushes &&
         (waiting_.empty() || waitingBytes_ + events.payloads.size() <= kMaxWaitingBytes);
}

bool PushFeed::isReplayingLog() const {
  return inheritance_ == Inheritance::InLog && (!logEnd_ || next() < *logEnd_);
}

PushOutcome PushFeed::busyOutcome() const {
  return {isReplayingLog() ? Verdict::Replaying : Verdict::Busy};
}

void PushFeed::offer(MessageBatch events, const Reply<PushOutcome>& reply) {
  if (isClosed_ || setting_.order.supervisor.suspended) {
    reply(PushOutcome{isClosed_ ? Verdict::Moved : Verdict::Suspended});
  } else if (!hasRoomFor(events)) {
    reply(busyOutcome());
  } else {
    events.partition = partition_;
    events.push = events.push.value_or(PushHead());
    waitingBytes_ += events.payloads.size();
    waiting_.push_back({std::move(events), reply, setting_.peon.now() + kPushPatience});
    expireWaiting();
    hooks_.changed();
  }
}

PushFeed::Waiting PushFeed::popWaiting() {
  auto push = std::move(waiting_.front());
  waiting_.pop_front();
  waitingBytes_ -= push.events.payloads.size();
  return push;
}

void PushFeed::expireWaiting() {
  const auto now = setting_.peon.now();
  while (!waiting_.empty() && waiting_.front().expires <= now) {
    popWaiting().reply(busyOutcome());
  }
  if (!waiting_.empty() && !std::exchange(watchesExpiry_, true)) {
    setting_.peon.after(waiting_.front().expires - now, [this] {
      watchesExpiry_ = false;
      expireWaiting();
    });
  }
}

std::vector<MessageBatch> PushFeed::take() {
  if (!logEnd_) {
    return {};
  }
  return isCatchingUp() ? takeReplayed() : takeWaiting();
}

void PushFeed::readLog() {
  isReadingLog_ = true;
  setting_.peon.offload(
      setting_.services.runtime.drivers(), [log = setting_.log, from = next()] { return log->read(from); },
      [this](Result<std::vector<MessageBatch>> pushes) {
        if (!pushes.ok()) {
          retry(pushes.error(), [this] { readLog(); });
          return;
        }
        problem_.reset();
        isReadingLog_ = false;
        std::ranges::move(pushes.value(), std::back_inserter(replayed_));
        hooks_.changed();
      });
}

std::vector<MessageBatch> PushFeed::takeReplayed() {
  if (replayed_.empty() && !isReadingLog_) {
    readLog();
  }
  std::vector<MessageBatch> batches;
  for (std::size_t bytes = 0; !replayed_.empty() && bytes < kStepBytes && batches.size() < kPushesPerStep;
       replayed_.pop_front()) {
    bytes += batches.emplace_back(std::move(replayed_.front())).payloads.size();
  }
  return batches;
}

bool PushFeed::answerRepeat(const Waiting& push) const {
  const auto key = push.events.pushKey();
  const auto* receipt = key ? receipts_.find(*key, setting_.time()) : nullptr;
  if (receipt != nullptr) {
    push.reply(receipt->checksum == checksum(push.events.payloads.bytes())
                   ? PushOutcome{Verdict::TakenBefore, receipt->received, receipt->sent}
                   : PushOutcome{Verdict::KeyReused});
  }
  return receipt != nullptr;
}

std::vector<MessageBatch> PushFeed::takeWaiting() {
  std::vector<MessageBatch> batches;
  std::set<PushKey> keys;
  for (std::size_t bytes = 0;
       isKnown_ && !waiting_.empty() && bytes < kStepBytes && batches.size() < kPushesPerStep;) {
    const auto key = waiting_.front().events.pushKey();
    if ((key && !keys.insert(*key).second) || (!taken_.empty() && taken_.front().isSuspect)) {
      break;
    }
    if (auto push = popWaiting(); !answerRepeat(push)) {
      auto& events = taken_.emplace_back(std::move(push)).events;
      events.from = {next().value + std::ssize(batches)};
      events.to = {events.from.value + 1};
      events.earliestArrival = events.latestArrival = setting_.time();
      bytes += batches.emplace_back(events).payloads.size();
    } else if (key) {
      keys.erase(*key);
    }
  }
  return batches;
}

void PushFeed::noteQueryable(std::span<const ParsedBatch> batches) {
  for (const auto& batch : batches) {
    if (batch.receipt) {
      receipts_.add(*batch.receipt);
    }
    if (!taken_.empty()) {
      const auto& rows = batch.rows;
      taken_.front().reply(
          PushOutcome{Verdict::Taken, rows.rowsSeen(), rows.processed + rows.processedWithError});
      taken_.pop_front();
    }
  }
}

bool PushFeed::takeBack(const Error& error) {
  if (taken_.empty()) {
    return false;
  }
  // They may be in the log after a transient error, which the outcome of another try would not tell.
  if (taken_.size() == 1 || isClosed_ || isTransient(error)) {
    for (const auto& push : std::exchange(taken_, {})) {
      push.reply(error);
    }
  }
  for (auto& push : taken_) {
    push.isSuspect = true;
    waitingBytes_ += push.events.payloads.size();
  }
  waiting_.splice(waiting_.begin(), taken_);
  return true;
}

void PushFeed::describe(StreamProgress& progress) const {
  progress.isReplaying = isReplayingLog();
  if (progress.isReplaying && logEnd_) {
    progress.latest[partition_] = *logEnd_;
  }
  if (problem_) {
    progress.problems.push_back(*problem_);
  }
}

}  // namespace henge
