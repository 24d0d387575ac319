#include "ingest/task/batch_load.hpp"

#include <atomic>

#include "ingest/build/segment_builder.hpp"
#include "ingest/parse/row_builder.hpp"
#include "ingest/task/input_blocks.hpp"

namespace henge {
namespace {

/// Larger blocks roll up better, and smaller ones keep their dictionaries in the processor's cache.
constexpr std::size_t kMaxBlockBytes = 32 * kMiB;
/// A block's text, its columns, and their sorted copy.
constexpr std::size_t kBlockCopies = 3;

std::string describeFirstBadRow(const RowReport& report) {
  const auto& first = report.samples.at(0);
  return fmt::format("The first is at {}: {}. It reads: {}", first.place, first.problem,
                     excerpt(first.input));
}

/// Blocks are parsed in any order but kept in the input's, so that a file always gives the same segments.
class BatchParse {
 public:
  BatchParse(const BatchSpec& spec, const IngestContext& context)
      : spec_(spec),
        context_(context),
        input_(spec.input(context), *spec.format, {context.work, spec.schema.timestamp.field},
               std::clamp(2 * context.memoryShare() / kBlockCopies / context.work.executor.lanes(), 64 * kKiB,
                          kMaxBlockBytes)) {}

  void run() {
    runLanes(context_.work.executor, context_.work.executor.lanes(),
             [&](std::size_t /*lane*/) { return parseBlock(); });
  }

  [[nodiscard]] RowReport report() const {
    RowReport all;
    for (const auto& block : blocks_) {
      all.add(block.report);
    }
    return all;
  }

  std::vector<Part> takeParts() {
    std::vector<Part> parts;
    for (auto& block : blocks_) {
      std::ranges::move(block.parts, std::back_inserter(parts));
    }
    return parts;
  }

 private:
  struct ParsedBlock {
    std::vector<Part> parts;
    RowReport report;
  };

  bool parseBlock() {
    context_.work.throwIfStopped();
    std::unique_lock reading(inputMutex_);
    const auto block = input_.next();
    if (!block) {
      return false;
    }
    auto& parsed = blocks_.emplace_back();
    reading.unlock();

    const Reservation memory(context_.work.memory, "Parsing", kBlockCopies * block->bytes);
    RowBuilder rows(spec_.schema, [&](Table table) { keep(std::move(table), parsed.parts); });
    block->parse(rows);
    parsed.report = rows.finish();
    parsed.report.bytes = block->bytes;
    return (badRows_ += parsed.report.unparseable + parsed.report.processedWithError) <=
           spec_.tuning.maxBadRows;
  }

  /// Once the allowance is spent, each part goes to disk as it is made. Tiny ones stay while there is room,
  /// or an input of many small files would take a mapping for each.
  void keep(Table table, std::vector<Part>& parts) {
    auto& part = parts.emplace_back(makePart({std::move(table)}, spec_.schema.rollup, context_.work.memory));
    const bool withinSpec = rowsInMemory_ + part.table.rows <= spec_.tuning.maxRowsInMemory &&
                            bytesInMemory_ + part.decodedBytes <= spec_.tuning.maxBytesInMemory;
    if ((withinSpec || part.table.rows < kBlockRows) &&
        bytesInMemory_ + part.decodedBytes <= context_.memoryShare()) {
      rowsInMemory_ += part.table.rows;
      bytesInMemory_ += part.decodedBytes;
    } else {
      persistParts({&part, 1}, context_);
    }
  }

  const BatchSpec& spec_;
  const IngestContext& context_;
  std::mutex inputMutex_;
  InputBlocks input_;
  std::deque<ParsedBlock> blocks_;
  std::atomic<std::uint64_t> badRows_ = 0;
  std::atomic<std::uint64_t> rowsInMemory_ = 0;
  std::atomic<std::uint64_t> bytesInMemory_ = 0;
};

/// A load of nothing is nearly always a mistake, except an empty input that is there to empty its intervals.
void checkSomeRowsLoaded(const RowReport& report, const BatchSpec& spec) {
  if (report.processed + report.processedWithError > 0) {
    return;
  }
  if (report.unparseable > 0) {
    fail(ErrorKind::InvalidInput, "No row was loaded, and {} could not be parsed. {}", report.unparseable,
         describeFirstBadRow(report));
  }
  if (report.thrownAway > 0) {
    fail(ErrorKind::InvalidInput, "No row was loaded: all {} lie outside granularitySpec.intervals",
         report.thrownAway);
  }
  if (!spec.dropsExisting) {
    fail(ErrorKind::InvalidInput, "No row was loaded: the input is empty");
  }
}

/// Each block keeps to the limit by itself, but where keys are data every block finds new ones.
void checkDimensionCount(std::span<const Part> parts, const DataSchema& schema) {
  std::set<std::string_view> names;
  for (const auto& part : parts) {
    for (const auto& column : part.table.columns) {
      names.insert(column.name);
    }
  }
  if (names.size() > 1 + DataSchema::kMaxColumns + schema.rollup.metrics.size()) {
    fail(ErrorKind::InvalidInput,
         "The events have more than {} different fields; list those wanted in dimensionsSpec.dimensions",
         DataSchema::kMaxColumns);
  }
}

Intervals replacedBy(const std::vector<SegmentEntry>& segments, const BatchSpec& spec) {
  auto replaced = spec.dropsExisting ? spec.schema.intervals.value_or(Intervals()) : Intervals();
  if (!spec.appends) {
    std::ranges::transform(segments, std::back_inserter(replaced), &SegmentEntry::interval);
  }
  return condense(std::move(replaced));
}

}  // namespace

void checkBadRows(const RowReport& report, const Tuning& tuning) {
  if (const auto bad = report.unparseable + report.processedWithError; bad > tuning.maxBadRows) {
    fail(ErrorKind::InvalidInput, "{} rows were bad, and maxParseExceptions allows {}. {}", bad,
         tuning.maxBadRows, describeFirstBadRow(report));
  }
}

void runBatchLoad(const BatchSpec& spec, const LoadOrder& order, const IngestContext& context,
                  LoadOutcome& outcome) {
  BatchParse parse(spec, context);
  parse.run();
  outcome.rows = parse.report();
  checkBadRows(outcome.rows, spec.tuning);
  checkSomeRowsLoaded(outcome.rows, spec);
  const auto parts = parse.takeParts();
  checkDimensionCount(parts, spec.schema);
  SegmentNumbering numbering{order.attempt};
  outcome.segments = buildSegments(parts, spec.schema, spec.tuning, numbering, context);
  outcome.replaced = replacedBy(outcome.segments, spec);
}

TaskKind batchTask() {
  return {[](const JsonField& root, std::uint64_t /*maxTimeChunks*/) {
            const auto spec = readBatchSpec(root);
            return TaskEntry{.id = {},
                             .type = {},
                             .datasource = spec.schema.datasource,
                             .effect = spec.appends ? TaskEffect::Append : TaskEffect::Replace,
                             .scope = spec.schema.intervals};
          },
          [](const JsonField& root, const LoadOrder& order, const IngestContext& context,
             LoadOutcome& outcome) { runBatchLoad(readBatchSpec(root), order, context, outcome); }};
}

}  // namespace henge
