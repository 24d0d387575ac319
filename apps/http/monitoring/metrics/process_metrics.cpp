#include "apps/http/monitoring/metrics/process_metrics.hpp"

#include <ctime>

#include <unistd.h>

#include "actors/ingest_meter.hpp"
#include "base/process_memory.hpp"

namespace henge::http {
namespace {

void reportMemory(Metrics& metrics, const MemoryBudget& memory) {
  using enum Metric::Type;
  const auto reserved = memory.limitBytes() - std::min(memory.limitBytes(), memory.availableBytes());
  metrics.add({"henge_memory_limit_bytes", Gauge, "The budget of --memory."}, {}, memory.limitBytes());
  metrics.add({"henge_memory_reserved_bytes", Gauge, "What queries and ingestion hold of the budget."}, {},
              reserved);
  metrics.add({"henge_cache_bytes", Gauge, "What caches hold of the budget."}, {},
              std::max(memory.usedBytes(), reserved) - reserved);
  if (const auto resident = memoryOf(getpid()).residentBytes; resident > 0) {
    metrics.add({"process_resident_memory_bytes", Gauge, "Resident memory, with mapped segments."}, {},
                resident);
  }
}

void reportIngestion(Metrics& metrics) {
  using enum Metric::Type;
  constexpr Metric kRows{"henge_ingested_rows_total", Counter, "Events that were stored, before rollup."};
  constexpr Metric kBytes{"henge_ingested_bytes_total", Counter, "Bytes of events that were read."};
  constexpr Metric kRejects{"henge_rejected_rows_total", Counter, "Events that were not stored."};
  for (const auto& [key, rows] : IngestMeter::ofProcess().counts()) {
    const Metrics::Labels labels{{"datasource", key.first}, {"source", std::string(key.second)}};
    metrics.add(kRows, labels, rows.processed + rows.processedWithError);
    metrics.add(kBytes, labels, rows.bytes);
    metrics.add(kRejects, {labels[0], labels[1], {"reason", "unparseable"}}, rows.unparseable);
    metrics.add(kRejects, {labels[0], labels[1], {"reason", "thrown_away"}}, rows.thrownAway);
  }
}

}  // namespace

void reportProcess(Metrics& metrics, const Services& services) {
  using enum Metric::Type;
  reportMemory(metrics, services.memory);
  reportIngestion(metrics);
  std::error_code unknown;
  if (const auto space = std::filesystem::space(services.spillFolder, unknown); !unknown) {
    metrics.add({"henge_disk_free_bytes", Gauge, "Room on the disk of --data-dir."}, {}, space.available);
  }
  metrics.add({"process_cpu_seconds_total", Counter, "User and system time of all threads."}, {},
              static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  for (const auto& actor : services.runtime.listActors()) {
    metrics.add({"henge_actors", Gauge, "Actors that run."}, {{"kind", actor.kind}}, 1);
    metrics.add({"henge_mailbox_messages", Gauge, "Messages that wait for actors."}, {{"kind", actor.kind}},
                actor.mailbox);
  }
}

}  // namespace henge::http
