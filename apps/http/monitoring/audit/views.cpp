#include "apps/http/monitoring/audit/views.hpp"

#include "apps/http/monitoring/audit/masking.hpp"
#include "storage/remote/url.hpp"

namespace henge::http {
namespace {

/// By the change's path. Its stars stand for the same as there, or else for what the body names.
/// A change that is not here is shown by the GET of its own path, if there is one.
const std::map<std::string, std::string_view, std::less<>>& viewsOfChanges() {
  static const auto kViews = [] {
    std::map<std::string, std::string_view, std::less<>> views;
    const auto add = [&](std::string_view view, std::string_view prefix,
                         std::initializer_list<std::string_view> endings) {
      for (const auto ending : endings) {
        views.emplace(fmt::format("{}{}", prefix, ending), view);
      }
    };
    for (const auto* prefix : {"/druid/coordinator/v1/datasources/*", "/druid/indexer/v1/datasources/*"}) {
      add("/druid/coordinator/v1/metadata/datasources/*/segments", prefix, {"", "/markUsed", "/markUnused"});
      add("/druid/coordinator/v1/metadata/datasources/*/segments/*", prefix, {"/segments/*"});
    }
    add("", "/druid/coordinator/v1/datasources/*/intervals/*", {""});
    add("/druid/indexer/v1/supervisor/*", "/druid/indexer/v1/supervisor",
        {"", "/*/suspend", "/*/resume", "/*/terminate", "/*/shutdown"});
    add("/druid/indexer/v1/supervisor/*/status", "/druid/indexer/v1/supervisor/*",
        {"/reset", "/resetOffsets"});
    add("/druid/indexer/v1/supervisor?state=true", "/druid/indexer/v1/supervisor",
        {"/suspendAll", "/resumeAll", "/terminateAll"});
    add("/druid/indexer/v1/task/*/status", "/druid/indexer/v1/task/*/shutdown", {""});
    add("/druid/indexer/v1/tasks?max=0&datasource=*", "/druid/indexer/v1/datasources/*/shutdownAllTasks",
        {""});
    add("/druid/indexer/v1/workers", "/druid/indexer/v1/worker/*", {"/enable", "/disable"});
    add("/druid/worker/v1/enabled", "/druid/worker/v1", {"/enable", "/disable"});
    add("/druid/coordinator/v1/config/compaction/*", "/druid/coordinator/v1/config/compaction", {""});
    add("/druid/indexer/v1/compaction/config/cluster", "/druid/coordinator/v1/config/compaction",
        {"/taskslots", "/cluster"});
    add("/druid/coordinator/v1/lookups/config/all", "/druid/coordinator/v1/lookups/config", {""});
    // Its GET shows users' events.
    add("", "/henge/v1/supervisors/*/rejects", {""});
    return views;
  }();
  return kViews;
}

std::string_view viewOf(const Route& change, const std::vector<Route>& routes) {
  if (const auto listed = viewsOfChanges().find(change.path); listed != viewsOfChanges().end()) {
    return listed->second;
  }
  const auto showsIt = [&](const Route& route) { return route.method == "GET" && route.path == change.path; };
  return std::ranges::any_of(routes, showsIt) ? change.path : "";
}

/// What a spec or config names.
struct NamedInBody {
  std::string id{};
  std::string datasource{};
};

NamedInBody namesIn(std::string_view body) {
  const JsonDocument document(body);
  const auto root = document.root();
  const auto spec = root["spec"].isObject() ? root["spec"] : root;
  const auto datasource = spec["dataSchema"]["dataSource"].textOr(root["dataSource"].textOr(""));
  return {root["id"].textOr(datasource), datasource};
}

bool namesDatasource(std::string_view pattern) {
  const auto beforeStar = pattern.substr(0, pattern.find('*'));
  return beforeStar.ends_with("/datasources/") || beforeStar.ends_with("/rules/") ||
         beforeStar.ends_with("/config/compaction/");
}

}  // namespace

std::string datasourceShownIn(std::string_view view) {
  auto found = attempt([&] {
    const JsonDocument document(view);
    const auto status = document.root()[document.root()["payload"].isObject() ? "payload" : "status"];
    return status.isObject() ? status["dataSource"].textOr("") : namesIn(view).datasource;
  });
  return found.ok() ? std::move(found.value()) : "";
}

ChangedThing thingChangedBy(const Route& route, const Call& call, std::string_view body) {
  NamedInBody named{call.id, namesDatasource(route.path) ? call.id : ""};
  // A larger one would hold the gateway up.
  if (call.id.empty() && !body.empty() && body.size() <= kMaxMaskedBytes) {
    auto read = attempt([&] { return namesIn(body); });
    named = read.ok() ? std::move(read.value()) : named;
  }
  ChangedThing thing{std::string(viewOf(route, call.gateway.routes())), std::move(named.datasource)};
  for (const auto& id : {named.id, call.innerId}) {
    if (const auto star = thing.view.find('*'); star != std::string::npos) {
      thing.view = id.empty() ? "" : thing.view.replace(star, 1, encodeUrlPart(id));
    }
  }
  return thing;
}

}  // namespace henge::http
