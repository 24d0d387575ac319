#include "ingest/stream_ingest.hpp"

#include "ingest/parse/row_builder.hpp"

namespace henge {
namespace {

RowReport parseBatch(const MessageBatch& batch, const StreamSpec& spec, const WorkContext& work,
                     std::function<void(Table)> emit) {
  RowBuilder rows(spec.schema, std::move(emit));
  const auto parse = spec.format->readMessages(rows, formatContextOf(spec.schema, work));
  const auto source = fmt::format("partition {}, offset", batch.partition.number);
  std::size_t begin = 0;
  for (const auto& [offset, bytes] : batch.messages) {
    parse(batch.payloads.bytes().substr(begin, bytes), {source, offset.value});
    begin += bytes;
  }
  auto report = rows.finish();
  report.bytes = begin;
  return report;
}

}  // namespace

RowReport ingestBatches(std::span<const MessageBatch> batches, std::vector<Part>& parts,
                        const StreamSpec& spec, const IngestContext& context) {
  const auto& rollup = spec.schema.rollup;
  auto& memory = context.work.memory;
  std::vector<std::vector<Part>> added(batches.size());
  std::vector<RowReport> reports(batches.size());
  parallelFor(context.work.executor, batches.size(), [&](std::size_t at, std::size_t /*lane*/) {
    reports[at] = parseBatch(batches[at], spec, context.work, [&](Table table) {
      added[at].push_back(makePart({std::move(table)}, rollup, memory));
    });
  });
  RowReport report;
  for (std::size_t at = 0; at < batches.size(); ++at) {
    report.add(reports[at]);
    for (auto& part : added[at]) {
      parts.push_back(std::move(part));
      mergeSmallParts(parts, rollup, memory);
    }
  }
  if (totalsOf(parts).bytesInMemory > std::min(spec.tuning.maxBytesInMemory, context.memoryShare())) {
    persistParts(parts, context);
  }
  return report;
}

Offsets findNewPartitions(KafkaClient& client, const KafkaSource& source, const Offsets& known) {
  const bool hasBegun =
      std::ranges::any_of(known, [&](const auto& entry) { return entry.first.topic == source.topic; });
  Offsets starts;
  for (const auto& partition : client.partitions()) {
    if (!known.contains(partition)) {
      const auto marks = client.watermarks(partition);
      starts[partition] = hasBegun || source.startsAtEarliest ? marks.earliest : marks.latest;
    }
  }
  return starts;
}

}  // namespace henge
