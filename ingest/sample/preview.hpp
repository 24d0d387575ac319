// The rows that a schema makes of some events, as the answer of Druid's sampler. Not thread-safe.
#pragma once

#include "base/json_writer.hpp"
#include "base/memory_budget.hpp"
#include "ingest/sample/recorded_event.hpp"
#include "ingest/spec/data_schema.hpp"
#include "segment/table.hpp"

namespace henge {

/// Druid's samplerConfig.
struct SampleLimits {
  std::size_t rows = 200;
  Millis time = 10s;
  /// These two are passed by one event at most.
  std::size_t memoryBytes = 16 * kMiB;
  std::size_t answerBytes = 16 * kMiB;
};

class Preview {
 public:
  /// `eventsAreJson` if an event's input is the JSON that its fields come from. The schema must outlive this.
  Preview(const DataSchema& schema, const SampleLimits& limits, bool eventsAreJson, MemoryBudget& memory);

  /// Says whether there is room for more.
  bool add(RecordedEvent event);

  [[nodiscard]] std::string answer() const;

 private:
  struct Entry {
    RecordedEvent event;
    /// As JSON. Empty if the format could not read it.
    std::string input;
    std::optional<std::string> error{};
    /// Also true of an event with an error in one value.
    bool makesRow = false;
  };

  [[nodiscard]] std::string inputOf(const RecordedEvent& event) const;
  /// Gives for each row the first of the entries that rolled up into it.
  [[nodiscard]] std::pair<Table, Vector> rollUp() const;
  void writeColumns(JsonWriter& out, const Table& rows) const;
  void writeData(JsonWriter& out, const Table& rows, const Vector& firstEntries) const;

  const DataSchema& schema_;
  SampleLimits limits_;
  bool eventsAreJson_;
  Reservation memory_;
  std::size_t memoryBytes_ = 0;
  std::size_t answerBytes_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace henge
