// Rejects in deep storage. These functions block.
#pragma once

#include "ingest/build/segment_upload.hpp"
#include "ingest/stream/rejects.hpp"

namespace henge {

/// As one file, under the next of the numbers. The caller says whose it is, and where it stands.
Attachment storeRejectFile(const RejectedMessages& messages, SegmentNumbering& numbering,
                           DeepStorage& storage);

/// A generation's, in files that are small enough for the catalog to let the oldest go a few at a time.
std::vector<Attachment> storeRejects(const Rejects& rejects, SegmentNumbering& numbering,
                                     DeepStorage& storage);

/// Throws Conflict if the file has been collected since the catalog was read.
RejectedMessages loadRejects(const Attachment& file, DeepStorage& storage);

}  // namespace henge
