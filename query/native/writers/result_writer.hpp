// Writes a plan's rows in the shape that Druid gives each query type. Not thread-safe.
#pragma once

#include "base/json_writer.hpp"
#include "query/engine/execution.hpp"

namespace henge::native {

class ResultWriter {
 public:
  /// The body is one JSON array, or else only what the subclass writes.
  explicit ResultWriter(bool isArray = true) : isArray_(isArray) { out_.verbatim(isArray ? "[" : ""); }
  virtual ~ResultWriter() = default;

  /// The segment ids that rows' origins stand for.
  void nameOrigins(std::vector<std::string> names) { origins_ = std::move(names); }
  void writeTimesAsMillis() { writesMillis_ = true; }

  /// Only when no rows are left of the chunk before.
  void add(Chunk chunk);
  [[nodiscard]] bool hasRowsLeft() const { return tablesWritten_ < chunk_.rows.size(); }
  /// The next few MiB of the body: a chunk holds a repeated text once, so its JSON may be far larger than it.
  /// A complete body ends in a newline.
  std::string write();

 protected:
  JsonWriter& out() { return out_; }
  /// Always with the same zone.
  JsonWriter& writeTime(std::int64_t millis, const TimeZone& zone = {});
  [[nodiscard]] const std::vector<std::string>& origins() const { return origins_; }

 private:
  /// The columns that will be written, by which a table is cut into parts.
  [[nodiscard]] virtual Table shownColumns(Table table) const { return table; }
  virtual void writeRows(const Rows& rows, const std::optional<Interval>& extent) = 0;
  virtual void finish() {}

  void writeSomeRows();

  Chunk chunk_;
  std::size_t tablesWritten_ = 0;
  // Of the table after those.
  std::uint32_t rowsWritten_ = 0;
  std::vector<std::size_t> rowBytes_;

  bool isArray_;
  JsonWriter out_;
  std::vector<std::string> origins_;
  bool writesMillis_ = false;
  std::optional<std::int64_t> formattedMillis_;
  std::string formatted_;
};

using ResultWriterPtr = std::unique_ptr<ResultWriter>;

}  // namespace henge::native
