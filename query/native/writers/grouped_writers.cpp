// The answers of timeseries, topN, groupBy and search.
#include "query/expression/functions.hpp"
#include "query/native/writers/cells.hpp"
#include "query/native/writers/writers.hpp"

namespace henge::native {
namespace {

class GroupedWriter : public ResultWriter {
 public:
  explicit GroupedWriter(GroupedShape shape)
      : shape_(std::move(shape)), zone_(TimeZone::named(shape_.granularity.timeZone)) {}

 protected:
  [[nodiscard]] Cells cellsOf(const Table& table) const { return {table, shape_.outputs}; }

  /// At granularity `all`, the start of the intervals, or of `extent` if that is later.
  [[nodiscard]] Buffer<std::int64_t> timesOf(const Table& table,
                                             const std::optional<Interval>& extent) const {
    if (!shape_.granularity.isAll()) {
      return table.find(kBucketColumn)->readAll().longs;
    }
    auto covered = extent ? intersect(shape_.intervals, {*extent}) : Intervals();
    if (covered.empty()) {
      covered = shape_.intervals.empty() ? Intervals{Interval()} : shape_.intervals;
    }
    Buffer<std::int64_t> times(table.rows, toMillis(covered[0].start));
    return times;
  }

  JsonWriter& writeTimestamp(std::int64_t millis) {
    out().key("timestamp");
    return writeTime(millis, zone_);
  }

  [[nodiscard]] const GroupedShape& shape() const { return shape_; }

 private:
  GroupedShape shape_;
  TimeZone zone_;
};

class TimeseriesWriter final : public GroupedWriter {
 public:
  using GroupedWriter::GroupedWriter;

 private:
  void writeRows(const Rows& rows, const std::optional<Interval>& extent) override {
    const auto cells = cellsOf(rows.table);
    if (rows.table.find(kTotalColumn)) {
      cells.writeMembers(out().beginObject().key("timestamp").null().key("result").beginObject(), 0);
      out().endObject().endObject();
      return;
    }
    const auto times = timesOf(rows.table, extent);
    for (std::size_t row = 0; row < times.size(); ++row) {
      out().beginObject();
      cells.writeMembers(writeTimestamp(times[row]).key("result").beginObject(), row);
      if (!shape().timeField.empty()) {
        out().key(shape().timeField).integer(times[row]);
      }
      out().endObject().endObject();
    }
  }
};

class GroupByWriter final : public GroupedWriter {
 public:
  using GroupedWriter::GroupedWriter;

 private:
  void writeRows(const Rows& rows, const std::optional<Interval>& /*extent*/) override {
    const auto cells = cellsOf(rows.table);
    const auto times = timesOf(rows.table, std::nullopt);
    for (std::size_t row = 0; row < times.size(); ++row) {
      if (shape().asArrays) {
        out().beginArray();
        cells.writeItems(shape().granularity.isAll() ? out() : out().integer(times[row]), row);
        out().endArray();
      } else {
        out().beginObject().key("version").text("v1");
        cells.writeMembers(writeTimestamp(times[row]).key("event").beginObject(), row);
        out().endObject().endObject();
      }
    }
  }
};

class TopNWriter final : public GroupedWriter {
 public:
  using GroupedWriter::GroupedWriter;

 private:
  void writeRows(const Rows& rows, const std::optional<Interval>& extent) override {
    const auto cells = cellsOf(rows.table);
    const auto times = timesOf(rows.table, extent);
    const auto filled = bindExpr(Expr::column(kFilledColumn), rows.table)->readAll();
    for (std::size_t row = 0; row < times.size(); ++row) {
      if (times[row] != openBucket_) {
        finish();
        out().beginObject();
        writeTimestamp(times[row]).key("result").beginArray();
        openBucket_ = times[row];
      }
      if (filled.isNullAt(row)) {
        cells.writeMembers(out().beginObject(), row);
        out().endObject();
      }
    }
  }

  void finish() override {
    if (openBucket_) {
      out().endArray().endObject();
    }
  }

  std::optional<std::int64_t> openBucket_;
};

}  // namespace

ResultWriterPtr makeTimeseriesWriter(GroupedShape shape) {
  return std::make_unique<TimeseriesWriter>(std::move(shape));
}

ResultWriterPtr makeTopNWriter(GroupedShape shape) {
  return std::make_unique<TopNWriter>(std::move(shape));
}

ResultWriterPtr makeGroupByWriter(GroupedShape shape) {
  return std::make_unique<GroupByWriter>(std::move(shape));
}

}  // namespace henge::native
