// The routes that start, change, suspend and end supervisors. They answer once the catalog has the change.
#include "apps/http/access/guard.hpp"
#include "apps/http/access/specs.hpp"
#include "apps/http/push/leaders.hpp"
#include "apps/http/supervisors/calls.hpp"
#include "base/json_edit.hpp"
#include "base/json_writer.hpp"
#include "ingest/supervisor/stored_spec.hpp"

namespace henge::http {
namespace {

/// The author's next push must not go to the peons that are giving way.
template <class Message>
void changeSupervisor(Gateway& gateway, Message message, Callback<Done> then) {
  gateway.request(gateway.overlord(), std::move(message),
                  [&gateway, then = std::move(then)](Result<Done> done) {
                    gateway.pushLeaders().forgetAll();
                    then(std::move(done));
                  });
}

void sendPosted(const Call& call, bool isModified) {
  JsonWriter out;
  out.beginObject().key("id").text(call.id).key("modified").flag(isModified);
  call.respond({out.key("restarted").flag(isModified).endObject().take()});
}

void storeUnlessSame(const Call& call, std::optional<SupervisorEntry> supervisor) {
  if (!supervisor) {
    sendPosted(call, false);
    return;
  }
  changeSupervisor(call.gateway, PostSupervisor{std::move(*supervisor)},
                   call.unlessFailed([](const Call& asked, Done /*done*/) { sendPosted(asked, true); }));
}

using PostedSpec = std::shared_ptr<const std::string>;

void compareWithStored(const PostedSpec& spec, const Call& call) {
  const auto compare = [spec](const Call& found, SupervisorState state) {
    const auto read = [spec, caller = found.caller, stored = std::move(state.supervisor)] {
      auto supervisor = readAs(*caller, [&] { return supervisorToStore(*spec, stored); });
      if (supervisor) {
        caller->require(Right::Write, supervisor->stream.datasource);
      }
      return supervisor;
    };
    found.offload(read, storeUnlessSame);
  };
  call.gateway.request(call.gateway.metadata(), ReadSupervisor{{call.id}}, call.unlessFailed(compare));
}

void postSupervisor(const Call& call, std::string&& body) {
  const auto spec = std::make_shared<const std::string>(std::move(body));
  // The spec would take the place of another of its id, and inherit that one's secrets.
  const auto checkEarlier = [spec](Call named, const StreamKey& stream) {
    named.id = stream.supervisor.value;
    checkSupervisor(named, Right::Write, stream, std::bind_front(compareWithStored, spec));
  };
  call.offload([spec] { return streamNamedIn(*spec); }, checkEarlier);
}

template <bool kSuspended>
SuspendSupervisor suspensionOf(const SupervisorId& id) {
  return {{id, kSuspended}};
}

TerminateSupervisor terminationOf(const SupervisorId& id) {
  return {id};
}

template <bool kSuspended>
void setSuspended(const Call& call, std::string&& /*body*/) {
  withStoredSupervisor(call, [](const Call& found, SupervisorEntry supervisor) {
    if (supervisor.suspended == kSuspended) {
      fail(ErrorKind::InvalidInput, "Supervisor [{}] is already {}", found.id,
           kSuspended ? "suspended" : "running");
    }
    const auto sendSpec = [supervisor = std::move(supervisor)](const Call& changed, Done /*done*/) {
      sendWhenWritten(
          changed, [supervisor] { return withJsonFlag(shownSpecOf(supervisor), "suspended", kSuspended); });
    };
    changeSupervisor(found.gateway, suspensionOf<kSuspended>({found.id}), found.unlessFailed(sendSpec));
  });
}

void terminateSupervisor(const Call& call, std::string&& /*body*/) {
  changeSupervisor(call.gateway, terminationOf({call.id}),
                   call.unlessFailed([](const Call& asked, Done /*done*/) { sendSupervisorId(asked); }));
}

/// One at a time, so that none times out in the catalog's queue. One that has ended meanwhile is passed over.
template <auto kMessageOf>
void changeEach(const Call& call, std::vector<SupervisorId> ids) {
  if (ids.empty()) {
    call.respond({R"({"status":"success"})"});
    return;
  }
  auto message = kMessageOf(ids.back());
  ids.pop_back();
  const auto goOn = call.unlessFailed(
      [ids = std::move(ids)](const Call& asked, Done /*done*/) { changeEach<kMessageOf>(asked, ids); });
  changeSupervisor(call.gateway, std::move(message), [goOn](Result<Done> done) {
    goOn(done.ok() || done.error().kind() == ErrorKind::NotFound ? Result<Done>(Done{}) : std::move(done));
  });
}

template <auto kMessageOf>
void changeAll(const Call& call, std::string&& /*body*/) {
  const auto listed = [](const Call& asked, const std::vector<SupervisorEntry>& entries) {
    std::vector<SupervisorId> ids;
    std::ranges::transform(entries, std::back_inserter(ids),
                           [](const SupervisorEntry& entry) { return entry.stream.supervisor; });
    changeEach<kMessageOf>(asked, std::move(ids));
  };
  call.gateway.request(call.gateway.overlord(), ListSupervisors{}, call.unlessFailed(listed));
}

/// As in Druid, a group that does not exist or has no peon is passed over.
void handOffGroups(const Call& call, std::string&& body) {
  const JsonDocument document(body);
  const auto field = document.root()["taskGroupIds"];
  std::set<std::int64_t> wanted;
  for (const auto& item : field.items()) {
    wanted.insert(item.integer(0));
  }
  if (wanted.empty()) {
    field.reject("must list at least one group");
  }
  const auto found = [wanted](const Call& asked, const SupervisorReport& report) {
    for (const auto& group : report.groups) {
      if (group.leader && wanted.contains(group.group)) {
        asked.gateway.notify(group.leader->peon, HandOff{});
      }
    }
    asked.respond({.status = 202});
  };
  call.gateway.request(call.gateway.overlord(), GetSupervisor{{call.id}}, call.unlessFailed(found));
}

}  // namespace

std::vector<Route> supervisorChangeRoutes() {
  return {{"POST", "/druid/indexer/v1/supervisor", postSupervisor, Need::IngestToken},
          {"POST", "/druid/indexer/v1/supervisor/*/suspend", setSuspended<true>, Need::WriteSupervisor},
          {"POST", "/druid/indexer/v1/supervisor/*/resume", setSuspended<false>, Need::WriteSupervisor},
          {"POST", "/druid/indexer/v1/supervisor/*/terminate", terminateSupervisor, Need::WriteSupervisor},
          {"POST", "/druid/indexer/v1/supervisor/*/shutdown", terminateSupervisor, Need::WriteSupervisor},
          {"POST", "/druid/indexer/v1/supervisor/*/taskGroups/handoff", handOffGroups, Need::WriteSupervisor},
          {"POST", "/druid/indexer/v1/supervisor/suspendAll", changeAll<suspensionOf<true>>},
          {"POST", "/druid/indexer/v1/supervisor/resumeAll", changeAll<suspensionOf<false>>},
          {"POST", "/druid/indexer/v1/supervisor/terminateAll", changeAll<terminationOf>}};
}

}  // namespace henge::http
