#include "ingest/task/compact_task.hpp"

#include "ingest/compact/compaction.hpp"
#include "ingest/parse/transform_lookups.hpp"
#include "storage/compaction_groups.hpp"

namespace henge {
namespace {

TaskEntry describeCompactTask(const JsonField& root, std::uint64_t /*maxTimeChunks*/) {
  const auto spec = readCompactSpec(root);
  // A coarser time may lie before the interval.
  auto scope = spec.input.intervals;
  if (const auto& granularity = spec.settings.queryGranularity) {
    for (auto& interval : scope) {
      interval.start = widenToBuckets(interval, *granularity).start;
    }
  }
  return {.id = {},
          .type = {},
          .datasource = spec.input.datasource,
          .effect = TaskEffect::Swap,
          .scope = condense(std::move(scope)),
          .reads = {spec.input},
          .lookups = spec.settings.transform.lookups};
}

void runCompactTask(const JsonField& root, const LoadOrder& order, const IngestContext& context,
                    LoadOutcome& outcome) {
  auto spec = readCompactSpec(root);
  fillLookups(spec.settings.transform, order.lookups);
  runCompaction(spec, order, context, outcome);
}

}  // namespace

TaskKind compactTask() {
  return {describeCompactTask, runCompactTask};
}

}  // namespace henge
