#include "actors/worker/batch_peon.hpp"

#include "storage/patient_files.hpp"
#include "storage/patient_storage.hpp"

namespace henge {
namespace {

/// How old a task's live report may be.
constexpr Millis kProgressPeriod = 250ms;
constexpr std::size_t kMaxNoteBytes = 1000;

}  // namespace

void BatchPeon::start() {
  watch(owner_, [this] { stop(); });
}

void BatchPeon::on(RunOrder message) {
  if (message.order.share.round < roundsBegun_) {
    return;
  }
  roundsBegun_ = message.order.share.round + 1;
  outcome_.reset();
  const auto usual = services_.ingestion(scope_.token());
  const auto report = [peon = self().address](const TaskStep& step) {
    post(peon, [step](Actor& actor) { dynamic_cast<BatchPeon&>(actor).add(step); });
  };
  const auto noteWait = [report](std::string line) { report({.note = std::move(line)}); };
  const auto storage = std::make_shared<PatientStorage>(usual.deepStorage, usual.work, noteWait);
  const auto files = std::make_shared<PatientFiles>(usual.files, OutageWait{usual.work, noteWait});
  IngestContext context{usual.work, *files, usual.spillFolder, *storage, usual.maxTimeChunks, report};
  offload(
      services_.runtime.drivers(),
      [order = std::move(message.order), context = std::move(context), storage, files] {
        return runTask(order, context);
      },
      [this](Result<LoadOutcome> outcome) {
        outcome_ = outcome.ok() ? std::move(outcome.value()) : LoadOutcome{.error = outcome.error().what()};
        // Reports come a block at a time, and in any order.
        if (outcome_->rows.rowsSeen() >= progress_.rows.rowsSeen()) {
          progress_.rows = outcome_->rows;
        }
        answerFollower();
      });
}

void BatchPeon::add(const TaskStep& step) {
  if (!step.phase.empty() && step.phase != progress_.phase) {
    progress_.phase = step.phase;
    note("Phase: " + step.phase);
  }
  progress_.bytesFound += step.bytesFound;
  progress_.bytesRead += step.bytesRead;
  progress_.rows.add(step.rows);
  progress_.segments += step.segments;
  if (!step.note.empty()) {
    note(step.note);
  }
}

void BatchPeon::note(std::string_view line) {
  if (noteBytes_ <= TaskProgress::kMaxLogBytes) {
    noteBytes_ += notes_.emplace_back(excerpt(line, kMaxNoteBytes)).size();
  }
}

void BatchPeon::on(FollowLoad message, const Reply<LoadNews>& reply) {
  answerFollower();
  follower_.emplace(
      Follower{message.knownNotes, reply, after(kProgressPeriod, [this] { answerFollower(); })});
  if (outcome_) {
    answerFollower();
  }
}

void BatchPeon::answerFollower() {
  if (const auto follower = std::exchange(follower_, std::nullopt)) {
    cancel(follower->timer);
    const auto known =
        static_cast<std::ptrdiff_t>(std::min<std::size_t>(follower->knownNotes, notes_.size()));
    follower->reply(LoadNews{progress_, {notes_.begin() + known, notes_.end()}, outcome_});
  }
}

}  // namespace henge
