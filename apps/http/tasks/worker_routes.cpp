// Druid's API for workers.
#include "actors/overlord/disabled_workers.hpp"
#include "apps/http/node_ports.hpp"
#include "apps/http/own_node.hpp"
#include "apps/http/retention/segment_json.hpp"
#include "base/json_reader.hpp"

namespace henge::http {
namespace {

using DisabledWorkers = ListSettings::Answer;

bool runsOn(const ListedTask& listed, const NodeFacts& node) {
  const auto isHere = [&](const PeonProgress& peon) {
    return peon.host == node.host && peon.port == node.port;
  };
  return listed.task.state == TaskState::Running && std::ranges::any_of(listed.task.progress.peons, isHere);
}

void writeWorker(JsonWriter& out, const NodeInfo& node, bool isDisabled,
                 const std::vector<ListedTask>& tasks) {
  const auto& facts = node.facts;
  out.beginObject().key("worker").beginObject().key("scheme").text(schemeOf(facts));
  out.key("host")
      .text(node.facts.httpAddress())
      .key("ip")
      .text(facts.host)
      .key("capacity")
      .count(node.taskSlots);
  // Clients of earlier Druids take an empty version to mean disabled.
  out.key("version").text(isDisabled ? "" : facts.version).key("disabled").flag(isDisabled);
  out.key("category").text("_default_worker_category").endObject().key("runningTasks").beginArray();
  std::uint64_t slotsUsed = 0;
  for (const auto& listed : tasks) {
    const auto& task = listed.task;
    if (runsOn(listed, facts)) {
      out.text(task.id.value);
      slotsUsed += task.effect == TaskEffect::Swap ? 0 : 1;
    }
  }
  out.endArray().key("currCapacityUsed").count(slotsUsed).key("availabilityGroups").beginArray().endArray();
  out.key("blacklistedUntil").null().endObject();
}

void sendWorkers(const Call& call, const DisabledWorkers& disabled) {
  const auto send = [disabled](const Call& listed, const std::vector<ListedTask>& tasks) {
    JsonWriter out;
    out.beginArray();
    for (const auto& node : listed.gateway.directory().nodes) {
      if (node.worker) {
        writeWorker(out, node, disabled.contains(disabledWorkerKey(node)), tasks);
      }
    }
    listed.respond({out.endArray().take()});
  };
  call.gateway.request(call.gateway.overlord(), ListTasks{kEternity.end}, call.unlessFailed(send));
}

void sendWorkerCapacity(const Call& call, const DisabledWorkers& disabled) {
  std::uint64_t slots = 0;
  for (const auto& node : call.gateway.directory().nodes) {
    slots += node.worker && !disabled.contains(disabledWorkerKey(node)) ? node.taskSlots : 0;
  }
  JsonWriter out;
  out.beginObject().key("currentClusterCapacity").count(slots);
  call.respond({out.key("maximumCapacityWithAutoScale").integer(-1).endObject().take()});
}

template <auto Send>
void withDisabledWorkers(const Call& call, std::string&& /*body*/) {
  call.gateway.request(call.gateway.metadata(), ListSettings{std::string(kDisabledWorkerSettings)},
                       call.unlessFailed(Send));
}

template <bool Enables>
void switchWorker(const Call& call, std::string&& /*body*/) {
  const auto key = std::string(kDisabledWorkerSettings) + call.id;
  const auto isNamed = [&](const NodeInfo& node) { return node.worker && disabledWorkerKey(node) == key; };
  if (std::ranges::none_of(call.gateway.directory().nodes, isNamed)) {
    fail(ErrorKind::NotFound, "No worker in contact has the HTTP address [{}]", excerpt(call.id));
  }
  const auto done = [](const Call& stored, const Record& /*record*/) {
    stored.respond({JsonWriter()
                        .beginObject()
                        .key(stored.id)
                        .text(Enables ? "enabled" : "disabled")
                        .endObject()
                        .take()});
  };
  const PutSettings change{{{key, Enables ? std::nullopt : std::optional<std::string>("true")}}};
  call.gateway.request(call.gateway.metadata(), call.gateway.services().commitOf(change),
                       call.unlessFailed(done));
}

template <bool Enables>
void switchOwnWorker(const Call& call, std::string&& body) {
  auto named = call;
  named.id = ownNodeWith(call.gateway, &NodeInfo::worker).facts.httpAddress();
  switchWorker<Enables>(named, std::move(body));
}

void sendOwnWorkerEnabled(const Call& call, const DisabledWorkers& disabled) {
  const auto& node = ownNodeWith(call.gateway, &NodeInfo::worker);
  const bool isEnabled = !disabled.contains(disabledWorkerKey(node));
  call.respond({JsonWriter().beginObject().key(node.facts.httpAddress()).flag(isEnabled).endObject().take()});
}

void getOwnWorkerTasks(const Call& call, std::string&& /*body*/) {
  const auto send = [node = ownNodeWith(call.gateway, &NodeInfo::worker).facts](
                        const Call& asked, const std::vector<ListedTask>& tasks) {
    JsonWriter out;
    out.beginArray();
    for (const auto& listed : tasks) {
      if (runsOn(listed, node)) {
        out.text(listed.task.id.value);
      }
    }
    asked.respond({out.endArray().take()});
  };
  call.gateway.request(call.gateway.overlord(), ListTasks{kEternity.end}, call.unlessFailed(send));
}

/// No config is ever stored.
void getWorkerConfigHistory(const Call& call, std::string&& /*body*/) {
  call.respond({"[]"});
}

void getWorkerConfig(const Call& call, std::string&& /*body*/) {
  call.respond({R"({"type":"default","selectStrategy":{"type":"equalDistribution"},"autoScaler":null})"});
}

/// There is one way to choose workers, so this only checks that the config asks for it.
void postWorkerConfig(const Call& call, std::string&& body) {
  const JsonDocument config(body);
  const auto strategy = config.root()["selectStrategy"];
  strategy["type"].allowOnly({"equalDistribution"});
  strategy["affinityConfig"]["affinity"].refuseIfSet();
  strategy["workerCategorySpec"].refuseIfSet();
  config.root()["autoScaler"].refuseIfSet();
  call.respond({});
}

}  // namespace

std::vector<Route> workerRoutes() {
  return {{"GET", "/druid/indexer/v1/workers", withDisabledWorkers<sendWorkers>, Need::Monitor},
          {"GET", "/druid/indexer/v1/totalWorkerCapacity", withDisabledWorkers<sendWorkerCapacity>,
           Need::Monitor},
          {"POST", "/druid/indexer/v1/worker/*/disable", switchWorker<false>},
          {"POST", "/druid/indexer/v1/worker/*/enable", switchWorker<true>},
          {"POST", "/druid/worker/v1/disable", switchOwnWorker<false>},
          {"POST", "/druid/worker/v1/enable", switchOwnWorker<true>},
          {"GET", "/druid/worker/v1/enabled", withDisabledWorkers<sendOwnWorkerEnabled>, Need::Monitor},
          {"GET", "/druid/worker/v1/tasks", getOwnWorkerTasks, Need::Monitor},
          {"GET", "/druid/indexer/v1/worker/history", getWorkerConfigHistory},
          {"GET", "/druid/indexer/v1/worker", getWorkerConfig},
          {"POST", "/druid/indexer/v1/worker", postWorkerConfig}};
}

}  // namespace henge::http
