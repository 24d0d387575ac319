#include "ingest/task/batch_load.hpp"

#include "base/codec.hpp"
#include "base/text.hpp"
#include "ingest/build/fetch_segment.hpp"
#include "ingest/build/inventory.hpp"
#include "ingest/build/part_store.hpp"
#include "ingest/parse/field_names.hpp"
#include "ingest/parse/row_builder.hpp"
#include "ingest/parse/stored_checks.hpp"
#include "ingest/parse/stored_events.hpp"
#include "ingest/spec/specs.hpp"
#include "ingest/task/block_dealer.hpp"
#include "ingest/task/input_blocks.hpp"
#include "ingest/task/reported_file.hpp"
#include "ingest/task/splits.hpp"

namespace henge {
namespace {

/// Larger blocks roll up better, and smaller ones keep their dictionaries in the processor's cache.
constexpr std::size_t kMaxBlockBytes = 32 * kMiB;
/// A block's text, its columns, and their sorted copy.
constexpr std::size_t kBlockCopies = 3;

/// Blocks are parsed in any order but kept in the input's, so that a file always gives the same segments.
class BatchParse {
 public:
  BatchParse(const BatchSpec& spec, const IngestContext& context, PartStore& store)
      : spec_(spec), context_(context), store_(store) {}

  void run(BlockDealer blocks, std::size_t blockBytes) {
    const auto fitting = std::max<std::size_t>(1, 4 * context_.memoryShare() / kBlockCopies / blockBytes);
    runLanes(context_.work.executor, std::min(context_.work.executor.lanes(), fitting),
             [&](std::size_t /*lane*/) {
               context_.work.throwIfStopped();
               const auto next = isWithinLimit_ ? blocks.next() : std::nullopt;
               if (next) {
                 parse(*next);
               }
               return next.has_value();
             });
  }

  /// With the first samples of the input.
  [[nodiscard]] RowReport report() const {
    auto all = counts_;
    for (const auto& [place, samples] : samples_) {
      all.add({.samples = samples});
    }
    return all;
  }

  [[nodiscard]] EventsSeen events() const { return {{fields_.begin(), fields_.end()}, hasFiltered_}; }

 private:
  void parse(const PlacedBlock& placed) {
    const Reservation memory(context_.work.memory, "Parsing", kBlockCopies * placed.block.bytes);
    RowBuilder rows(spec_.schema, [&](Table table) { store_.add(placed.place, std::move(table)); });
    placed.block.parse(rows);
    auto report = rows.finish();
    report.bytes = placed.block.bytes;
    context_.report({.rows = report});
    auto fields = namesAlike(rows.fieldsSeen(), wanted_);

    const std::scoped_lock lock(mutex_);
    fields_.merge(fields);
    hasFiltered_ = hasFiltered_ || rows.hasFilteredEvent();
    if (!report.samples.empty()) {
      samples_[placed.place] = std::exchange(report.samples, {});
    }
    if (samples_.size() > RowReport::kMaxSamples) {
      samples_.erase(std::prev(samples_.end()));
    }
    counts_.add(report);
    isWithinLimit_ = counts_.unparseable + counts_.processedWithError <= spec_.tuning.maxBadRows;
  }

