// Holds a batch's rows until they are merged, in memory while there is room and then on disk. Thread-safe.
#pragma once

#include "ingest/build/part.hpp"
#include "ingest/build/segment_upload.hpp"
#include "ingest/spec/data_schema.hpp"
#include "ingest/spec/tuning.hpp"

namespace henge {

class PartStore {
 public:
  /// All three must outlive it. Of the schema it reads the name, the rollup and the segmentGranularity.
  PartStore(const DataSchema& schema, const Tuning& tuning, const IngestContext& context);
  PartStore(const PartStore&) = delete;
  PartStore& operator=(const PartStore&) = delete;
  ~PartStore();

  /// Takes a table of the time, already truncated, the dimensions and the metrics' stored values. Its rows
  /// need not be sorted, and it should be no larger than IngestContext::memoryShare. Rows that tie keep the
  /// order of `place`, and within one place that of the calls. Throws ResourceLimit past the limit of time
  /// chunks.
  void add(std::uint64_t place, Table table);

  /// The same for a stored segment of this schema, which stays where it is.
  void addStored(std::uint64_t place, const Table& segment);

  /// Merges all into segments as the tuning says, and uploads them. Call it once.
  std::vector<SegmentEntry> build(SegmentNumbering& numbering);
  std::vector<SegmentEntry> build(Version version);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace henge
