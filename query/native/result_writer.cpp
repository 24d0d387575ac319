#include "query/native/result_writer.hpp"

#include "base/iso_time.hpp"
#include "query/expression/functions.hpp"
#include "query/order/concatenate.hpp"

namespace henge::native {
namespace {

/// Some columns of a table, decoded for writing row by row.
class Cells {
 public:
  Cells(const Table& table, const std::vector<std::string>& names) {
    for (const auto& name : names) {
      const auto column = bindExpr(Expr::column(name), table);
      columns_.push_back({name, column->readAll(), column->dictionary()});
    }
  }

  void writeObject(JsonWriter& out, std::size_t row) const {
    out.beginObject();
    for (const auto& column : columns_) {
      column.writeCell(out.key(column.name), row);
    }
    out.endObject();
  }

  void writeArray(JsonWriter& out, std::size_t row) const {
    out.beginArray();
    for (const auto& column : columns_) {
      column.writeCell(out, row);
    }
    out.endArray();
  }

 private:
  struct Decoded {
    std::string_view name;
    Vector values;
    DictionaryPtr dictionary;

    void writeValue(JsonWriter& out, std::size_t at) const {
      if (values.isNullAt(at)) {
        out.null();
      } else if (values.type == ValueType::Long) {
        out.integer(values.longs[at]);
      } else if (isFloating(values.type)) {
        out.floating(values.doubles[at], values.type);
      } else {
        out.text((*dictionary)[values.ids[at]]);
      }
    }

    void writeCell(JsonWriter& out, std::size_t row) const {
      const Range cell{values.rowStart(row), values.rowStart(row + 1)};
      if (cell.size() == 1) {
        writeValue(out, cell.begin);
        return;
      }
      out.beginArray();
      for (auto at = cell.begin; at < cell.end; ++at) {
        writeValue(out, at);
      }
      out.endArray();
    }
  };

  std::vector<Decoded> columns_;
};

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
    if (millis != formattedMillis_) {
      formattedMillis_ = millis;
      formatted_ = formatTime(fromMillis(millis), zone_);
    }
    return out().key("timestamp").text(formatted_);
  }

 private:
  GroupedShape shape_;
  TimeZone zone_;
  std::optional<std::int64_t> formattedMillis_;
  std::string formatted_;
};

class TimeseriesWriter final : public GroupedWriter {
 public:
  using GroupedWriter::GroupedWriter;

 private:
  void writeRows(const Rows& rows, const std::optional<Interval>& extent) override {
    const auto cells = cellsOf(rows.table);
    const auto times = timesOf(rows.table, extent);
    for (std::size_t row = 0; row < times.size(); ++row) {
      out().beginObject();
      cells.writeObject(writeTimestamp(times[row]).key("result"), row);
      out().endObject();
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
      out().beginObject().key("version").text("v1");
      cells.writeObject(writeTimestamp(times[row]).key("event"), row);
      out().endObject();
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
        cells.writeObject(out(), row);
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

/// A batch runs on across segments while the columns stay the same, since Grafana reads only the first.
class ScanWriter final : public ResultWriter {
 public:
  explicit ScanWriter(ScanShape shape) : shape_(std::move(shape)) {}

 private:
  void writeRows(const Rows& rows, const std::optional<Interval>& /*extent*/) override {
    const auto names = shape_.columns.empty() ? columnNames({&rows.table, 1}) : shape_.columns;
    if (names != batchColumns_) {
      finish();
      batchColumns_ = names;
    }
    const Cells cells(rows.table, names);
    for (std::size_t row = 0; row < rows.table.rows; ++row) {
      if (batchRows_ == 0) {
        beginBatch(rows);
      }
      shape_.compacted ? cells.writeArray(out(), row) : cells.writeObject(out(), row);
      if (++batchRows_ == shape_.batchSize) {
        finish();
      }
    }
  }

  void beginBatch(const Rows& rows) {
    out().beginObject().key("segmentId");
    shape_.namesSegments ? out().text(origins().at(rows.origin)) : out().null();
    out().key("columns").beginArray();
    batchTypes_.clear();
    for (const auto& name : batchColumns_) {
      out().text(name);
      batchTypes_.push_back(bindExpr(Expr::column(name), rows.table)->type());
    }
    out().endArray().key("events").beginArray();
  }

  void finish() override {
    if (std::exchange(batchRows_, 0) == 0) {
      return;
    }
    out().endArray().key("rowSignature").beginArray();
    for (std::size_t at = 0; at < batchColumns_.size(); ++at) {
      out()
          .beginObject()
          .key("name")
          .text(batchColumns_[at])
          .key("type")
          .text(typeName(batchTypes_[at]))
          .endObject();
    }
    out().endArray().endObject();
  }

  ScanShape shape_;
  std::vector<std::string> batchColumns_;
  std::vector<ValueType> batchTypes_;
  std::size_t batchRows_ = 0;
};

class TimeBoundaryWriter final : public ResultWriter {
 public:
  explicit TimeBoundaryWriter(std::vector<std::string> outputs) : outputs_(std::move(outputs)) {}

 private:
  void writeRows(const Rows& rows, const std::optional<Interval>& /*extent*/) override {
    const auto timeOf = [&](const std::string& name) {
      return formatTime(fromMillis(rows.table.find(name)->readAll().longs[0]));
    };
    out().beginObject().key("timestamp").text(timeOf(outputs_[0])).key("result").beginObject();
    for (const auto& name : outputs_) {
      out().key(name).text(timeOf(name));
    }
    out().endObject().endObject();
  }

  std::vector<std::string> outputs_;
};

}  // namespace

std::string ResultWriter::write(const Chunk& chunk) {
  for (const auto& rows : chunk.rows) {
    writeRows(rows, chunk.extent);
  }
  if (!chunk.last) {
    return out_.take();
  }
  finish();
  return out_.endArray().take() + '\n';
}

ResultWriterPtr makeTimeseriesWriter(GroupedShape shape) {
  return std::make_unique<TimeseriesWriter>(std::move(shape));
}

ResultWriterPtr makeTopNWriter(GroupedShape shape) {
  return std::make_unique<TopNWriter>(std::move(shape));
}

ResultWriterPtr makeGroupByWriter(GroupedShape shape) {
  return std::make_unique<GroupByWriter>(std::move(shape));
}

ResultWriterPtr makeScanWriter(ScanShape shape) {
  return std::make_unique<ScanWriter>(std::move(shape));
}

ResultWriterPtr makeTimeBoundaryWriter(std::vector<std::string> outputs) {
  return std::make_unique<TimeBoundaryWriter>(std::move(outputs));
}

}  // namespace henge::native
