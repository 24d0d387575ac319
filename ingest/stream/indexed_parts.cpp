#include "ingest/stream/indexed_parts.hpp"

#include <set>

#include "ingest/build/row_merger.hpp"
#include "ingest/spec/data_schema.hpp"
#include "segment/segment_reader.hpp"
#include "segment/segment_writer.hpp"

namespace henge {
namespace {

constexpr std::string_view kIndexedRows = "indexed live rows";
/// Decoded. Queries gain little from larger parts.
constexpr std::size_t kIndexedPartBytes = 256 * kMiB;

/// The size of the merge of some parts.
class MergeSize {
 public:
  explicit MergeSize(std::size_t limitBytes) : limitBytes_(limitBytes) {}

  /// False, and unchanged, if that would be too much. The first part always fits.
  bool add(const Part& part) {
    auto names = names_;
    for (const auto& column : part.table.columns) {
      names.insert(column.name);
    }
    // Every row gets a place in every column.
    const auto paddedBytes = (rows_ + part.table.rows) * names.size() * sizeof(std::uint32_t);
    if (bytes_ > 0 && (std::max(bytes_ + part.decodedBytes, paddedBytes) > limitBytes_ ||
                       names.size() > std::max<std::size_t>(names_.size(), DataSchema::kMaxColumns))) {
      return false;
    }
    names_ = std::move(names);
    rows_ += part.table.rows;
    bytes_ += part.decodedBytes;
    return true;
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::size_t limitBytes_;
  std::set<std::string_view> names_;
  std::size_t rows_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

std::optional<PartRange> nextToIndex(std::span<const Part> frozen, std::size_t indexed,
                                     const IngestContext& context) {
  MergeSize size(std::min(kIndexedPartBytes, context.memoryShare()));
  auto end = indexed;
  while (end < frozen.size() && !frozen[end].inMemory() && size.add(frozen[end])) {
    ++end;
  }
  if (end == indexed) {
    return std::nullopt;
  }
  auto first = indexed;
  while (first > 0 && frozen[first - 1].decodedBytes <= size.bytes() * 3 / 2 && size.add(frozen[first - 1])) {
    --first;
  }
  return PartRange{first, end - first};
}

Part indexParts(std::span<const Part> parts, const RollupSpec& rollup, const IngestContext& context) {
  Reservation working(context.work.memory, "Ingestion");
  std::vector<Table> tables;
  for (const auto& part : parts) {
    working.grow(part.decodedBytes);
    tables.push_back(part.table);
  }
  const RowMerger merger(std::move(tables), rollup);
  SegmentWriter writer(std::string(kIndexedRows), merger.rows(), SegmentWriter::Bitmaps::Build);
  std::size_t decodedBytes = 0;
  for (const auto& name : merger.names()) {
    context.work.throwIfStopped();
    const auto column = merger.column(name);
    decodedBytes += Table{merger.rows(), {{name, column}}}.decodedBytes();
    writer.add(name, *column);
  }
  const auto mapped = spillToDisk(context.files, context.spillFolder, writer.finish());
  return {openSegment(mapped, kIndexedRows, context.work.memory).table, decodedBytes};
}

}  // namespace henge
