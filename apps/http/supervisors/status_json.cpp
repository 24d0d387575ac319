#include "apps/http/supervisors/status_json.hpp"

#include "apps/http/retention/segment_json.hpp"
#include "apps/http/row_reports.hpp"
#include "base/iso_time.hpp"

namespace henge::http {
namespace {

std::int64_t secondsIn(Millis duration) {
  return std::chrono::ceil<std::chrono::seconds>(duration).count();
}

std::string taskIdOf(const SupervisorEntry& supervisor, const GroupReport& group, const PlacedPeon& peon) {
  return fmt::format("index_{}_{}_{}_{}", supervisor.kind == StreamKind::Kafka ? "kafka" : "push",
                     supervisor.stream.supervisor.value, group.group, peon.node.value);
}

class StatusWriter {
 public:
  StatusWriter(const SupervisorReport& report, const ClusterMoment& cluster)
      : report_(report), cluster_(cluster), condition_(conditionOf(report, cluster.nodes)) {}

  std::string write() {
    const auto& supervisor = report_.supervisor;
    const auto& id = supervisor.stream.supervisor.value;
    out_.beginObject().key("id").text(id).key("generationTime").text(formatTime(cluster_.now));
    out_.key("payload").beginObject().key("id").text(id).key("dataSource").text(supervisor.stream.datasource);
    out_.key("stream").text(condition_.outline.name());
    out_.key("partitions")
        .count(condition_.progress.offsets.size())
        .key("replicas")
        .count(supervisor.replicas);
    out_.key("durationSeconds").integer(secondsIn(condition_.outline.taskDuration()));
    writeTasks("activeTasks", false);
    writeTasks("publishingTasks", true);
    writeLag();
    writeSupervisorState(out_, report_, condition_);
    writeErrors();
    writeLostRanges();
    writeRows();
    return out_.endObject().endObject().take();
  }

 private:
  void writeOffsets(std::string_view key, const Offsets& offsets) {
    out_.key(key).beginObject();
    for (const auto& [partition, offset] : condition_.outline.onlyRead(offsets)) {
      out_.key(condition_.outline.keyOf(partition)).integer(offset.value);
    }
    out_.endObject();
  }

  /// The peons of a suspended supervisor only watch the lag. Clients wait for its tasks to be gone.
  void writeTasks(std::string_view key, bool arePublishing) {
    out_.key(key).beginArray();
    for (const auto& group : report_.groups) {
      if (group.leader && group.progress && isGivingWay(group, report_) == arePublishing &&
          (arePublishing || !report_.supervisor.suspended)) {
        writeTask(group, *group.leader, "leader");
        for (const auto& follower : group.followers) {
          writeTask(group, follower,
                    group.progress->standbys.contains(follower.node) ? "standby" : "joining");
        }
      }
    }
    out_.endArray();
  }

  void writeTask(const GroupReport& group, const PlacedPeon& peon, std::string_view role) {
    const auto& progress = *group.progress;
    const bool isPublishing = isGivingWay(group, report_);
    out_.beginObject().key("id").text(taskIdOf(report_.supervisor, group, peon));
    out_.key("type").text(isPublishing ? "PUBLISHING" : "ACTIVE");
    out_.key("startTime").text(formatTime(progress.started));
    out_.key("remainingSeconds").integer(isPublishing ? 0 : secondsIn(progress.untilSeal));
    if (role != "joining") {
      writeOffsets("startingOffsets", progress.published);
      writeOffsets("currentOffsets", progress.offsets);
      writeOffsets("lag", lagOf(progress.offsets, condition_.progress.latest));
    }
    out_.key("group").count(group.group).key("role").text(role);
    if (const auto node = std::ranges::find(cluster_.nodes, peon.node, &NodeInfo::id);
        node != cluster_.nodes.end()) {
      out_.key("worker").text(node->facts.httpAddress());
    }
    out_.endObject();
  }

