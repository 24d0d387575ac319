#include "apps/http/monitoring/metrics/scrape.hpp"

#include "apps/http/monitoring/metrics/process_metrics.hpp"
#include "apps/http/monitoring/monitor.hpp"
#include "apps/http/supervisors/condition.hpp"

namespace henge::http {
namespace {

using enum Metric::Type;

/// For each request. Two in a row are well within the ten seconds that Prometheus waits.
constexpr Millis kScrapePatience = 2s;

constexpr Metric kCacheHits{"henge_cache_hits_total", Counter, "Answers that were found in a cache."};
constexpr Metric kCacheMisses{"henge_cache_misses_total", Counter, "Answers that were not."};

/// A figure of a role's status that is a metric.
struct ExportedFigure {
  std::string_view role;
  std::string_view figure;
  Metric metric;
  const char* cache = nullptr;
};

constexpr auto kExportedFigures = std::to_array<ExportedFigure>({
    {"broker", "queries", {"henge_queries_running", Gauge, "Queries that this broker runs."}},
    {"broker", "queriesWaiting", {"henge_queries_waiting", Gauge, "Queries that wait for this broker."}},
    {"broker", "resultCacheHits", kCacheHits, "result"},
    {"broker", "resultCacheMisses", kCacheMisses, "result"},
    {"historical", "segmentCacheHits", kCacheHits, "segment"},
    {"historical", "segmentCacheMisses", kCacheMisses, "segment"},
    {"historical", "segments", {"henge_served_segments", Gauge, "Segments that this historical serves."}},
    {"historical", "segmentBytes", {"henge_served_segment_bytes", Gauge, "Bytes of the served segments."}},
    {"historical", "capacityBytes", {"henge_capacity_bytes", Gauge, "What this historical may hold."}},
    {"historical", "segmentsToLoad", {"henge_loading_segments", Gauge, "Segments that it has yet to load."}},
    {"historical", "segmentsFailing", {"henge_failing_segments", Gauge, "Segments that it fails to load."}},
});

void reportStatus(Metrics& metrics, std::string_view role, const Status& status) {
  for (const auto& [name, value] : status) {
    for (const auto& exported : kExportedFigures) {
      if (exported.role == role && exported.figure == name) {
        metrics.add(
            exported.metric,
            exported.cache != nullptr ? Metrics::Labels{{"cache", exported.cache}} : Metrics::Labels(),
            parseDouble(value).value_or(0));
      }
    }
  }
}

void reportSegments(Metrics& metrics, const SegmentList& list) {
  for (const auto& segment : list.published) {
    const Metrics::Labels labels{{"datasource", segment.datasource}};
    const auto& wanted = list.replications.at(segment.replication);
    const bool isWanted = wanted.isBroadcast || std::ranges::any_of(wanted.byTier, [](const auto& tier) {
                            return tier.second > 0;
                          });
    metrics.add({"henge_segments", Gauge, "Published segments that are in use."}, labels, 1);
    metrics.add({"henge_segment_bytes", Gauge, "Bytes of one copy of each."}, labels, segment.bytes);
    metrics.add({"henge_segment_rows", Gauge, "Rows of one copy of each."}, labels, segment.rows);
    metrics.add({"henge_unavailable_segments", Gauge, "Segments that should be served, and are not."}, labels,
                isWanted && segment.servers.empty() ? 1 : 0);
  }
}

void reportTasks(Metrics& metrics, const std::vector<ListedTask>& tasks) {
  constexpr Metric kTasks{"henge_tasks", Gauge, "Tasks that have not ended."};
  constexpr std::array kStates{"waiting", "pending", "running", "running", "running"};
  for (const auto* state : kStates) {
    metrics.add(kTasks, {{"state", state}}, 0);
  }
  for (const auto& [task, worker] : tasks) {
    if (task.state == TaskState::Running) {
      metrics.add(kTasks, {{"state", kStates.at(static_cast<std::size_t>(task.progress.stage))}}, 1);
    }
  }
}

void reportSupervisor(Metrics& metrics, const SupervisorReport& report, const Directory& directory) {
  const auto condition = conditionOf(report, directory.nodes);
  const auto& stream = report.supervisor.stream;
  const Metrics::Labels labels{{"datasource", stream.datasource}, {"supervisor", stream.supervisor.value}};
  metrics.add({"henge_supervisor_healthy", Gauge, "1 unless its status names a problem."}, labels,
              condition.isHealthy() ? 1 : 0);
  if (condition.aggregateLag) {
    metrics.add({"henge_ingest_lag_messages", Gauge, "Messages that a supervisor has yet to read."}, labels,
                *condition.aggregateLag);
  }
}

void reportNodes(Metrics& metrics, const Directory& directory) {
  const auto count = [&](Role role, auto actor) {
    metrics.add(
        {"henge_nodes", Gauge, "Nodes in contact that run a role."}, {{"role", std::string(nameOf(role))}},
        std::ranges::count_if(directory.nodes, [&](const NodeInfo& node) { return bool(node.*actor); }));
  };
  count(Role::Coordinator, &NodeInfo::coordinator);
  count(Role::Overlord, &NodeInfo::overlord);
  count(Role::Broker, &NodeInfo::broker);
  count(Role::Historical, &NodeInfo::historical);
  count(Role::Worker, &NodeInfo::worker);
}

class Scrape : public std::enable_shared_from_this<Scrape> {
 public:
  Scrape(Gateway& gateway, std::function<void(const Metrics&)> then)
      : gateway_(gateway), then_(std::move(then)) {}

