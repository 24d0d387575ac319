// Reads and changes the policy, and tells callers what they may do.
#include <fmt/format.h>

#include "apps/http/access/guard.hpp"
#include "apps/http/retention/setting_calls.hpp"
#include "storage/audit.hpp"

namespace henge::http {
namespace {

void checkPolicyKind(const std::string& kind) {
  const auto kinds = policyKinds();
  if (std::ranges::find(kinds, kind) == kinds.end()) {
    fail(ErrorKind::NotFound, "The policy has {}, but no [{}]", fmt::join(kinds, ", "), excerpt(kind));
  }
}

std::string prefixOfKind(const std::string& kind) {
  checkPolicyKind(kind);
  return fmt::format("{}{}/", kPolicySettings, kind);
}

void writeEntries(JsonWriter& out, std::string_view prefix, const ListSettings::Answer& settings) {
  out.beginObject();
  for (const auto& [name, json] : findSettings(prefix, settings)) {
    out.key(name).token(shownPolicyEntry(json));
  }
  out.endObject();
}

void getPolicy(const Call& call, std::string&& /*body*/) {
  sendFromSettings(call, kPolicySettings, [](JsonWriter& out, const auto& settings) {
    out.beginObject();
    for (const auto kind : policyKinds()) {
      writeEntries(out.key(kind), prefixOfKind(std::string(kind)), settings);
    }
    out.endObject();
  });
}

void getPolicyKind(const Call& call, std::string&& /*body*/) {
  const auto prefix = prefixOfKind(call.id);
  sendFromSettings(call, prefix,
                   [prefix](JsonWriter& out, const auto& settings) { writeEntries(out, prefix, settings); });
}

void withStoredEntry(const Call& call, std::function<void(const Call&, const std::string& json)> next) {
  const auto key = prefixOfKind(call.id) + call.innerId;
  const auto listed = [key, next = std::move(next)](const Call& asked, const ListSettings::Answer& settings) {
    if (!settings.contains(key)) {
      fail(ErrorKind::NotFound, "There is no [{}] among the {}", excerpt(asked.innerId), asked.id);
    }
    next(asked, settings.at(key));
  };
  call.gateway.request(call.gateway.metadata(), ListSettings{key}, call.unlessFailed(listed));
}

void getPolicyEntry(const Call& call, std::string&& /*body*/) {
  withStoredEntry(
      call, [](const Call& found, const std::string& json) { found.respond({shownPolicyEntry(json)}); });
}

PutPolicy changeOf(const Call& call, std::optional<std::string> json) {
  checkPolicyKind(call.id);
  if (json && json->size() > kMaxPolicyEntryBytes) {
    fail(ErrorKind::ResourceLimit, "An entry of the policy may have {} KiB", kMaxPolicyEntryBytes / kKiB);
  }
  const auto& caller = *call.caller;
  return {call.id,
          call.innerId,
          std::move(json),
          {caller.name, caller.provenance.peer, caller.provenance.forwardedFor}};
}

/// Answers once every node in contact enforces the change, so that a revoked token works nowhere afterwards.
void commitPolicy(const Call& call, PutPolicy change, Response answer) {
  const auto spread = [answer = std::move(answer)](const Call& stored, const Record& record) {
    stored.gateway.askEach(&NodeInfo::gateway, AwaitPolicy{record.position},
                           [stored, answer](const auto& /*answers*/) { stored.respond(answer); });
  };
  call.gateway.request(call.gateway.metadata(), call.gateway.services().commitOf(std::move(change)),
                       call.unlessFailed(spread));
}

void createToken(const Call& call, const std::string& body) {
  const auto secret = drawSecret();
  auto change = changeOf(call, body);
  change.json = storedTokenOf(body, hashOfSecret(secret), call.gateway.services().runtime.clock().now());
  change.mustBeNew = true;
  JsonWriter out;
  out.beginObject().key("name").text(excerpt(call.innerId)).key("token").text(secret);
  commitPolicy(call, std::move(change), {out.endObject().take(), 200, {{"Cache-Control", "no-store"}}});
}

/// Keeps its secret.
void changeToken(const Call& call, const std::string& body) {
  withStoredEntry(call, [change = changeOf(call, body)](const Call& found, const std::string& stored) {
    auto changed = change;
    changed.json = storedTokenOf(*change.json, JsonDocument(stored).root()["hash"].text(),
                                 found.gateway.services().runtime.clock().now());
    changed.replaces = stored;
    commitPolicy(found, std::move(changed), {});
  });
}

void putPolicyEntry(const Call& call, std::string&& body) {
  call.id == kTokenKind ? changeToken(call, body) : commitPolicy(call, changeOf(call, std::move(body)), {});
}

void postPolicyEntry(const Call& call, std::string&& body) {
  call.id == kTokenKind ? createToken(call, body) : putPolicyEntry(call, std::move(body));
}

void deletePolicyEntry(const Call& call, std::string&& /*body*/) {
  commitPolicy(call, changeOf(call, std::nullopt), {});
}

void getOwnRights(const Call& call, std::string&& /*body*/) {
  const auto& caller = *call.caller;
  JsonWriter out;
  out.beginObject().key("accessControl").flag(call.gateway.guard().isAccessControlOn());
  out.key("name").text(caller.name).key("address").text(caller.address);
  for (const auto& [right, names] : {std::pair{Right::Read, &caller.rights.read},
                                     {Right::Write, &caller.rights.write},
                                     {Right::Admin, &caller.rights.admin}}) {
    out.key(nameOf(right)).texts(names->patterns);
  }
  out.key("privileges").beginArray();
  for (const auto privilege : {Privilege::Monitor, Privilege::Sources, Privilege::JavaScript}) {
    if (caller.rights.has(privilege)) {
      out.text(nameOf(privilege));
    }
  }
  call.respond({out.endArray().endObject().take()});
}

void listRoutes(const Call& call, std::string&& /*body*/) {
  JsonWriter out;
  out.beginArray();
  for (const auto& route : call.gateway.routes()) {
    out.beginObject().key("method").text(route.method).key("path").text(route.path);
    out.key("needs").text(nameOf(route.need)).key("group").text(nameOf(groupOf(route.need))).endObject();
  }
  call.respond({out.endArray().take()});
}

}  // namespace

std::vector<Route> policyRoutes() {
  return {{"GET", "/henge/v1/policy", getPolicy},
          {"GET", "/henge/v1/policy/*", getPolicyKind},
          {"GET", "/henge/v1/policy/*/*", getPolicyEntry},
          {"POST", "/henge/v1/policy/*/*", postPolicyEntry},
          {"PUT", "/henge/v1/policy/*/*", putPolicyEntry},
          {"DELETE", "/henge/v1/policy/*/*", deletePolicyEntry},
          {"GET", "/henge/v1/whoami", getOwnRights, Need::QueryToken},
          {"GET", "/henge/v1/routes", listRoutes, Need::QueryToken}};
}

}  // namespace henge::http
