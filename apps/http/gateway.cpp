#include "apps/http/gateway.hpp"

#include "apps/http/access/guard.hpp"
#include "apps/http/avatica/connections.hpp"
#include "apps/http/monitoring/audit/changes.hpp"
#include "apps/http/monitoring/monitor.hpp"
#include "apps/http/push/intake.hpp"
#include "apps/http/push/leaders.hpp"
#include "apps/http/request_memory.hpp"
#include "apps/http/route_match.hpp"
#include "apps/http/traffic/traffic.hpp"
#include "base/text.hpp"
#include "ingest/produce/topic_writers.hpp"

namespace henge::http {
namespace {

template <class P>
Ref<P> requireRole(Ref<P> actor, std::string_view role) {
  if (!actor) {
    fail(ErrorKind::Unavailable, "No node with the {} role is in contact", role);
  }
  return actor;
}

}  // namespace

Gateway::Gateway(const Services& services, avatica::Limits jdbcLimits, AccessOptions access,
                 const AuditOptions& audit)
    : services_(services),
      guard_(std::make_shared<Guard>(*this, std::move(access))),
      monitor_(std::make_shared<Monitor>(*this, audit)),
      jdbcConnections_(std::make_shared<avatica::Connections>(*this, jdbcLimits)),
      topicWriters_(std::make_shared<TopicWriters>(services.memory, services.runtime.clock())),
      pushIntake_(std::make_shared<PushIntake>(*this)),
      pushLeaders_(std::make_shared<PushLeaders>(*this)),
      traffic_(std::make_shared<Traffic>(*this)) {
  for (const auto& routes :
       {queryRoutes(),      pushRoutes(),   sqlRoutes(),        jdbcRoutes(),        datasourceRoutes(),
        taskRoutes(),       workerRoutes(), uploadRoutes(),     samplerRoutes(),     sqlTaskRoutes(),
        compactionRoutes(), ruleRoutes(),   segmentRoutes(),    supervisorRoutes(),  topicRoutes(),
        rejectRoutes(),     lookupRoutes(), leaderRoutes(),     statusRoutes(),      exportRoutes(),
        importRoutes(),     policyRoutes(), monitoringRoutes(), unsupportedRoutes(), nodeRoutes(),
        consoleRoutes()}) {
    routes_.insert(routes_.end(), routes.begin(), routes.end());
  }
  guard_->follower().whenChanged = [this] { monitor_->notePolicy(*guard_->follower().policy()); };
}

void Gateway::setNode(NodeId node) {
  node_ = std::move(node);
  monitor_->noteDirectory();
}

void Gateway::on(DirectoryChanged message) {
  directory_ = std::move(message.directory);
  monitor_->noteDirectory();
  guard_->follower().follow(directory_.find(&NodeInfo::metadata));
}

bool Gateway::on(const CancelQuery& message) {
  return traffic_->places.cancel(message);
}

void Gateway::on(AwaitPolicy message, const Reply<Done>& reply) {
  guard_->follower().await(message.position, [reply] { reply(Done()); });
}

void Gateway::on(const ListAudit& message, const Reply<ListAudit::Answer>& reply) {
  offload(
      services_.runtime.drivers(), [audit = monitor_->audit(), message] { return audit->list(message); },
      reply);
}

void Gateway::on(KeepChange message) {
  if (!timeOfRecord(message.json) || message.json.find('\n') != std::string::npos) {
    fail(ErrorKind::InvalidInput, "That is no audit record");
  }
  const auto bytes = message.json.size();
  monitor_->audit()->add({Shelf::Administration, bytes, [json = std::move(message.json)] { return json; }});
}

std::optional<Response> Gateway::screen(const Request& head) {
  const auto match = matchRoute(routes_, head);
  if (match.route == nullptr) {
    return missingRouteResponse(match, head.path);
  }
  if (guard_->awaitsPolicy(match.route->need)) {
    return std::nullopt;
  }
  const auto [caller, refusal] = guard_->check(head, match.route->need, match.ids.front());
  if (refusal || caller->name.empty()) {
    auto response = errorResponse(refusal.value_or(missingTokenError()));
    monitor_->watch([](const Response& /*noted*/) {}, head, caller)(response);
    return response;
  }
  return std::nullopt;
}

void Gateway::handle(Request request, const Responder& respond) {
  ++requests_;
  auto match = matchRoute(routes_, request);
  if (match.route == nullptr) {
    respond(missingRouteResponse(match, request.path));
    return;
  }
  Call call{*this, respond, nullptr, std::move(match.ids.front()), std::move(match.ids.back())};
  if (guard_->awaitsPolicy(match.route->need)) {
    guard_->follower().await({}, [this, route = match.route, call, request = std::move(request)]() mutable {
      take(*route, std::move(call), std::move(request));
    });
  } else {
    take(*match.route, std::move(call), std::move(request));
  }
}

void Gateway::take(const Route& route, Call call, Request request) {
  auto [caller, refusal] = guard_->check(request, route.need, call.id);
  call.respond = monitor_->watch(std::move(call.respond), request, caller);
  call.caller = std::move(caller);
  if (refusal) {
    call.respond(errorResponse(*refusal));
    return;
  }
  if (!route.unpacksBody && !request.contentEncoding.empty() && request.contentEncoding != "identity") {
    call.respond(
        errorResponse(415, "Content-Encoding is not supported on this route; send the body as it is"));
    return;
  }
  const auto parameters = readParameters(request.query);
  call.parameters = {parameters.begin(), parameters.end()};
  call.query = std::move(request.query);
  call.abandoned = request.abandoned;
  call.contentType = std::move(request.contentType);
  call.readBody = std::move(request.readBody);
  // A token's name cannot be made up, as a header can.
  call.author = guard_->isAccessControlOn() ? call.caller->name : request.author;
  call.comment = std::move(request.comment);
  call.contentEncoding = std::move(request.contentEncoding);
  call.idempotencyKey = std::move(request.idempotencyKey);
  call.memory = std::move(request.memory);
  try {
    if (call.memory && !route.unpacksBody && !(route.takesFile && call.parameters.contains("file"))) {
      call.memory->growForJson(request.body);
    }
    checkSubject(call, route.need,
                 [&route, path = std::move(request.path),
                  body = std::move(request.body)](const Call& allowed) mutable {
                   isChange(route) ? runChange(route, allowed, std::move(path), std::move(body))
                                   : route.handle(allowed, std::move(body));
                 });
  } catch (...) {
    call.respond(errorResponse(currentError()));
  }
}

const NodeInfo* Gateway::ownNode() const {
  const auto own = std::ranges::find(directory_.nodes, node_, &NodeInfo::id);
  return own == directory_.nodes.end() ? nullptr : &*own;
}

Ref<BrokerProtocol> Gateway::broker() const {
  const auto* own = ownNode();
  return requireRole(own != nullptr && own->broker ? own->broker : directory_.find(&NodeInfo::broker),
                     "broker");
}

Ref<OverlordProtocol> Gateway::overlord() const {
  return requireRole(directory_.find(&NodeInfo::overlord), "overlord");
}

Ref<CoordinatorProtocol> Gateway::coordinator() const {
  return requireRole(directory_.find(&NodeInfo::coordinator), "coordinator");
}

Ref<MetadataProtocol> Gateway::metadata() const {
  return requireRole(directory_.find(&NodeInfo::metadata), "coordinator");
}

}  // namespace henge::http