  void start() {
    const auto& directory = gateway_.directory();
    metrics_.add({"henge_coordinator_in_contact", Gauge, "1 if this node has contact with a coordinator."},
                 {}, directory.find(&NodeInfo::coordinator) ? 1 : 0);
    if (const auto* own = gateway_.ownNode()) {
      askRoles(*own);
    }
    gateway_.monitor().queryMeter().checkNames(std::bind_front(&Scrape::answered, shared_from_this()));
  }

 private:
  void askRoles(const NodeInfo& own) {
    metrics_.add({"process_start_time_seconds", Gauge, "When the node started, since 1970."}, {},
                 static_cast<double>(toMillis(own.facts.started)) / 1000);
    ask(own.broker, GetStatus{}, [this](const Status& status) { reportStatus(metrics_, "broker", status); });
    ask(own.historical, GetStatus{},
        [this](const Status& status) { reportStatus(metrics_, "historical", status); });
    ask(own.coordinator, ListSegments{}, [this](SegmentList& list) { countSegments(std::move(list)); });
    ask(own.overlord, ListTasks{gateway_.services().runtime.clock().now()},
        [this](const auto& tasks) { reportTasks(metrics_, tasks); });
    ask(own.overlord, ListSupervisors{}, [this, overlord = own.overlord](const auto& supervisors) {
      for (const auto& supervisor : supervisors) {
        ask(overlord, GetSupervisor{supervisor.stream.supervisor},
            [this](const auto& report) { reportSupervisor(metrics_, report, gateway_.directory()); });
      }
    });
    if (own.coordinator) {
      reportNodes(metrics_, gateway_.directory());
    }
  }

  /// There may be too many for the gateway's thread.
  void countSegments(SegmentList list) {
    ++unanswered_;
    gateway_.offload(
        gateway_.services().runtime.drivers(),
        [list = std::move(list)] {
          Metrics counted;
          reportSegments(counted, list);
          return counted;
        },
        [self = shared_from_this()](Result<Metrics> counted) {
          if (counted.ok()) {
            self->metrics_.take(std::move(counted.value()));
          }
          self->answered();
        });
  }

  /// Does nothing if this node lacks the role.
  template <class P, class Message, class Report>
  void ask(const Ref<P>& actor, Message message, Report report) {
    if (!actor) {
      return;
    }
    ++unanswered_;
    const auto heard = [self = shared_from_this(), report](Result<typename Message::Answer> answer) {
      self->metrics_.add({"henge_scrape_failures", Gauge, "Questions that a role left open in this scrape."},
                         {{"role", std::string(P::kRole)}},
                         attempt([&] { report(answer.value()); }).ok() ? 0 : 1);
      self->answered();
    };
    gateway_.request(actor, std::move(message), heard, kScrapePatience);
  }

  void answered() {
    if (--unanswered_ == 0) {
      reportProcess(metrics_, gateway_.services());
      gateway_.monitor().report(metrics_);
      then_(metrics_);
    }
  }

  Gateway& gateway_;
  std::function<void(const Metrics&)> then_;
  Metrics metrics_;
  /// The first is the check of the names.
  std::size_t unanswered_ = 1;
};

}  // namespace

void scrape(Gateway& gateway, std::function<void(const Metrics&)> then) {
  std::make_shared<Scrape>(gateway, std::move(then))->start();
}

}  // namespace henge::http