  void writeLag() {
    const auto& progress = condition_.progress;
    writeOffsets("latestOffsets", progress.latest);
    writeOffsets("minimumLag", lagOf(progress.offsets, progress.latest));
    if (condition_.aggregateLag) {
      out_.key("aggregateLag").integer(*condition_.aggregateLag);
    }
    if (report_.supervisor.kind == StreamKind::Push || progress.latestFetched) {
      out_.key("offsetsLastUpdated").text(formatTime(progress.latestFetched.value_or(cluster_.now)));
    }
  }

  void writeError(Timestamp time, std::string_view kind, std::string_view message, bool isOfStream) {
    out_.beginObject().key("timestamp").text(formatTime(time)).key("exceptionClass").text(kind);
    out_.key("message").text(excerpt(message, 4 * kKiB)).key("streamException").flag(isOfStream).endObject();
  }

  void writeErrors() {
    const auto& progress = condition_.progress;
    out_.key("recentErrors").beginArray();
    for (const auto& problem : progress.problems) {
      writeError(cluster_.now, "Problem", problem, progress.isOutOfContact);
    }
    for (const auto& [partition, from, to, noticed] : progress.lost) {
      writeError(noticed, "LostOffsets",
                 fmt::format("Kafka no longer had offsets {} to {} of topic [{}], partition {}. Reading went "
                             "on at offset {}",
                             from.value, to.value - 1, partition.topic, partition.number, to.value),
                 true);
    }
    out_.endArray();
  }

  void writeLostRanges() {
    out_.key("lostOffsets").beginArray();
    for (const auto& [partition, from, to, noticed] : condition_.progress.lost) {
      out_.beginObject().key("topic").text(partition.topic).key("partition").integer(partition.number);
      out_.key("from").integer(from.value).key("to").integer(to.value);
      out_.key("timestamp").text(formatTime(noticed)).endObject();
    }
    out_.endArray();
  }

  void writeRows() {
    const auto& progress = condition_.progress;
    writeOffsets("currentOffsets", progress.offsets);
    writeOffsets("publishedOffsets", progress.published);
    out_.key("rowsInMemory").count(progress.rowsInMemory).key("rowsPersisted").count(progress.rowsPersisted);
    out_.key("rowsSealed").count(progress.rowsSealed);
    writeRowCounts(out_.key("rowStats"), progress.rows);
    writeBadRows(out_.key("unparseableEvents"), progress.rows);
  }

  const SupervisorReport& report_;
  const ClusterMoment& cluster_;
  const SupervisorCondition condition_;
  JsonWriter out_;
};

void writeTaskStats(JsonWriter& out, const StreamProgress& progress) {
  out.beginObject().key("movingAverages").beginObject().key("buildSegments").beginObject();
  for (const auto& rates : progress.rates) {
    out.key(fmt::format("{}m", rates.window / 1min)).beginObject().key("processed").floating(rates.processed);
    out.key("processedBytes").floating(rates.bytes).key("unparseable").floating(rates.unparseable);
    out.key("thrownAway").floating(rates.thrownAway);
    out.key("processedWithError").floating(rates.processedWithError).endObject();
  }
  writeRowCounts(out.endObject().endObject().key("totals").beginObject().key("buildSegments"), progress.rows);
  out.endObject().endObject();
}

}  // namespace

void writeSupervisorState(JsonWriter& out, const SupervisorReport& report,
                          const SupervisorCondition& condition) {
  out.key("state").text(condition.state).key("detailedState").text(condition.detailedState);
  out.key("healthy").flag(condition.isHealthy()).key("suspended").flag(report.supervisor.suspended);
}

std::string supervisorStatusJson(const SupervisorReport& report, const ClusterMoment& cluster) {
  return StatusWriter(report, cluster).write();
}

std::string supervisorStatsJson(const SupervisorReport& report) {
  JsonWriter out;
  out.beginObject();
  for (const auto& group : report.groups) {
    if (group.leader && group.progress && (!report.supervisor.suspended || isGivingWay(group, report))) {
      out.key(std::to_string(group.group)).beginObject();
      writeTaskStats(out.key(taskIdOf(report.supervisor, group, *group.leader)), *group.progress);
      out.endObject();
    }
  }
  return out.endObject().take();
}

}  // namespace henge::http
