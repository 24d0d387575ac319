// A segment's life: where its rows are, and moving them on.
#include "actors/node/directory.hpp"
#include "apps/repl/actor_list.hpp"
#include "apps/repl/commands/command.hpp"
#include "base/iso_time.hpp"
#include "storage/remote/url.hpp"

namespace henge::repl {
namespace {

constexpr Millis kStreamPause = 50ms;

/// Of all datasources if the name is empty.
SegmentList segmentsOf(const std::string& wanted, const Cluster& cluster) {
  auto list = cluster.ask(cluster.find(&NodeInfo::coordinator), ListSegments{});
  if (!wanted.empty()) {
    std::erase_if(list.published, [&](const ListedSegment& segment) { return segment.datasource != wanted; });
    std::erase_if(list.streams, [&](const auto& streams) { return streams.first != wanted; });
  }
  return list;
}

/// A stream's live rows are with a peon that leads it.
Ref<StreamPeonProtocol> leaderOf(const LiveStream& stream) {
  return {stream.peon.address};
}

/// Of all datasources if the name is empty.
std::vector<SupervisorEntry> supervisorsOf(const std::string& wanted, const Cluster& cluster) {
  auto supervisors = cluster.ask(cluster.find(&NodeInfo::metadata), ListSupervisors{});
  std::erase_if(supervisors, [&](const SupervisorEntry& one) {
    return !wanted.empty() && one.stream.datasource != wanted;
  });
  return supervisors;
}

/// The coordinator lists a group that has no peon only once it knows of rows that queries must see.
bool lacksPeons(const SupervisorEntry& supervisor, SegmentList& list) {
  const auto isLed = [&](const LiveStream& stream) {
    return stream.key.supervisor == supervisor.stream.supervisor && stream.peon;
  };
  return !supervisor.suspended &&
         std::ranges::count_if(list.streams[supervisor.stream.datasource], isLed) < supervisor.groups;
}

Json segmentRow(const std::string& id, const std::string& datasource, const char* state, std::uint64_t rows,
                const std::vector<std::string>& nodes) {
  return objectOf({{"id", textOf(id)},
                   {"datasource", textOf(datasource)},
                   {"state", textOf(state)},
                   {"rows", numberOf(rows)},
                   {"nodes", listOf(nodes)},
                   {"bytes", {}},
                   {"interval", {}}});
}

void addLiveRows(Json& rows, const LiveStream& stream, const Cluster& cluster, const ActorList& actors) {
  auto progress = cluster.await(cluster.begin(leaderOf(stream), GetProgress{}, ActorList::kPatience));
  const auto* peon = actors.at(stream.peon.address);
  if (!progress.ok() || peon == nullptr) {
    if (stream.peon) {
      Session::note(leaderlessError(stream).what());
    }
    return;
  }
  const auto& held = progress.value();
  for (const auto& [state, count] : {std::pair("sealed", held.rowsSealed),
                                     {"persisted", held.rowsPersisted},
                                     {"memtable", held.rowsInMemory}}) {
    if (count > 0) {
      rows.items.push_back(
          segmentRow(liveSegmentId(stream.key), stream.key.datasource, state, count, {peon->node}));
    }
  }
}

Json listSegments(const Arguments& arguments) {
  auto list = segmentsOf(arguments.textIfAny(0), arguments.cluster);
  std::map<NodeId, std::string> names;
  for (const auto& node : arguments.cluster.directory().nodes) {
    names.emplace(node.id, nameOf(node));
  }
  auto rows = listOf();
  for (const auto& segment : list.published) {
    std::vector<std::string> nodes;
    std::ranges::transform(segment.servers, std::back_inserter(nodes),
                           [&](const NodeId& id) { return names.contains(id) ? names.at(id) : id.value; });
    auto& row = rows.items.emplace_back(segmentRow(
        segment.id.value, segment.datasource, nodes.empty() ? "published" : "served", segment.rows, nodes));
    row.member("bytes") = numberOf(segment.bytes);
    row.member("interval") = textOf(formatInterval(segment.interval));
  }
  if (!list.streams.empty()) {
    const ActorList actors(arguments.cluster);
    for (const auto& [datasource, streams] : list.streams) {
      for (const auto& stream : streams) {
        addLiveRows(rows, stream, arguments.cluster, actors);
      }
    }
  }
  for (const auto& supervisor : supervisorsOf(arguments.textIfAny(0), arguments.cluster)) {
    if (lacksPeons(supervisor, list)) {
      Session::note(
          fmt::format("Supervisor [{}] lacks a peon just now, so its unpublished rows may be missing here",
                      supervisor.stream.supervisor.value));
    }
  }
  return rows;
}

std::string drawSegments(const Json& rows, std::size_t columns) {
  return drawSummary(rows, {"id", "state", "rows", "bytes", "nodes"}, columns);
}

/// Waits until each has its peon. Throws NotFound if the datasource has no supervisor.
std::vector<LiveStream> awaitStreams(const std::string& datasource, const Cluster& cluster) {
  for (;; cluster.pause(kStreamPause)) {
    const auto supervisors = supervisorsOf(datasource, cluster);
    auto list = segmentsOf(datasource, cluster);
    const auto& streams = list.streams[datasource];
    if (supervisors.empty() && streams.empty()) {
      fail(ErrorKind::NotFound, "Datasource [{}] has no stream; `supervisors` lists them", datasource);
    }
    if (std::ranges::none_of(supervisors, [&](const auto& one) { return lacksPeons(one, list); }) &&
        std::ranges::all_of(streams, [](const LiveStream& stream) { return bool(stream.peon); })) {
      return streams;
    }
  }
}

void persistStream(const LiveStream& stream, const Cluster& cluster) {
  const auto before = cluster.ask(leaderOf(stream), GetProgress{});
  cluster.ask(leaderOf(stream), Persist{});
  // More rows may come meanwhile, or these may be sealed.
  for (auto now = before; now.rowsInMemory > 0 && now.rowsPersisted == before.rowsPersisted &&
                          now.published == before.published;) {
    cluster.pause(kStreamPause);
    now = cluster.ask(leaderOf(stream), GetProgress{});
  }
}

Json persist(const Arguments& arguments) {
  arguments.cluster.within(
      arguments.duration("timeout", kMovePatience),
      [] { return "The rows are not yet on disk; see `supervisors`"; },
      [&](const Cluster& cluster) {
        for (const auto& stream : awaitStreams(arguments.text(0), cluster)) {
          persistStream(stream, cluster);
        }
      });
  return {};
}

void flush(const std::string& datasource, const Cluster& cluster) {
  std::ignore = awaitStreams(datasource, cluster);
  for (;; cluster.pause(Actor::kRetryPause)) {
    auto flushed = cluster.await(
        cluster.begin(cluster.find(&NodeInfo::coordinator), FlushStreams{datasource}, kRequestTimeout));
    if (flushed.ok() || !isTransient(flushed.error())) {
      std::ignore = flushed.value();
      return;
    }
  }
}

/// Until then `segments` would list the rows twice.
void awaitRelease(const LiveStream& stream, const Cluster& cluster) {
  for (;; cluster.pause(kStreamPause)) {
    auto peon = cluster.await(cluster.begin(leaderOf(stream), DescribePeon{}, kRequestTimeout));
    if (!peon.ok() || peon.value().firstGeneration >= stream.firstGeneration) {
      return;
    }
  }
}

Json handOff(const Arguments& arguments) {
  std::ignore = arguments.cluster.find(&NodeInfo::historical);
  arguments.cluster.within(
      arguments.duration("timeout", kMovePatience),
      [] { return "The handoff goes on; see `segments` and `supervisors`"; },
      [&](const Cluster& cluster) {
        flush(arguments.text(0), cluster);
        auto list = segmentsOf(arguments.text(0), cluster);
        for (const auto& stream : list.streams[arguments.text(0)]) {
          awaitRelease(stream, cluster);
        }
      });
  return {};
}

Json compact(const Arguments& arguments) {
  std::optional<Interval> extent;
  for (const auto& segment : segmentsOf(arguments.textIfAny(0), arguments.cluster).published) {
    extent = hull(extent, segment.interval);
  }
  if (!extent) {
    fail(ErrorKind::NotFound, "Datasource [{}] has no published segments", arguments.text(0));
  }
  auto spec =
      objectOf({{"type", textOf("compact")},
                {"dataSource", textOf(arguments.text(0))},
                {"interval", textOf(arguments.has(1) ? arguments.text(1) : formatInterval(*extent))}});
  if (const auto granularity = arguments.option("granularity")) {
    spec.member("segmentGranularity") = textOf(*granularity);
  }
  // No rows lie beyond the extent, so it may cut a bucket.
  spec.member("ioConfig").member("allowNonAlignedInterval") = flagOf(!arguments.has(1));
  const auto task = arguments.cluster.steady().call("POST", "/druid/indexer/v1/task", spec.plain())["task"];
  const auto counts = awaitTask(arguments, task.text).items.at(0);
  return objectOf({{"task", task}, {"segments", counts["segments"]}});
}

Json handleRules(const Arguments& arguments) {
  const std::string all = "/druid/coordinator/v1/rules";
  const auto path = arguments.has(0) ? all + "/" + encodeUrlPart(arguments.text(0)) : all;
  if (arguments.has(1)) {
    arguments.cluster.call("POST", path, arguments.document(1).plain());
  }
  return arguments.cluster.call("GET", path);
}

}  // namespace

CommandGroup segmentCommands() {
  return {
      "Segments",
      {{"segments", "[DATASOURCE]", "List the segments, and the rows that streams still hold", listSegments,
        drawSegments},
       {"persist", "DATASOURCE [timeout=DURATION]", "Move its streams' rows from memory to disk", persist},
       {"handoff", "DATASOURCE [timeout=DURATION]",
        "Publish its streams' rows, and wait until historicals serve them", handOff},
       {"compact", "DATASOURCE [INTERVAL] [granularity=SIZE]", "Merge its segments, and wait for that",
        compact, drawValue, "compact visits 2024-01/2024-03 granularity=month"},
       {"rules", "[DATASOURCE] [JSON]", "Give the rules for retention, or replace a datasource's",
        handleRules, drawValue,
        R"(rules visits [{type: "loadByPeriod", period: "P1Y"}, {type: "dropForever"}])"}}};
}

}  // namespace henge::repl
