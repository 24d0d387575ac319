// Opens a segment from deep storage, for a task that reads stored rows.
#pragma once

#include "ingest/context.hpp"
#include "segment/segment_reader.hpp"

namespace henge {

inline Table fetchSegment(const SegmentFile& file, const IngestContext& context) {
  const auto bytes = context.deepStorage.read(file.key);
  if (!bytes) {
    fail(ErrorKind::Unavailable, "[{}] is missing from deep storage [{}]", file.key,
         context.deepStorage.location());
  }
  return openSegment(*bytes, file.key, context.work.memory).table;
}

}  // namespace henge
