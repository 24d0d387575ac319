// Segments and their servers as Druid's API shows them.
#pragma once

#include "base/json_writer.hpp"
#include "messages/membership.hpp"

namespace henge::http {

using Segments = std::vector<SegmentEntry>;

std::string shardSpecOf(const SegmentId& id, const PartitionBounds& partition);

/// Druid's lastCompactionState, as far as a compacted segment shows it.
std::string compactionStateOf(const PartitionBounds& partition, const RollupSpec& rollup,
                              const std::vector<std::string>& dimensions);

/// Into an object that is open.
void writeSegmentMembers(JsonWriter& out, const SegmentEntry& segment);
void writeSegment(JsonWriter& out, const SegmentEntry& segment);
/// A list of ids, unless `inFull`.
void writeSegments(JsonWriter& out, const Segments& segments, bool inFull);

std::map<std::string, Segments> byDatasource(const Segments& segments);
void writeDatasource(JsonWriter& out, const std::string& name, const Segments& segments);
/// A list of names, unless `inFull`.
void writeDatasources(JsonWriter& out, const Segments& segments, bool inFull);

}  // namespace henge::http
