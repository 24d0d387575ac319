// Turns events into the columns that an external table declares. Not thread-safe.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "ingest/parse/column_builder.hpp"
#include "query/sql/ingestion/external_table.hpp"

namespace henge {

/// What a block of an external table came to.
struct ExternalBlock {
  std::vector<Table> tables{};
  RowReport report{};
  /// For each declared column, whether any event had its field.
  std::vector<bool> hasField{};
  /// The undeclared fields of the first event, which may be what was meant.
  std::vector<std::string> otherFields{};
};

/// A value that is not of its column's type becomes null, and its event counts as one with an error.
class ExternalRows final : public EventSink {
 public:
  /// The table must outlive this.
  explicit ExternalRows(const sql::ExternalTable& table);

  EventField* field(std::string_view name) override;
  void doubtEvent(std::string_view problem) override;
  void endEvent(const EventPlace& place, std::string_view input) override;
  void rejectEvent(const EventPlace& place, std::string_view input, std::string problem) override;
  void forgetEvent() override;

  ExternalBlock finish();

 private:
  struct ReadField : EventField {
    const sql::Output* output;
    ValueType type;
    /// Of an array, it holds the bytes as text.
    ColumnBuilder builder;
    bool isTime;
    bool isInEvent = false;
  };

  struct Declared {
    std::size_t place = 0;
    /// Null if nothing reads it.
    ReadField* field = nullptr;
  };

  void append(ReadField& field);
  static bool appendIsoTime(ReadField& field);
  static bool appendArray(ReadField& field);
  void flush();

  std::vector<ReadField> fields_;
  boost::unordered_flat_map<std::string_view, Declared, std::hash<std::string_view>> declared_;
  /// The first of the current event, or empty.
  std::string problem_;
  std::size_t rows_ = 0;
  bool isFirstEvent_ = true;
  ExternalBlock block_;
};

}  // namespace henge
