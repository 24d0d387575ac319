// Turns the fields of events into columns, whatever format they came in. Not thread-safe.
#pragma once

#include <functional>

#include "ingest/parse/column_builder.hpp"
#include "ingest/parse/point_fields.hpp"
#include "segment/table.hpp"
#include "storage/stream_entry.hpp"

namespace henge {

class Transformer;

class RowBuilder final : public EventSink {
 public:
  /// `emit` gets unsorted tables of the time, the dimensions, and each row's own value of each metric. The
  /// lookups that the schema names must have been filled in.
  RowBuilder(const DataSchema& schema, std::function<void(Table)> emit);
  ~RowBuilder() override;

  EventField* field(std::string_view name) override;
  EventField* namedField(std::string_view name) override;
  void doubtEvent(std::string_view problem) override;
  /// Adds the fields as a row, or counts the event as bad or thrown away.
  void endEvent(const EventPlace& place, std::string_view input) override;
  void rejectEvent(const EventPlace& place, std::string_view input, std::string problem) override;
  void forgetEvent() override;

  /// Events of other times are thrown away.
  void takeOnly(const Interval& times) { timesTaken_ = times; }

  /// Hears of every event in order, though perhaps only by finish(). There is no reason for one that makes a
  /// row or that the filter leaves out.
  using Observer = std::function<void(const ParsedEvent& event, std::optional<RejectReason> reason)>;
  void observe(Observer observer) { observer_ = std::move(observer); }

  /// Emits the remaining rows.
  RowReport finish();

  /// Of all events so far.
  [[nodiscard]] ColumnNames fieldsSeen() const { return fields_.namesSeen(); }
  /// Whether the filter has left out an event within the schema's intervals.
  [[nodiscard]] bool hasFilteredEvent() const { return hasFilteredEvent_; }

 private:
  /// Places in columns_.
  struct MetricInputs {
    /// Empty if it reads anything but one of the event's fields as it is.
    std::vector<std::size_t> values{};
    std::optional<std::size_t> times{};
  };

  std::size_t addColumn(std::string_view field, const ColumnRule& rule);
  void addDimension(const DimensionSpec& dimension);
  void addMetricInputs(const AggregatorSpec& metric);
  void addExpressionInputs(const Expr& expr);
  void passOn(const ParsedEvent& event);
  void releaseTransformed();
  void add(const ParsedEvent& event);
  [[nodiscard]] bool discoverDimensions(const ParsedEvent& event);
  void appendRow(const ParsedEvent& event);
  /// Returns a field that is unfit for its point, if there is one.
  const KnownField* appendPoints(const ParsedEvent& event);
  void leaveOut(ParsedEvent event, std::string_view problem);
  void tell(const ParsedEvent& event, std::optional<RejectReason> reason = std::nullopt) const;
  ColumnPtr truncatedTimes();
  void addMetrics(Table& table, std::span<const ColumnPtr> built, const ColumnPtr& eventTimes);
  void flush();

  const DataSchema& schema_;
  std::function<void(Table)> emit_;
  TimeBuckets rowBuckets_;
  TimeBuckets segmentBuckets_;
  BucketCursor rowBucket_{rowBuckets_};
  BucketCursor segmentBucket_{segmentBuckets_};

  Interval timesTaken_ = kEternity;
  Observer observer_;

  EventFields fields_;
  KnownField& timeField_;
  /// Whether a number far from today may be seconds or a date.
  bool doubtsMillis_;
  /// Such times that were neither. A few are placeholders; more show that the data is that old.
  std::set<Timestamp> oddTimes_;
  /// Of the current event. Empty if there is none.
  std::string doubt_;
  std::size_t badTimes_ = 0;
  bool hasFilteredEvent_ = false;
  /// Null without a transformSpec.
  std::unique_ptr<Transformer> transformer_;
  /// What it has computed for the rows that are not yet emitted.
  std::size_t transformedBytes_ = 0;

  Buffer<std::int64_t> times_;
  std::vector<ColumnBuilder> columns_;
  std::vector<MetricInputs> metricInputs_;
  // Places in columns_.
  std::vector<std::pair<std::string, std::size_t>> dimensions_;
  std::vector<std::pair<PointFields, std::size_t>> points_;
  std::map<std::string, std::vector<std::size_t>> expressionInputs_;

  bool computesMetrics_ = false;
  /// If so, where each row came from, unless it already counts as bad.
  std::vector<std::optional<EventPlace>> cleanPlaces_;

  RowReport report_;
};

}  // namespace henge
