#include "apps/http/monitoring/monitor.hpp"

#include "actors/node/directory.hpp"
#include "apps/http/monitoring/audit/masking.hpp"

namespace henge::http {

void Monitor::noteDirectory() {
  if (const auto* own = gateway_.ownNode()) {
    node_ = nameOf(*own);
    hasHttpPort_ = own->facts.port != 0;
  }
}

void Monitor::notePolicy(const Policy& policy) {
  feeds_.follow(policy);
  const auto tap = [this, gateway = gateway_.self().address](std::vector<std::string> records) {
    post(gateway, [this, records = std::move(records)](Actor& /*gateway*/) { feeds_.addAudit(records); });
  };
  audit_->setTap(feeds_.wantAudit() ? AuditLog::Tap(tap) : nullptr);
}

void Monitor::noteQuery(QueryRecord query) {
  queryMeter_.count(query);
  const bool isForbidden = query.failure && query.failure->kind() == ErrorKind::Forbidden;
  if (isForbidden) {
    refusals_.expect(*query.failure);
  }
  const bool isRefusal = !audit_->keepsQueries();
  if (isRefusal && !(isForbidden && refusals_.admit(query.caller, 403))) {
    return;
  }
  if (query.text->size() > kMaxMaskedBytes) {
    query.text = std::make_shared<const std::string>(*query.text, 0, kMaxMaskedBytes + 1);
  }
  const auto bytes = query.text->capacity() + query.parameters.capacity() + query.id.size();
  audit_->add(
      {isRefusal ? Shelf::Refusals : Shelf::Queries, bytes,
       [head = head(), query = std::move(query), isRefusal] { return jsonOf(head, query, isRefusal); }});
}

Responder Monitor::watch(Responder respond, const Request& request, CallerPtr caller) const {
  // Shared, since a responder is copied at each step of a route.
  struct Watched {
    Responder respond;
    Address gateway;
    CallerPtr caller;
    std::string method;
    std::string path;
  };
  return [watched =
              std::make_shared<const Watched>(std::move(respond), gateway_.self().address, std::move(caller),
                                              request.method, request.path)](Response part) {
    if (const auto status = refusalStatusOf(part); status != 0) {
      RequestRecord refusal{.caller = watched->caller,
                            .method = watched->method,
                            .path = watched->path,
                            .status = status,
                            .answer = part.body};
      post(watched->gateway, [refusal = std::move(refusal)](Actor& gateway) mutable {
        static_cast<Gateway&>(gateway).monitor().refusals().note(std::move(refusal));
      });
    }
    watched->respond(std::move(part));
  };
}

AuditLog::Entry Monitor::entryOf(Shelf shelf, RequestRecord request) const {
  request.id = fmt::format("{:016x}", gateway_.services().random.next());
  const auto bytes = request.path.size() + request.request.size() + request.answer.size() +
                     (request.before ? request.before->size() : 0) +
                     (request.after ? request.after->size() : 0);
  return {shelf, bytes, [head = head(), request = std::move(request)] { return jsonOf(head, request); }};
}

void Monitor::record(Shelf shelf, RequestRecord request) {
  audit_->add(entryOf(shelf, std::move(request)));
}

void Monitor::recordChange(Shelf shelf, RequestRecord change, const std::function<void()>& then) {
  auto entry = entryOf(shelf, std::move(change));
  const auto& nodes = gateway_.directory().nodes;
  const auto keeper = std::ranges::find_if(nodes, [](const NodeInfo& node) { return bool(node.metadata); });
  if (hasHttpPort_ || keeper == nodes.end()) {
    audit_->add(std::move(entry));
    then();
    return;
  }
  const auto answered = [this, entry, then](const Result<Done>& kept) {
    if (!kept.ok()) {
      audit_->add(entry);
    }
    then();
  };
  gateway_.request(keeper->gateway, KeepChange{entry.json()}, answered, 5s);
}

void Monitor::report(Metrics& metrics) const {
  using enum Metric::Type;
  queryMeter_.report(metrics);
  feeds_.report(metrics);
  for (const auto& [status, count] : refusals_.counts()) {
    metrics.add({"henge_refusals_total", Counter, "Requests that were refused for who sent them."},
                {{"status", std::to_string(status)}}, count);
  }
  metrics.add({"henge_audit_records_total", Counter, "Audit records that were written."}, {},
              audit_->written());
  metrics.add({"henge_audit_lost_records_total", Counter, "Audit records that could not be."}, {},
              audit_->lost());
}

}  // namespace henge::http
