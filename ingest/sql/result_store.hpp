// Makes segments of a statement's rows. Not thread-safe.
#pragma once

#include "ingest/build/part_store.hpp"
#include "query/sql/ingestion/ingestion.hpp"

namespace henge {

class ResultStore {
 public:
  /// All three must outlive it.
  ResultStore(const sql::PlannedIngestion& planned, const Tuning& tuning, const IngestContext& context);

  /// Takes rows as the plan gives them. This and build() throw InvalidInput for one that cannot be stored.
  void add(Table rows);

  std::vector<SegmentEntry> build(Version version);

 private:
  void flush();
  [[nodiscard]] Table storedFormOf(std::span<const Table> tables) const;
  void checkTimes(const Vector& times) const;

  const sql::PlannedIngestion& planned_;
  const IngestContext& context_;
  DataSchema schema_;
  PartStore parts_;
  /// Gathered until each core has a table that is worth sorting.
  std::vector<Table> pending_;
  std::size_t pendingBytes_ = 0;
  Reservation memory_;
  std::uint64_t places_ = 0;
};

}  // namespace henge
