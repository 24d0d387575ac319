// Turns facts about the cluster into a statement's catalog, with the rows of the schema `sys`.
#include "apps/http/cluster_facts.hpp"
#include "apps/http/node_ports.hpp"
#include "apps/http/retention/segment_json.hpp"
#include "apps/http/supervisors/condition.hpp"
#include "apps/http/work_states.hpp"
#include "base/iso_time.hpp"
#include "base/json_writer.hpp"
#include "ingest/sql/sql_spec.hpp"
#include "ingest/supervisor/stored_spec.hpp"

namespace henge::http {
namespace {

using sql::SystemRows;

Value wholeOf(std::uint64_t number) {
  return static_cast<std::int64_t>(number);
}

std::string namesAsJson(const std::vector<std::string>& names) {
  return JsonWriter().texts(names).take();
}

const NodeInfo* findNode(const ClusterFacts& facts, const std::optional<NodeId>& id) {
  const auto node = id ? std::ranges::find(facts.nodes, *id, &NodeInfo::id) : facts.nodes.end();
  return node == facts.nodes.end() ? nullptr : &*node;
}

/// What the segment's rule asks for, whether or not there are the historicals for it.
std::uint64_t replicasDue(const ListedSegment& segment, const ClusterFacts& facts) {
  const auto& replication = facts.segments.replications.at(segment.replication);
  std::uint64_t replicas =
      replication.isBroadcast
          ? std::ranges::count_if(facts.nodes, [](const NodeInfo& node) { return bool(node.historical); })
          : 0;
  for (const auto& [tier, asked] : replication.byTier) {
    replicas += asked;
  }
  return std::max<std::uint64_t>(replicas, 1);
}

void addPublishedSegment(SystemRows& rows, const ListedSegment& segment, const ClusterFacts& facts) {
  const auto [version, partition] = nameOf(segment.id);
  rows.add(
      {{"segment_id", segment.id.value},
       {"datasource", segment.datasource},
       {"start", formatTime(segment.interval.start)},
       {"end", formatTime(segment.interval.end)},
       {"size", wholeOf(segment.bytes)},
       {"version", version},
       {"partition_num", partition},
       {"num_replicas", wholeOf(segment.servers.size())},
       {"num_rows", wholeOf(segment.rows)},
       {"is_active", 1},
       {"is_published", 1},
       {"is_available", segment.servers.empty() ? 0 : 1},
       {"is_realtime", 0},
       {"is_overshadowed", 0},
       {"shard_spec", shardSpecOf(segment.id, segment.partition)},
       {"dimensions", namesAsJson(segment.dimensions)},
       {"metrics", namesAsJson(segment.metrics)},
       {"last_compaction_state",
        segment.compactedAs == 0 ? Value()
                                 : compactionStateOf(segment.partition, segment.rollup, segment.dimensions)},
       {"replication_factor", wholeOf(replicasDue(segment, facts))}});
}

void addLiveSegment(SystemRows& rows, const StreamKey& stream, const LiveRows& live) {
  std::vector<std::string> dimensions;
  std::vector<std::string> metrics;
  for (const auto& column : live.columns) {
    if (column.name != kTimeColumn) {
      (column.isMetric ? metrics : dimensions).push_back(column.name);
    }
  }
  rows.add({{"segment_id", liveSegmentId(stream)},
            {"datasource", stream.datasource},
            {"start", formatTime(live.extent->start)},
            {"end", formatTime(live.extent->end)},
            {"size", 0},
            {"partition_num", 0},
            {"num_replicas", 1},
            {"num_rows", wholeOf(live.rows)},
            {"is_active", 1},
            {"is_published", 0},
            {"is_available", 1},
            {"is_realtime", 1},
            {"is_overshadowed", 0},
            {"dimensions", namesAsJson(dimensions)},
            {"metrics", namesAsJson(metrics)},
            {"replication_factor", -1}});
}

void addSegments(SystemRows& rows, const ClusterFacts& facts) {
  for (const auto& segment : facts.segments.published) {
    addPublishedSegment(rows, segment, facts);
  }
  for (const auto& [stream, live] : facts.liveRows) {
    if (live.extent) {
      addLiveSegment(rows, stream, live);
    }
  }
}

/// The historical comes first, since server_segments names it by the bare address.
std::vector<std::string> serverTypesOf(const NodeInfo& node) {
  std::vector<std::string> types;
  for (const auto& [type, isThere] : {std::pair{"historical", bool(node.historical)},
                                      {"broker", bool(node.broker)},
                                      {"coordinator", node.standsFor.coordinator},
                                      {"overlord", node.standsFor.overlord},
                                      {"middle_manager", bool(node.worker)}}) {
    if (isThere) {
      types.emplace_back(type);
    }
  }
  return types;
}

Value labelsOfBroker(const NodeInfo& node) {
  return node.brokerPool.empty()
             ? Value()
             : JsonWriter().beginObject().key("brokerPool").text(node.brokerPool).endObject().take();
}

/// A row for each role. `server` is the key for joins, so a node's further roles add their type to it.
void addServers(SystemRows& rows, const ClusterFacts& facts) {
  std::map<NodeId, std::uint64_t> servedBytes;
  for (const auto& segment : facts.segments.published) {
    for (const auto& server : segment.servers) {
      servedBytes[server] += segment.bytes;
    }
  }
  for (const auto& node : facts.nodes) {
    const auto types = serverTypesOf(node);
    for (const auto& type : types) {
      const bool holdsSegments = type == "historical";
      const bool canLead = type == "coordinator" || type == "overlord";
      const bool leads = type == "coordinator" ? bool(node.coordinator) : bool(node.overlord);
      const auto capacity = wholeOf(holdsSegments ? node.facts.capacityBytes : 0);
      rows.add({{"server", node.facts.httpAddress() + (type == types.front() ? "" : "/" + type)},
                {"host", node.facts.host},
                {"plaintext_port", plaintextPortOf(node.facts)},
                {"tls_port", tlsPortOf(node.facts)},
                {"server_type", type},
                {"tier", holdsSegments ? Value(node.tier) : Value()},
                {"curr_size", wholeOf(holdsSegments ? servedBytes[node.id] : 0)},
                {"max_size", capacity},
                {"storage_size", capacity},
                {"is_leader", canLead ? wholeOf(leads ? 1 : 0) : Value()},
                {"start_time", formatTime(node.facts.started)},
                {"version", node.facts.version},
                {"labels", type == "broker" ? labelsOfBroker(node) : Value()},
                {"available_processors", wholeOf(node.facts.processors)},
                {"total_memory", wholeOf(node.facts.memoryBytes)}});
    }
  }
}

void addServerSegments(SystemRows& rows, const ClusterFacts& facts) {
  for (const auto& segment : facts.segments.published) {
    for (const auto& server : segment.servers) {
      if (const auto* node = findNode(facts, server)) {
        rows.add({{"server", node->facts.httpAddress()}, {"segment_id", segment.id.value}});
      }
    }
  }
}

void addTasks(SystemRows& rows, const ClusterFacts& facts) {
  for (const auto& [task, worker] : facts.tasks) {
    const auto [status, runnerStatus, duration] = statusOf(task);
    const auto* node = findNode(facts, worker);
    rows.add({{"task_id", task.id.value},
              {"group_id", task.id.value},
              {"type", task.type},
              {"datasource", task.datasource},
              {"created_time", formatTime(task.created)},
              {"queue_insertion_time", formatTime(task.created)},
              {"status", std::string(status)},
              {"runner_status", std::string(runnerStatus)},
              {"duration", std::max(duration, 0ms).count()},
              {"location", node != nullptr ? Value(node->facts.httpAddress()) : Value()},
              {"host", node != nullptr ? Value(node->facts.host) : Value()},
              {"plaintext_port", node != nullptr ? plaintextPortOf(node->facts) : kNoPort},
              {"tls_port", node != nullptr ? tlsPortOf(node->facts) : kNoPort},
              {"error_msg", task.state == TaskState::Failed ? Value(task.error) : Value()}});
  }
}

void addSupervisors(SystemRows& rows, const ClusterFacts& facts) {
  for (const auto& report : facts.supervisors) {
    const auto& supervisor = report.supervisor;
    const auto condition = conditionOf(report, facts.nodes);
    rows.add({{"supervisor_id", supervisor.stream.supervisor.value},
              {"datasource", supervisor.stream.datasource},
              {"state", std::string(condition.state)},
              {"detailed_state", std::string(condition.detailedState)},
              {"healthy", condition.isHealthy() ? 1 : 0},
              {"type", std::string(condition.outline.type())},
              {"source", condition.outline.name()},
              {"suspended", supervisor.suspended ? 1 : 0},
              {"spec", shownSpecOf(supervisor)}});
  }
}

}  // namespace

sql::Catalog catalogOf(const ClusterFacts& facts, const sql::NamedTables& named) {
  auto catalog = sql::catalogOfSystemTables();
  catalog.lookups.insert(facts.descriptions.lookups.begin(), facts.descriptions.lookups.end());
  for (const auto& [name, schema] : facts.descriptions.datasources) {
    catalog.datasources[name] = sqlFieldsOf(schema);
  }
  for (const auto& [name, addRows] : {std::pair{"segments", &addSegments},
                                      {"servers", &addServers},
                                      {"server_segments", &addServerSegments},
                                      {"tasks", &addTasks},
                                      {"supervisors", &addSupervisors}}) {
    if (named.has(sql::kSystemSchema, name) &&
        (facts.showsServers || !std::string_view(name).starts_with("server"))) {
      SystemRows rows(catalog, sql::kSystemSchema, name);
      addRows(rows, facts);
      rows.store();
    }
  }
  sql::fillInformationSchema(catalog, named);
  return catalog;
}

}  // namespace henge::http
