#include "ingest/build/segment_upload.hpp"

#include <atomic>
#include <mutex>

#include "base/codec.hpp"
#include "base/crash_point.hpp"
#include "segment/segment_writer.hpp"

namespace henge {
namespace {

struct Draft {
  SegmentEntry entry;
  std::uint64_t firstRow;
  SegmentWriter writer;
};

/// The key leaves the datasource out, because a version is unique and a name can be anything.
SegmentFile nameSegment(const std::string& datasource, const ChunkNumbers& numbers, std::uint32_t nth,
                        const SegmentNumbering& numbering) {
  const auto own = [&](std::uint32_t first) { return ((first + nth) * numbering.shares) + numbering.share; };
  return {segmentIdOf(datasource, numbers.chunk, numbering.version, own(numbers.firstPartition)),
          fmt::format("{}/{}{}.henge", folderOf(numbering.version), numbering.filePrefix,
                      own(numbers.firstFile))};
}

std::vector<Draft> beginSegments(const RowMerger& rows, const SegmentPlan& plan,
                                 const SegmentNumbering& numbering) {
  const Table times{rows.rows(), {{std::string(kTimeColumn), rows.column(std::string(kTimeColumn))}}};
  std::vector<Draft> drafts;
  for (const auto& numbers : plan.chunks) {
    auto left = rowsWithin(times, numbers.chunk);
    for (std::uint32_t nth = 0; left.size() > 0; ++nth) {
      auto entry = plan.entry;
      entry.file = nameSegment(entry.datasource, numbers, nth, numbering);
      entry.interval = numbers.chunk;
      entry.rows = std::min<std::uint64_t>(plan.maxRowsPerSegment, left.size());
      const auto first = std::exchange(left.begin, left.begin + static_cast<std::uint32_t>(entry.rows));
      entry.rowTimes = Interval{timeAt(times, first), timeAt(times, left.begin - 1) + 1ms};
      drafts.push_back({entry, first, {entry.file.id.value, entry.rows, SegmentWriter::Bitmaps::Build}});
    }
  }
  return drafts;
}

/// Merges the next column while another is written, which gives work to a core that has no merge of its own.
/// `write` gets the columns in order, one at a time.
void forEachColumn(const RowMerger& rows, const WorkContext& work,
                   const std::function<void(const std::string&, const ColumnPtr&)>& write) {
  const auto& names = rows.names();
  std::vector<ColumnPtr> merged(names.size());
  std::atomic<std::size_t> next = 0;
  std::size_t written = 0;
  std::mutex mutex;
  runLanes(work.executor, std::min<std::size_t>(work.executor.lanes(), 2), [&](std::size_t /*lane*/) {
    work.throwIfStopped();
    const auto index = next++;
    if (index < names.size()) {
      auto column = rows.column(names[index]);
      const std::scoped_lock lock(mutex);
      merged[index] = std::move(column);
      for (; written < names.size() && merged[written]; ++written) {
        write(names[written], std::exchange(merged[written], nullptr));
      }
    }
    return index + 1 < names.size();
  });
}

SegmentEntry finishSegment(Draft draft, const IngestContext& context) {
  auto& entry = draft.entry;
  const auto bytes = draft.writer.finish(codec::encode(SegmentDescription{entry.interval, entry.rollup}));
  entry.file.bytes = bytes.size();
  entry.file.checksum = checksum(bytes);
  if (!context.deepStorage.create(entry.file.key, bytes)) {
    fail(ErrorKind::Conflict, "[{}] already exists in deep storage [{}]", entry.file.key,
         context.deepStorage.location());
  }
  context.report({.segments = 1});
  return std::move(entry);
}

}  // namespace

ChunkNumbers takeNumbers(SegmentNumbering& numbering, const Interval& chunk, std::uint32_t count) {
  auto& partitions = numbering.partitions[chunk];
  return {chunk, std::exchange(partitions, partitions + count),
          std::exchange(numbering.files, numbering.files + count)};
}

std::vector<SegmentEntry> uploadSegments(const RowMerger& rows, const SegmentPlan& plan,
                                         const SegmentNumbering& numbering, const IngestContext& context) {
  auto drafts = beginSegments(rows, plan, numbering);
  forEachColumn(rows, context.work, [&](const std::string& name, const ColumnPtr& whole) {
    crashPoint("during-merge");
    for (auto& [entry, firstRow, writer] : drafts) {
      const auto column = drafts.size() == 1 ? whole : copyRows(*whole, sequence(entry.rows, firstRow));
      writer.add(name, *column);
      entry.columns.emplace_back(name, column->shape());
    }
  });
  crashPoint("after-merge");
  std::vector<SegmentEntry> entries;
  entries.reserve(drafts.size());
  for (auto& draft : drafts) {
    context.work.throwIfStopped();
    crashPoint("during-upload");
    entries.push_back(finishSegment(std::move(draft), context));
  }
  return entries;
}

}  // namespace henge
