#include "apps/http/access/guard.hpp"

namespace henge::http {
namespace {

struct NeedFacts {
  std::string_view name;
  RouteGroup group;
};

const NeedFacts& factsOf(Need need) {
  static const std::map<Need, NeedFacts> kFacts{{Need::ClusterAdmin, {"cluster admin", RouteGroup::Admin}},
                                                {Need::Nothing, {"nothing", RouteGroup::Monitor}},
                                                {Need::Page, {"nothing", RouteGroup::Query}},
                                                {Need::Monitor, {"monitor", RouteGroup::Monitor}},
                                                {Need::QueryToken, {"any token", RouteGroup::Query}},
                                                {Need::IngestToken, {"any token", RouteGroup::Ingest}},
                                                {Need::AdminToken, {"any token", RouteGroup::Admin}},
                                                {Need::JdbcToken, {"any token", RouteGroup::Query}},
                                                {Need::ReadDatasource, {"read", RouteGroup::Query}},
                                                {Need::WriteDatasource, {"write", RouteGroup::Ingest}},
                                                {Need::AdminDatasource, {"admin", RouteGroup::Admin}},
                                                {Need::ReadTask, {"read", RouteGroup::Ingest}},
                                                {Need::WriteTask, {"write", RouteGroup::Ingest}},
                                                {Need::ReadSupervisor, {"read", RouteGroup::Ingest}},
                                                {Need::WriteSupervisor, {"write", RouteGroup::Ingest}}};
  return kFacts.at(need);
}

void requireOfPath(const Caller& caller, Need need, std::string_view subject) {
  if (need == Need::ClusterAdmin) {
    caller.requireClusterAdmin("this route");
  } else if (need == Need::Monitor) {
    caller.require(Privilege::Monitor, "this route");
  } else if (need == Need::ReadDatasource) {
    caller.require(Right::Read, subject);
  } else if (need == Need::WriteDatasource) {
    caller.require(Right::Write, subject);
  } else if (need == Need::AdminDatasource) {
    caller.require(Right::Admin, subject);
  }
}

void checkTask(const Call& call, Need need, std::function<void(const Call&)> next) {
  const auto check = [need, next = std::move(next)](const Call& found, const TaskEntry& task) {
    const auto& caller = *found.caller;
    if (need == Need::ReadTask ? !caller.maySee(task) : !caller.may(Right::Write, task.datasource)) {
      fail(ErrorKind::Forbidden, "Token [{}] has no {} right on the datasources of task [{}]", caller.name,
           nameOf(need), excerpt(found.id));
    }
    next(found);
  };
  call.gateway.request(call.gateway.metadata(), GetTask{{call.id}}, call.unlessFailed(check));
}

}  // namespace

RouteGroup groupOf(Need need) {
  return factsOf(need).group;
}

std::string_view nameOf(Need need) {
  return factsOf(need).name;
}

bool Guard::isAccessControlOn() const {
  return options_.requiresTokens || (follower_.policy() && !follower_.policy()->tokens.empty());
}

bool Guard::awaitsPolicy(Need need) const {
  return !follower_.policy() && follower_.mayHear() && need != Need::Nothing;
}

Guard::Verdict Guard::check(const Request& request, Need need, std::string_view subject) const {
  Caller caller{.address = request.peer,
                .provenance = {request.peer, request.forwardedFor},
                .policy = follower_.policy() ? follower_.policy() : noPolicy_};
  const auto admitted = attempt([&] { admit(caller, request, need, subject); });
  return {std::make_shared<const Caller>(std::move(caller)),
          admitted.ok() ? std::nullopt : std::optional(admitted.error())};
}

void Guard::admit(Caller& caller, const Request& request, Need need, std::string_view subject) const {
  if (request.isInProcess) {
    caller.name = kInProcess;
    caller.rights = Rights::all();
    return;
  }
  caller.address = caller.policy->networks.clientOf(caller.provenance);
  if (!caller.policy->networks.admit(groupOf(need), caller.address)) {
    fail(ErrorKind::Forbidden, "The address {} may not use the {} routes", caller.address,
         nameOf(groupOf(need)));
  }
  // Operators need the state of a node most when it cannot find its cluster.
  if (!follower_.policy() && groupOf(need) != RouteGroup::Monitor && need != Need::Page) {
    fail(ErrorKind::Unavailable,
         "No node with the coordinator role is in contact, so this one does not yet know who may do what");
  }
  if (!isAccessControlOn()) {
    checkHost(request.host);
    caller.name = kAnonymous;
    caller.rights = Rights::all();
  } else if (need == Need::Nothing || need == Need::Page) {
    std::ignore = attempt([&] { caller = identify(caller, hashOfSecret(secretIn(request.authorization))); });
  } else if (!request.authorization.empty()) {
    caller = identify(caller, hashOfSecret(secretIn(request.authorization)));
    requireOfPath(caller, need, subject);
  } else if (need != Need::JdbcToken) {
    throw missingTokenError();
  }
}

Caller Guard::identify(Caller caller, const std::string& hash) const {
  if (hash == options_.adminHash) {
    caller.name = kNodeAdmin;
    caller.rights = Rights::all();
    return caller;
  }
  if (!follower_.policy()) {
    fail(ErrorKind::Unavailable,
         "No node with the coordinator role is in contact, so this one does not yet know the tokens");
  }
  const auto found = caller.policy->tokens.find(hash);
  if (found == caller.policy->tokens.end()) {
    fail(ErrorKind::Unauthenticated, "The token is not known, or was revoked");
  }
  const auto& token = found->second;
  if (!token.isValidAt(gateway_.services().runtime.clock().now())) {
    fail(ErrorKind::Unauthenticated, "Token [{}] has expired", token.name);
  }
  caller.name = token.name;
  caller.rights = token.rights;
  return caller;
}

/// A site whose name is made to resolve to this machine is its own origin, so only the Host gives it away.
void Guard::checkHost(std::string_view host) const {
  const auto name = lowerCase(host.substr(0, host.starts_with('[') ? host.find(']') + 1 : host.find(':')));
  if (options_.checksHost && !host.empty() && name != "localhost" &&
      std::ranges::count(options_.hosts, name) == 0 && !isLoopbackAddress(name)) {
    fail(ErrorKind::Forbidden,
         "Without access control, this node does not answer as [{}]; use localhost, or list the name in "
         "--http-hosts",
         excerpt(name));
  }
}

void checkSubject(const Call& call, Need need, std::function<void(const Call&)> next) {
  if (need == Need::ReadSupervisor || need == Need::WriteSupervisor) {
    // An id is mostly its datasource's name, so one that is free is refused as one that is taken would be.
    checkSupervisor(call, need == Need::ReadSupervisor ? Right::Read : Right::Write,
                    {.datasource = call.id, .supervisor = {call.id}}, std::move(next));
  } else if ((need == Need::ReadTask || need == Need::WriteTask) && !call.caller->rights.isClusterAdmin()) {
    checkTask(call, need, std::move(next));
  } else {
    next(call);
  }
}

void checkSupervisor(const Call& call, Right right, const StreamKey& stream,
                     std::function<void(const Call&)> next) {
  if (call.caller->rights.isClusterAdmin()) {
    next(call);
    return;
  }
  const auto check = [right, stream, next = std::move(next)](const Call& found,
                                                             const std::vector<SupervisorVersion>& history) {
    const auto& caller = *found.caller;
    const auto isAllowed = [&](const SupervisorVersion& version) {
      return !version.supervisor || caller.may(right, version.supervisor->stream.datasource);
    };
    if (history.empty() ? !caller.may(right, stream.datasource) : !std::ranges::all_of(history, isAllowed)) {
      fail(ErrorKind::Forbidden, "Token [{}] has no {} right on the datasources of supervisor [{}]",
           caller.name, nameOf(right), excerpt(stream.supervisor.value));
    }
    // Whoever first takes an id keeps others from it for good.
    const auto& id = stream.supervisor.value;
    if (history.empty() && !caller.may(right, id) && !id.starts_with(stream.datasource + '-')) {
      fail(ErrorKind::Forbidden, "Token [{}] cannot take the id [{}]; leave it out, or begin it with [{}-]",
           caller.name, excerpt(id), excerpt(stream.datasource));
    }
    next(found);
  };
  call.gateway.request(call.gateway.metadata(), ListSupervisorHistory{stream.supervisor},
                       call.unlessFailed(check));
}

}  // namespace henge::http
