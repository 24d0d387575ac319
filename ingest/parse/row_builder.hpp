// Turns the fields of events into columns, whatever format they came in. Not thread-safe.
#pragma once

#include <deque>
#include <functional>

#include <boost/unordered/unordered_flat_map.hpp>

#include "ingest/parse/column_builder.hpp"
#include "ingest/spec/data_schema.hpp"
#include "segment/table.hpp"

namespace henge {

class RowBuilder final : public EventSink {
 public:
  /// What is done with one input field.
  struct Field : EventField {
    std::string name;
    std::vector<std::size_t> columns{};
    bool isWanted = false;
    bool mayBecomeDimension = false;
  };

  /// `emit` gets unsorted tables of the time, the dimensions, and each row's own value of each metric.
  RowBuilder(const DataSchema& schema, std::function<void(Table)> emit);

  Field* field(std::string_view name) override;
  /// Adds the fields as a row, or counts the event as bad or thrown away.
  void endEvent(const EventPlace& place, std::string_view input) override;
  void rejectEvent(const EventPlace& place, std::string_view input, std::string problem) override;
  void forgetEvent() override;

  /// Emits the remaining rows.
  RowReport finish();

 private:
  struct NameHash {
    std::size_t operator()(std::string_view name) const { return checksum(name); }
  };

  /// Places in columns_.
  struct MetricInputs {
    /// Empty if it reads anything but one of the event's fields as it is.
    std::vector<std::size_t> values{};
    std::optional<std::size_t> times{};
  };

  Field& fieldNamed(std::string_view name);
  std::size_t addColumn(Field& field, const ColumnRule& rule);
  void addMetricInputs(const AggregatorSpec& metric);
  void addExpressionInputs(const Expr& expr);
  [[nodiscard]] bool discoverDimensions();
  void appendRow(Timestamp time, const EventPlace& place, std::string_view input);
  void sample(const EventPlace& place, std::string_view input, std::string problem);
  ColumnPtr truncatedTimes();
  void addMetrics(Table& table, std::span<const ColumnPtr> built, const ColumnPtr& eventTimes);
  void flush();

  const DataSchema& schema_;
  std::function<void(Table)> emit_;
  TimeBuckets rowBuckets_;
  TimeBuckets segmentBuckets_;
  BucketCursor rowBucket_{rowBuckets_};
  BucketCursor segmentBucket_{segmentBuckets_};

  std::deque<Field> fields_;
  boost::unordered_flat_map<std::string_view, Field*, NameHash> fieldsByName_;
  /// Events mostly repeat the order of their fields, so the last one's predicts the next name.
  std::vector<Field*> lastOrder_;
  std::size_t fieldsSeen_ = 0;
  Field* timeField_;

  Buffer<std::int64_t> times_;
  std::vector<ColumnBuilder> columns_;
  std::vector<MetricInputs> metricInputs_;
  // Places in columns_.
  std::vector<std::pair<std::string, std::size_t>> dimensions_;
  std::map<std::string, std::vector<std::size_t>> expressionInputs_;

  bool computesMetrics_ = false;
  /// If so, where each row came from, unless it already counts as bad.
  std::vector<std::optional<EventPlace>> cleanPlaces_;

  RowReport report_;
};

}  // namespace henge
