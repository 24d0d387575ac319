// Writes a plan's rows in the shape that Druid gives each query type. Not thread-safe.
#pragma once

#include "base/json_writer.hpp"
#include "query/engine/execution.hpp"

namespace henge::native {

class ResultWriter {
 public:
  ResultWriter() { out_.beginArray(); }
  virtual ~ResultWriter() = default;

  /// The segment ids that rows' origins stand for.
  void nameOrigins(std::vector<std::string> names) { origins_ = std::move(names); }

  /// The next part of the body. A complete body ends in a newline.
  std::string write(const Chunk& chunk);

 protected:
  JsonWriter& out() { return out_; }
  [[nodiscard]] const std::vector<std::string>& origins() const { return origins_; }

 private:
  virtual void writeRows(const Rows& rows, const std::optional<Interval>& extent) = 0;
  virtual void finish() {}

  JsonWriter out_;
  std::vector<std::string> origins_;
};

using ResultWriterPtr = std::unique_ptr<ResultWriter>;

/// What the writers of grouped rows need to know of the query.
struct GroupedShape {
  Granularity granularity;
  Intervals intervals;
  std::vector<std::string> outputs;
};

ResultWriterPtr makeTimeseriesWriter(GroupedShape shape);
ResultWriterPtr makeTopNWriter(GroupedShape shape);
ResultWriterPtr makeGroupByWriter(GroupedShape shape);

struct ScanShape {
  /// Empty for all that the rows have.
  std::vector<std::string> columns;
  bool compacted = false;
  std::size_t batchSize = 0;
  /// False where rows of many segments are mixed.
  bool namesSegments = true;
};

ResultWriterPtr makeScanWriter(ScanShape shape);

/// Reads one row of times. The first output is also the timestamp.
ResultWriterPtr makeTimeBoundaryWriter(std::vector<std::string> outputs);

}  // namespace henge::native