  const BatchSpec& spec_;
  const IngestContext& context_;
  PartStore& store_;
  ColumnNames wanted_ = namesInEvents(spec_.schema);
  std::mutex mutex_;
  ColumnNames fields_;
  bool hasFiltered_ = false;
  RowReport counts_;
  std::map<std::uint64_t, std::vector<BadRow>> samples_;
  std::atomic<bool> isWithinLimit_ = true;
};

BlockReader readOwnBlocks(const FileShare& share, const BatchSpec& spec, std::size_t blockBytes,
                          const IngestContext& context) {
  const auto blocks =
      std::make_shared<InputBlocks>(std::vector{reportedFile(share.file, context)}, *spec.format,
                                    formatContextOf(spec.schema, context.work), blockBytes);
  return [&share, blocks, offset = std::uint64_t{0}]() mutable {
    auto block = blocks->next();
    while (block && !share.ownsBlockAt(std::exchange(offset, offset + block->bytes))) {
      block = blocks->next();
    }
    return block;
  };
}

void parseStoredRows(BatchParse& parse, const BatchSpec& spec, const std::vector<SegmentEntry>& segments,
                     std::size_t blockBytes, const IngestContext& context) {
  checkStoredInput(*spec.stored, spec.schema, segments);
  TaskStep step{.phase = "reading", .note = fmt::format("Reading {}", counted(segments.size(), "segment"))};
  for (const auto& segment : segments) {
    step.bytesFound += segment.file.bytes;
  }
  context.report(step);
  const auto open = [&](std::size_t index) {
    auto reader = readStoredEvents(*spec.stored, segments[index], blockBytes, context);
    context.report({.bytesRead = segments[index].file.bytes});
    return reader;
  };
  parse.run({segments.size(), open}, blockBytes);
}

/// Gives the fingerprint of the files.
std::string parseInput(BatchParse& parse, const BatchSpec& spec, const LoadOrder& order,
                       const IngestContext& context) {
  auto blockBytes = std::clamp(2 * context.memoryShare() / kBlockCopies / context.work.executor.lanes(),
                               64 * kKiB, kMaxBlockBytes);
  if (spec.stored) {
    parseStoredRows(parse, spec, order.inputs, blockBytes, context);
    return {};
  }
  auto files = spec.input(context);
  auto fingerprint = fingerprintOf(files);
  const auto own = shareOfInput(std::move(files), spec.splits, order.share);
  blockBytes = own.blockBytes.value_or(blockBytes);
  TaskStep step{.phase = "reading"};
  for (const auto& share : own.files) {
    step.bytesFound += share.file.bytes.value_or(0);
  }
  step.note = fmt::format(
      "Reading {}, {} of them in splits that other peons share", counted(own.files.size(), "file"),
      std::ranges::count_if(own.files, [](const auto& share) { return share.splitBytes.has_value(); }));
  context.report(step);
  parse.run({own.files.size(),
             [&](std::size_t index) { return readOwnBlocks(own.files[index], spec, blockBytes, context); }},
            blockBytes);
  return fingerprint;
}

std::vector<SegmentEntry> mergeChunks(const BatchSpec& spec, const LoadOrder& order,
                                      const IngestContext& context) {
  context.report({.phase = "partitioning"});
  PartStore store(spec.schema, spec.tuning, context);
  for (const auto& entry : codec::decode<MergeRound>(order.share.handover).segments) {
    store.addStored(0, fetchSegment(entry.file, context));
  }
  SegmentNumbering numbering{.version = order.attempt,
                             .filePrefix = fmt::format("merged-{}-", order.share.index)};
  return store.build(numbering);
}

void checkStatedIntervals(const DataSchema& schema, std::uint64_t maxTimeChunks) {
  const TimeBuckets buckets(schema.segmentGranularity);
  std::uint64_t chunks = 0;
  for (const auto& interval : schema.intervals.value_or(Intervals())) {
    for (auto time = interval.start; time < interval.end; time = buckets.bucketOf(time).end) {
      checkTimeChunks(++chunks, maxTimeChunks, "granularitySpec.intervals cover");
    }
  }
}

TaskEntry describeBatchTask(const JsonField& root, std::uint64_t maxTimeChunks) {
  const auto spec = readBatchSpec(root);
  checkStatedIntervals(spec.schema, spec.tuning.maxTimeChunks.value_or(maxTimeChunks));
  return {.id = {},
          .type = {},
          .datasource = spec.schema.datasource,
          .effect = spec.appends ? TaskEffect::Append : TaskEffect::Replace,
          .scope = spec.schema.intervals,
          .reads = spec.stored ? std::vector{spec.stored->choice} : std::vector<SegmentChoice>(),
          .lookups = lookupsOf(spec),
          .maxPeons = spec.maxPeons};
}

void runBatchTask(const JsonField& root, const LoadOrder& order, const IngestContext& context,
                  LoadOutcome& outcome) {
  auto spec = readBatchSpec(root);
  fillLookups(spec, order.lookups);
  runBatchLoad(spec, order, context, outcome);
}

}  // namespace

void runBatchLoad(const BatchSpec& spec, const LoadOrder& order, const IngestContext& context,
                  LoadOutcome& outcome) {
  const auto& share = order.share;
  if (share.round > 0) {
    outcome.segments = mergeChunks(spec, order, context);
    return;
  }
  auto tuning = spec.tuning;
  if (share.count > 1) {
    tuning.partitioning = {};
  }
  PartStore store(spec.schema, tuning, context);
  BatchParse parse(spec, context, store);
  auto fingerprint = attempt([&] { return parseInput(parse, spec, order, context); });
  outcome.rows = parse.report();
  outcome.handover = codec::encode(
      ParseRound{fingerprint.value(), tuning.maxTimeChunks.value_or(context.maxTimeChunks), parse.events()});
  if (share.count == 1) {
    checkParsedRows(outcome.rows, parse.events(), spec);
  } else {
    checkBadRows(outcome.rows, tuning);
  }

  context.report({.phase = "merging"});
  SegmentNumbering numbering{order.attempt, share.index, share.count};
  outcome.segments = store.build(numbering);
  outcome.replaced = replacedBy(outcome.segments, spec);
}

TaskKind batchTask() {
  return {describeBatchTask, runBatchTask};
}

}  // namespace henge
