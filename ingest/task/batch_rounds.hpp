// What a batch load came to, and how several peons share one.
//
//   dynamic:         each peon parses its splits into segments
//   hashed, range:   the same; then each merges some time chunks of all those segments, and partitions them
#pragma once

#include "ingest/spec/specs.hpp"
#include "ingest/task/task.hpp"

namespace henge {

/// What the events showed, beyond their counts.
struct EventsSeen {
  /// Those like one that the schema reads. A name may be here more than once.
  std::vector<std::string> fields{};
  /// Whether the filter left out an event within the schema's intervals.
  bool hasFiltered = false;
};
HENGE_FIELDS(EventsSeen, fields, hasFiltered)

/// What a peon hands over from the first round.
struct ParseRound {
  std::string filesSeen{};
  std::uint64_t maxTimeChunks = 0;
  EventsSeen events{};
};
HENGE_FIELDS(ParseRound, filesSeen, maxTimeChunks, events)

/// What a peon is handed for the second round.
struct MergeRound {
  std::vector<SegmentEntry> segments{};
  /// Of the whole first round.
  RowReport rows{};
};
HENGE_FIELDS(MergeRound, segments, rows)

/// Throws InvalidInput, quoting the first, if there are more bad rows than the spec allows.
void checkBadRows(const RowReport& report, const Tuning& tuning);

/// Throws InvalidInput if the rows of the whole input do not make a load.
void checkParsedRows(const RowReport& report, const EventsSeen& events, const BatchSpec& spec);

Intervals replacedBy(const std::vector<SegmentEntry>& segments, const BatchSpec& spec);

/// As gatherRound. None of the peons has failed.
NextRound gatherBatchRound(const BatchSpec& spec, const std::vector<LoadOrder>& orders,
                           std::vector<LoadOutcome> outcomes);

}  // namespace henge
