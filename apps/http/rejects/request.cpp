#include "apps/http/rejects/request.hpp"

#include "actors/node/node.hpp"
#include "base/crash_point.hpp"
#include "base/text.hpp"

namespace henge::http {
namespace {

constexpr int kMaxConflicts = 5;
/// For leaders that are starting, draining or silent.
constexpr Millis kLeaderPatience = 10s;
/// For each step that waits for segments.
constexpr Millis kStepPatience = 2min;

}  // namespace

RejectsRequest::RejectsRequest(Call call, std::variant<Lister, Rewriting> job)
    : call_(std::move(call)), job_(std::move(job)), waitsUntil_(gateway_.now() + kLeaderPatience) {}

template <class Next>
auto RejectsRequest::step(Next next) {
  return [request = shared_from_this(), next = std::move(next)](auto result) {
    if (const auto done = attempt([&] { next(std::move(result.value())); }); !done.ok()) {
      request->recover(done.error());
    }
  };
}

void RejectsRequest::recover(const Error& error) {
  const bool mayPass = (error.kind() == ErrorKind::Conflict && ++conflicts_ < kMaxConflicts) ||
                       (error.kind() == ErrorKind::Unavailable && gateway_.now() < waitsUntil_);
  if (mayPass && !call_.abandoned.stop_requested()) {
    gateway_.after(Actor::kRetryPause,
                   std::bind_front(step([this](Done /*paused*/) { start(); }), Result<Done>(Done{})));
  } else {
    call_.respond(errorResponse(error));
  }
}

void RejectsRequest::start() {
  leaders_.clear();
  awaited_.clear();
  gateway_.offload(
      gateway_.services().runtime.io(),
      [&storage = gateway_.services().deepStorage, directory = gateway_.directory()] {
        checkSharesStorage(storage, directory);
      },
      step([this](Done /*checked*/) { findLeaders(); }));
}

void RejectsRequest::findLeaders() {
  const auto next = step([this](SupervisorReport report) { askLeaders(std::move(report.groups)); });
  gateway_.request(gateway_.overlord(), GetSupervisor{id_}, [next](Result<SupervisorReport> report) {
    // One that was terminated still has its files.
    const bool isGone = !report.ok() && report.error().kind() == ErrorKind::NotFound;
    next(isGone ? Result<SupervisorReport>(SupervisorReport()) : std::move(report));
  });
}

/// One after another. Whether a silent one matters, the catalog tells.
void RejectsRequest::askLeaders(std::vector<GroupReport> groups) {
  if (groups.empty()) {
    gateway_.request(gateway_.metadata(), ReadSupervisor{id_},
                     step(std::bind_front(&RejectsRequest::survey, this)));
    return;
  }
  const auto leader = groups.back().leader.value_or(PlacedPeon());
  groups.pop_back();
  const auto next = step([this, groups = std::move(groups)](Done /*asked*/) { askLeaders(groups); });
  const auto answered = [this, next](Result<LiveRejects> live) {
    if (live.ok()) {
      leaders_.push_back(std::move(live.value()));
    }
    next(Result<Done>(Done{}));
  };
  gateway_.request(leader.peon, ReadLiveRejects{}, answered, kLeaderPatience);
}

void RejectsRequest::survey(SupervisorState state) {
  if (!state.supervisor && state.streams.empty()) {
    fail(ErrorKind::NotFound, "There is no supervisor [{}]", excerpt(id_.value));
  }
  if (const auto* lister = std::get_if<Lister>(&job_)) {
    gateway_.offload(
        gateway_.services().runtime.drivers(),
        [list = *lister, state = std::move(state), leaders = std::move(leaders_),
         &storage = gateway_.services().deepStorage]() mutable {
          return list(RejectListing(state, std::move(leaders)), storage);
        },
        step([this](Response response) { call_.respond(std::move(response)); }));
    return;
  }
  keepUnpublished(leaders_, state);
  std::set<std::string> datasources;
  for (const auto& leader : std::exchange(leaders_, {})) {
    for (const auto& [generation, rejects] : leader.byGeneration) {
      if (countMatching(countRejects(rejects.messages), std::get<Rewriting>(job_).reason) > 0) {
        awaited_[leader.stream] = generation;
        datasources.insert(leader.stream.datasource);
      }
    }
  }
  if (!state.supervisor) {
    // Its last peons may still be draining, though the overlord no longer names them.
    for (const auto& stream : state.streams) {
      datasources.insert(stream.key.datasource);
    }
  }
  flush(std::move(datasources));
}

void RejectsRequest::flush(std::set<std::string> datasources) {
  if (!datasources.empty()) {
    const FlushStreams message{datasources.extract(datasources.begin()).value()};
    gateway_.insist(gateway_.coordinator(), message,
                    step([this, datasources](Done /*flushed*/) { flush(datasources); }), kStepPatience);
    return;
  }
  const auto begun = [this](const Record& record) {
    gateway_.request(gateway_.metadata(), ReadSupervisor{id_},
                     step(std::bind_front(&RejectsRequest::rewrite, this, record.lastVersion)));
  };
  gateway_.request(gateway_.metadata(), gateway_.services().commitOf(BeginRewrite{}), step(begun));
}

void RejectsRequest::rewrite(Version version, SupervisorState state) {
  const auto job = std::get<Rewriting>(job_);
  if (job.replays && !state.supervisor) {
    fail(ErrorKind::InvalidInput,
         "Supervisor [{}] was terminated, so there is no spec to replay with. Post one, which may be "
         "suspended",
         id_.value);
  }
  for (const auto& stream : state.streams) {
    if (awaited_.contains(stream.key) && stream.generation <= awaited_.at(stream.key)) {
      fail(ErrorKind::Unavailable, "Supervisor [{}] has yet to publish its latest kept events", id_.value);
    }
  }
  const auto work = [job, id = id_, version, state = std::move(state),
                     context = gateway_.services().ingestion(call_.abandoned)] {
    return job.replays ? replayRejects(state, job.reason, version, context)
                       : discardRejects(id, state, job.reason, version, context.deepStorage);
  };
  const auto stage = [this](const RejectRewrite& rewritten) {
    const StageSegments message{{}, rewritten.change.segments};
    gateway_.insist(gateway_.coordinator(), message,
                    step([this, rewritten](Done /*loaded*/) { commit(rewritten); }), kStepPatience);
  };
  gateway_.offload(gateway_.services().runtime.drivers(), work, step(stage));
}

void RejectsRequest::commit(RejectRewrite rewritten) {
  crashPoint("before-rewrite");
  const auto switched = call_.unlessFailed([response = std::get<Rewriting>(job_).describe(rewritten)](
                                               const Call& call, Done /*done*/) { call.respond(response); });
  const auto committed = [request = shared_from_this(), switched,
                          coordinator = gateway_.coordinator()](Result<Record> record) {
    if (record.ok()) {
      crashPoint("after-rewrite");
      request->gateway_.insist(coordinator, AwaitQueryable{record.value().position}, switched, kStepPatience);
    } else if (record.error().kind() == ErrorKind::Conflict) {
      request->recover(record.error());
    } else {
      // It may have been committed, and then a second round would report the wrong counts.
      request->call_.respond(errorResponse(record.error()));
    }
  };
  gateway_.insist(gateway_.metadata(), gateway_.services().commitOf(std::move(rewritten.change)), committed,
                  kStepPatience);
}

}  // namespace henge::http
