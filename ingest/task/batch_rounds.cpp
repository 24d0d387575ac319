#include "ingest/task/batch_rounds.hpp"

#include "base/codec.hpp"
#include "ingest/build/inventory.hpp"
#include "ingest/parse/field_names.hpp"

namespace henge {
namespace {

std::string describeFirstBadRow(const RowReport& report) {
  const auto& first = report.samples.at(0);
  return fmt::format("The first is at {}: {}. It reads: {}", first.place, first.problem,
                     excerpt(first.input));
}

/// A load of nothing is nearly always a mistake, except where it is there to empty its intervals.
void checkSomeRowsLoaded(const RowReport& report, const EventsSeen& events, const BatchSpec& spec) {
  if (report.processed + report.processedWithError > 0) {
    return;
  }
  if (report.unparseable > 0) {
    fail(ErrorKind::InvalidInput, "No row was loaded, and {} could not be parsed. {}", report.unparseable,
         describeFirstBadRow(report));
  }
  if (report.thrownAway > 0 && !(spec.dropsExisting && events.hasFiltered)) {
    fail(ErrorKind::InvalidInput,
         "No row was loaded: all {} lie outside granularitySpec.intervals or fail the filter of the "
         "transformSpec",
         report.thrownAway);
  }
  if (!spec.dropsExisting) {
    fail(ErrorKind::InvalidInput, "No row was loaded: the input is empty");
  }
}

void checkParseRound(std::span<const LoadOutcome> outcomes, const LoadOutcome& all, const BatchSpec& spec) {
  const auto first = codec::decode<ParseRound>(outcomes[0].handover);
  EventsSeen events;
  for (const auto& outcome : outcomes) {
    const auto other = codec::decode<ParseRound>(outcome.handover);
    std::ranges::copy(other.events.fields, std::back_inserter(events.fields));
    events.hasFiltered = events.hasFiltered || other.events.hasFiltered;
    // Some files would be loaded twice and others not at all.
    if (other.filesSeen != first.filesSeen) {
      fail(ErrorKind::Conflict,
           "The workers do not see the same input: one has {}, and another {}. Load files that all workers "
           "share and that do not change, or set maxNumConcurrentSubTasks to 1",
           first.filesSeen, other.filesSeen);
    }
  }
  checkParsedRows(all.rows, events, spec);
  std::set<Interval> chunks;
  std::ranges::transform(all.segments, std::inserter(chunks, chunks.end()), &SegmentEntry::interval);
  checkTimeChunks(chunks.size(), first.maxTimeChunks);
}

/// Each time chunk goes to the peon that has the least to do so far.
std::vector<LoadOrder> orderMerges(std::vector<LoadOrder> orders, const LoadOutcome& parsed) {
  std::map<Interval, std::vector<SegmentEntry>> byChunk;
  for (const auto& segment : parsed.segments) {
    byChunk[segment.interval].push_back(segment);
  }
  std::vector<MergeRound> rounds(orders.size(), {{}, parsed.rows});
  std::vector<std::uint64_t> rows(orders.size());
  for (const auto& [chunk, segments] : byChunk) {
    const auto peon = static_cast<std::size_t>(std::ranges::min_element(rows) - rows.begin());
    for (const auto& segment : segments) {
      rounds[peon].segments.push_back(segment);
      rows[peon] += segment.rows;
    }
  }
  for (std::size_t peon = 0; peon < orders.size(); ++peon) {
    orders[peon].share.round = 1;
    orders[peon].share.handover = codec::encode(rounds[peon]);
  }
  return orders;
}

/// An overwrite cannot be undone, so a reindex in place spares the part of a chunk that it did not read.
Intervals replacedOfChunk(const Interval& chunk, const BatchSpec& spec) {
  return spec.stored && spec.stored->isInPlace ? intersect({chunk}, spec.stored->choice.intervals)
                                               : Intervals{chunk};
}

}  // namespace

void checkBadRows(const RowReport& report, const Tuning& tuning) {
  if (const auto bad = report.unparseable + report.processedWithError; bad > tuning.maxBadRows) {
    fail(ErrorKind::InvalidInput, "{} {} bad, and maxParseExceptions allows {}. {}", counted(bad, "row"),
         bad == 1 ? "was" : "were", tuning.maxBadRows, describeFirstBadRow(report));
  }
}

void checkParsedRows(const RowReport& report, const EventsSeen& events, const BatchSpec& spec) {
  checkBadRows(report, spec.tuning);
  checkSomeRowsLoaded(report, events, spec);
  refuseRespelled(namesInEvents(spec.schema), {events.fields.begin(), events.fields.end()});
}

Intervals replacedBy(const std::vector<SegmentEntry>& segments, const BatchSpec& spec) {
  auto replaced = spec.dropsExisting ? spec.schema.intervals.value_or(Intervals{kEternity}) : Intervals();
  if (!spec.appends) {
    for (const auto& segment : segments) {
      std::ranges::copy(replacedOfChunk(segment.interval, spec), std::back_inserter(replaced));
    }
  }
  return condense(std::move(replaced));
}

NextRound gatherBatchRound(const BatchSpec& spec, const std::vector<LoadOrder>& orders,
                           std::vector<LoadOutcome> outcomes) {
  const auto& first = orders.at(0).share;
  LoadOutcome all{.rows = first.round == 0 ? RowReport() : codec::decode<MergeRound>(first.handover).rows};
  for (auto& outcome : outcomes) {
    all.rows.add(outcome.rows);
    std::ranges::move(outcome.segments, std::back_inserter(all.segments));
  }
  if (first.round == 0) {
    try {
      checkParseRound(outcomes, all, spec);
    } catch (const Error& error) {
      return LoadOutcome{error.what(), all.rows};
    }
    if (spec.tuning.partitioning.kind != PartitionBounds::Kind::Dynamic) {
      return orderMerges(orders, all);
    }
  }
  all.replaced = replacedBy(all.segments, spec);
  return all;
}

}  // namespace henge
