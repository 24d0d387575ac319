// The answers of scan, timeBoundary and dataSourceMetadata.
#include "query/expression/functions.hpp"
#include "query/native/writers/cells.hpp"
#include "query/native/writers/writers.hpp"
#include "query/order/concatenate.hpp"

namespace henge::native {
namespace {

/// Each name but for its first place.
std::vector<std::string> repeatsIn(std::vector<std::string> names) {
  ColumnNames seen;
  std::erase_if(names, [&](const auto& name) { return seen.insert(name).second; });
  return names;
}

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
      if (shape_.compacted) {
        cells.writeItems(out().beginArray(), row);
        out().endArray();
      } else {
        cells.writeMembers(out().beginObject(), row);
        out().endObject();
      }
      if (++batchRows_ == shape_.batchSize) {
        finish();
      }
    }
  }

  /// A column that is listed again is written again.
  [[nodiscard]] Table shownColumns(Table table) const override {
    for (const auto& name : repeatedColumns_) {
      if (auto column = table.find(name)) {
        table.columns.push_back({name, std::move(column)});
      }
    }
    return table;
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
  std::vector<std::string> repeatedColumns_ = repeatsIn(shape_.columns);
  std::vector<std::string> batchColumns_;
  std::vector<ValueType> batchTypes_;
  std::size_t batchRows_ = 0;
};

class TimeBoundaryWriter final : public ResultWriter {
 public:
  explicit TimeBoundaryWriter(std::vector<std::string> outputs) : outputs_(std::move(outputs)) {}

 private:
  void writeRows(const Rows& rows, const std::optional<Interval>& /*extent*/) override {
    const auto timeOf = [&](const std::string& name) { return rows.table.find(name)->readAll().longs[0]; };
    out().beginObject().key("timestamp");
    writeTime(timeOf(outputs_[0])).key("result").beginObject();
    for (const auto& name : outputs_) {
      out().key(name);
      writeTime(timeOf(name));
    }
    out().endObject().endObject();
  }

  std::vector<std::string> outputs_;
};

}  // namespace

ResultWriterPtr makeScanWriter(ScanShape shape) {
  return std::make_unique<ScanWriter>(std::move(shape));
}

ResultWriterPtr makeTimeBoundaryWriter(std::vector<std::string> outputs) {
  return std::make_unique<TimeBoundaryWriter>(std::move(outputs));
}

}  // namespace henge::native
