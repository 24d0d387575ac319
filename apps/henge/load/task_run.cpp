#include "apps/henge/load/task_run.hpp"

#include <thread>

#include "apps/henge/load/upload_form.hpp"
#include "base/entropy.hpp"
#include "base/json_writer.hpp"
#include "ingest/spec/spec_edit.hpp"
#include "storage/remote/url.hpp"

namespace henge::loading {
namespace {

constexpr Millis kFirstPollPause = 10ms;
constexpr Millis kLongestPollPause = 250ms;
/// A wait that is shorter needs no explaining.
constexpr Millis kQuietWait = 3s;
/// For a task whose upload has just ended to appear, or for one that was shut down to end.
constexpr Millis kStopPatience = 5s;

/// As opposed to a refusal, after which there is no task.
bool leavesDoubt(const Error& error) {
  return error.kind() == ErrorKind::Cancelled || error.kind() == ErrorKind::Timeout ||
         error.kind() == ErrorKind::Unavailable;
}

JsonField payloadOf(const JsonDocument& reports) {
  return reports.root()["ingestionStatsAndErrors"]["payload"];
}

class TaskRun {
 public:
  TaskRun(const LoadSpec& spec, client::ServerClient& server, Notes& notes)
      : server_(server),
        notes_(notes),
        // Known before the answer is, or a load that is cancelled meanwhile could not be stopped.
        id_(JsonDocument(spec.json).root()["id"].textOr("load_" + randomName())),
        path_("/druid/indexer/v1/task/" + encodeUrlPart(id_)),
        spec_(specWithMember(spec.json, {"id"}, JsonWriter().text(id_).take())) {}

  EndedTask run(LocalFiles& files) {
    UploadForm form(spec_, files.read("Uploading"));
    auto uploaded = attempt([&] { upload(form); });
    if (!uploaded.ok() && !(form.hasEnded() && leavesDoubt(uploaded.error()))) {
      throw withNothingStored(uploaded.error());
    }
    auto reports = uploaded.ok() ? attempt([&] { return awaitReports(); }) : uploaded.error();
    const bool isCancelled = !reports.ok() && reports.error().kind() == ErrorKind::Cancelled;
    if (const auto stopped = isCancelled ? stop() : std::nullopt) {
      reports = *stopped;
    }
    if (!reports.ok()) {
      fail(reports.error().kind(),
           "{}. The task [{}] may still store all of the rows; before you load again, look for it in "
           "sys.tasks",
           reports.error().what(), id_);
    }
    const JsonDocument document(reports.value());
    if (const auto failure = payloadOf(document)["errorMsg"]; failure.present()) {
      throw withNothingStored({isCancelled ? ErrorKind::Cancelled : ErrorKind::Internal, failure.text()});
    }
    if (isCancelled) {
      notes_.say("It was too late to cancel: the rows are stored.");
    }
    return {id_, std::move(reports.value())};
  }

 private:
  void upload(UploadForm& form) {
    const client::ServerCall call{
        .method = "POST", .path = "/henge/v1/load", .contentType = form.contentType(), .nextPiece = [&] {
          return form.nextPiece();
        }};
    server_.open(call)->rest();
  }

  std::string awaitReports() {
    const auto path = fmt::format("/henge/v1/tasks/{}/progress", encodeUrlPart(id_));
    for (auto pause = kFirstPollPause;; pause = std::min(pause + kFirstPollPause, kLongestPollPause)) {
      const JsonDocument progress(server_.send("GET", path));
      if (progress.root()["status"].text() != "RUNNING") {
        return server_.send("GET", path_ + "/reports");
      }
      show(progress.root());
      server_.pause(pause);
    }
  }

  void show(const JsonField& progress) {
    static const std::map<std::string, std::string_view> kWaits{
        {"waiting", "Waiting for an earlier overwrite or compaction"},
        {"pending", "Waiting for a worker with a free slot"},
        {"preparing", "Preparing to load"},
        {"publishing", "Waiting for historicals to load the segments"}};
    const auto stage = progress["stage"].text();
    const auto wait = kWaits.find(stage);
    const auto now = clock_.steady();
    explainAt_ = std::exchange(stage_, stage) == stage ? explainAt_ : now + kQuietWait;
    if (wait != kWaits.end() && now >= explainAt_) {
      explainAt_ = SteadyTime::max();
      notes_.say(fmt::format("{}: task {}", wait->second, id_));
    }
    const auto read = progress["bytesRead"].integerOr(0, 0);
    const auto found = progress["bytesFound"].integerOr(0, 0);
    if (wait != kWaits.end()) {
      notes_.showProgress(wait->second);
    } else if (found > 0 && read >= found) {
      notes_.showProgress("Building segments");
    } else {
      notes_.showProgress("Loading", read, found);
    }
  }

  /// Gives the task's reports once it has ended, whether or not it had published.
  std::optional<std::string> stop() {
    notes_.showProgress("Stopping the task");
    for (const auto deadline = clock_.steady() + kStopPatience; clock_.steady() < deadline;) {
      auto reports = server_.tryToUndo("POST", path_ + "/shutdown")
                         ? server_.tryToUndo("GET", path_ + "/reports")
                         : std::nullopt;
      if (reports && payloadOf(JsonDocument(*reports))["ingestionState"].text() == "COMPLETED") {
        return reports;
      }
      std::this_thread::sleep_for(kLongestPollPause);
    }
    return std::nullopt;
  }

  client::ServerClient& server_;
  Notes& notes_;
  SystemClock clock_;
  std::string id_;
  std::string path_;
  std::string spec_;
  std::string stage_;
  SteadyTime explainAt_;
};

}  // namespace

EndedTask runLoadTask(const LoadSpec& spec, LocalFiles& files, client::ServerClient& server, Notes& notes) {
  return TaskRun(spec, server, notes).run(files);
}

Error withNothingStored(const Error& error) {
  const std::string_view cause = error.kind() == ErrorKind::Cancelled ? "Cancelled" : error.what();
  return {error.kind(), fmt::format("{}{} Nothing was stored.", cause, cause.ends_with('?') ? "" : ".")};
}

}  // namespace henge::loading
