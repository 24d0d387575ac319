#include "ingest/supervisor/stored_spec.hpp"

#include "base/json_edit.hpp"
#include "ingest/spec/specs.hpp"
#include "ingest/task/secrets.hpp"

namespace henge {
namespace {

constexpr std::string_view kSuspendedKey = "suspended";

bool isSameSupervisor(const SupervisorEntry& one, const SupervisorEntry& other) {
  return areSameJson(withJsonFlag(one.spec, kSuspendedKey, one.suspended),
                     withJsonFlag(other.spec, kSuspendedKey, other.suspended));
}

}  // namespace

StreamKey streamNamedIn(std::string_view spec) {
  const JsonDocument document(spec);
  const auto root = document.root();
  if (lowerCase(root["type"].textOr("")) == "autocompact") {
    root["type"].reject(
        "[autocompact] is not supported; post its spec to /druid/coordinator/v1/config/compaction");
  }
  const auto body = bodyOfSpec(root);
  const auto datasource = body["dataSchema"]["dataSource"].textOr("");
  return {datasource, {root["id"].textOr(datasource)}};
}

std::optional<SupervisorEntry> supervisorToStore(std::string_view posted,
                                                 const std::optional<SupervisorEntry>& stored) {
  auto supervisor = readStreamSpec(withStoredSecrets(posted, stored ? stored->spec : "")).supervisor;
  return stored && isSameSupervisor(supervisor, *stored) ? std::nullopt
                                                         : std::optional(std::move(supervisor));
}

std::string shownSpecOf(const SupervisorEntry& supervisor) {
  const auto spec = specWithoutSecrets(supervisor.spec);
  return JsonDocument(spec).root()[kSuspendedKey].flagOr(false) == supervisor.suspended
             ? spec
             : withJsonFlag(spec, kSuspendedKey, supervisor.suspended);
}

}  // namespace henge
