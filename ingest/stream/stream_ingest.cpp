#include "ingest/stream/stream_ingest.hpp"

#include "ingest/parse/row_builder.hpp"
#include "ingest/stream/reject_collector.hpp"

namespace henge {
namespace {

/// Parsing a push takes as long as this many bytes more would.
constexpr std::size_t kBytesPerPush = kKiB;

std::string placeOf(const MessageBatch& batch, const StreamSpec& spec) {
  return batch.push ? fmt::format("push {}, event", batch.from.value) : spec.source.placeIn(batch.partition);
}

RejectedMessage::Form formOf(const MessageBatch& batch, const InputFormat& format) {
  using enum RejectedMessage::Form;
  if (batch.push && batch.push->isJson) {
    return PushedJson;
  }
  return format.envelopeRequest().isWanted ? Enveloped : Plain;
}

struct BatchOutcome {
  RowReport rows{};
  Rejects rejects{};
};

BatchOutcome parseBatch(const MessageBatch& batch, const StreamSpec& spec, const WorkContext& work,
                        std::function<void(Table)> emit) {
  if (batch.messages.empty()) {
    return {};
  }
  RowBuilder rows(spec.schema, std::move(emit));
  rows.takeOnly(
      spec.window.timesTaken(batch.earliestArrival, batch.latestArrival, spec.schema.segmentGranularity));
  const auto& format = batch.push && batch.push->isJson ? spec.jsonFormat : spec.format;
  RejectCollector rejects(batch, formOf(batch, *format),
                          spec.tuning.maxRejectedBytes / spec.supervisor.groups);
  rows.observe(std::bind_front(&RejectCollector::note, &rejects));
  const auto parse = format->readMessages(rows, formatContextOf(spec.schema, work));
  const auto source = placeOf(batch, spec);
  std::size_t begin = 0;
  for (const auto& message : batch.messages) {
    if (begin + message.bytes + kInputPadding > batch.payloads.size()) {
      fail(ErrorKind::Corrupt, "The bytes of {} {} are missing", source, message.offset.value);
    }
    parse(batch.payloads.bytes().substr(begin, message.bytes), {source, message.offset.value});
    begin += message.bytes;
  }
  auto report = rows.finish();
  report.bytes = begin;
  return {std::move(report), rejects.finish()};
}

/// All but its tables.
ParsedBatch describeBatch(const MessageBatch& batch, BatchOutcome outcome) {
  ParsedBatch parsed{batch.partition, batch.from, batch.to, {}, std::move(outcome.rows)};
  parsed.rejects = std::move(outcome.rejects);
  if (batch.isLost) {
    parsed.lost = {batch.partition, batch.from, batch.to, batch.latestArrival};
  }
  if (batch.push) {
    parsed.logBytes = batch.payloads.size() + kBytesPerPush;
  }
  if (const auto key = batch.pushKey()) {
    parsed.receipt = {*key, checksum(batch.payloads.bytes()),
                      static_cast<std::uint32_t>(parsed.rows.rowsSeen()),
                      static_cast<std::uint32_t>(parsed.rows.processed + parsed.rows.processedWithError),
                      batch.latestArrival};
  }
  return parsed;
}

}  // namespace

RowReport reportOf(std::span<const ParsedBatch> batches) {
  RowReport report;
  for (const auto& batch : batches) {
    report.add(batch.rows);
  }
  return report;
}

std::vector<ParsedBatch> ingestBatches(std::span<const MessageBatch> batches, std::vector<Part>& parts,
                                       const StreamSpec& spec, const WorkContext& work) {
  const auto& rollup = spec.schema.rollup;
  std::vector<std::vector<Part>> added(batches.size());
  std::vector<ParsedBatch> parsed(batches.size());
  parallelFor(work.executor, batches.size(), [&](std::size_t at, std::size_t /*lane*/) {
    parsed[at] = describeBatch(batches[at], parseBatch(batches[at], spec, work, [&](Table table) {
                                 added[at].push_back(makePart({std::move(table)}, rollup, work.memory));
                               }));
  });
  for (std::size_t at = 0; at < batches.size(); ++at) {
    for (auto& part : added[at]) {
      parsed[at].tables.push_back(part.table);
      parts.push_back(std::move(part));
      mergeSmallParts(parts, rollup, work.memory);
    }
  }
  return parsed;
}

void adoptBatches(std::span<const ParsedBatch> batches, std::vector<Part>& parts, const RollupSpec& rollup,
                  MemoryBudget& memory) {
  for (const auto& batch : batches) {
    for (const auto& table : batch.tables) {
      parts.push_back(makePart({table}, rollup, memory));
      mergeSmallParts(parts, rollup, memory);
    }
  }
}

}  // namespace henge
