// An export as it is stored, in a folder or a place on S3 or HDFS.
//
//   henge-export-files/ATTEMPT/N.henge              the segments, in the manifest's order
//   henge-export-files/ATTEMPT/supervisor-N.json    for people to read
//   henge-export.manifest                           written last
#pragma once

#include "storage/changes/transfer.hpp"
#include "storage/deep_storage.hpp"

namespace henge {

/// Stored (see fields.hpp).
struct ExportManifest {
  /// Drawn at random, so that an export that broke off can simply be run again.
  std::uint64_t attempt = 0;
  DatasourceContents contents{};

  [[nodiscard]] std::string segmentKey(std::size_t number) const;
  [[nodiscard]] std::string supervisorKey(std::size_t number) const;
};
HENGE_FIELDS(ExportManifest, attempt, contents)

/// Throws Conflict if there is a whole export.
void checkHoldsNoExport(DeepStorage& storage);

/// `fetch` gives a segment's file. Throws Corrupt if that does not match its checksum.
void writeExport(DeepStorage& storage, const ExportManifest& manifest,
                 const std::function<std::string(const SegmentFile&)>& fetch);

/// Throws NotFound unless there is a whole export.
ExportManifest readExportManifest(DeepStorage& storage);

/// Throws Corrupt if it is missing, or does not match its checksum or its entry.
Blob readExportedSegment(DeepStorage& storage, const ExportManifest& manifest, std::size_t number);

}  // namespace henge
