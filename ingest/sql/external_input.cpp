#include "ingest/sql/external_input.hpp"

#include "base/text.hpp"
#include "ingest/sql/external_check.hpp"
#include "ingest/task/input_blocks.hpp"
#include "ingest/task/reported_file.hpp"

namespace henge {
namespace {

/// A block's text, its columns, and those that are computed from them.
constexpr std::size_t kExternalBlockCopies = 3;

template <class Read>
auto readArgument(const sql::ExternalTable& table, std::string_view what, Read read) {
  auto result = attempt(read);
  if (!result.ok()) {
    sql::ast::failAt(table.position, "In the {} of this table: {}", what, result.error().what());
  }
  return std::move(result.value());
}

InputSource readExternalSource(const std::string& json) {
  const JsonDocument document(json);
  if (lowerCase(document.root()["type"].text()) == "druid") {
    document.root()["type"].reject("cannot be [druid] in SQL; name the datasource after FROM");
  }
  return readInputSource(document.root());
}

FormatContext formatContextOf(const sql::ExternalTable& table, const WorkContext& work) {
  FormatContext context{work, table.timeField};
  for (const auto& column : table.columns) {
    context.fields.insert(column.field.name);
  }
  return context;
}

std::vector<InputFile> announced(std::vector<InputFile> files, const IngestContext& context) {
  TaskStep step{.note = fmt::format("Reading {}", counted(files.size(), "file"))};
  for (auto& file : files) {
    step.bytesFound += file.bytes.value_or(0);
    file = reportedFile(std::move(file), context);
  }
  context.report(step);
  return files;
}

void addRowsOf(Plan steps, Table table, const QueryState& state, std::vector<Table>& tables) {
  auto* leaf = &steps;
  while (!leaf->inputs.empty()) {
    leaf = leaf->inputs.data();
  }
  leaf->step = Values{std::move(table)};
  Execution execution(std::move(steps), state, {});
  for (Chunk chunk; !chunk.last;) {
    chunk = execution.nextChunk();
    std::ranges::transform(chunk.rows, std::back_inserter(tables), &Rows::table);
  }
}

}  // namespace

class ExternalInput::Pass {
 public:
  Pass(ExternalInput& input, Plan steps, QueryState state, const IngestContext& context,
       std::size_t blockBytes, Counter count)
      : input_(input),
        context_(context),
        steps_(std::move(steps)),
        state_(std::move(state)),
        count_(std::move(count)),
        blocks_(announced(input.files_.value(), context), *input.format_,
                formatContextOf(input.table_, state_.context), blockBytes),
        roundBytes_(2 * blockBytes * state_.context.executor.lanes()),
        memory_(state_.context.memory, "Parsing"),
        check_(input.table_) {}

  Chunk next() {
    memory_.resize(0);
    bytesInRound_ = 0;
    runLanes(state_.context.executor, state_.context.executor.lanes(),
             [&](std::size_t /*lane*/) { return parseBlock(); });
    Chunk chunk{.last = hasEnded_};
    for (auto& block : std::exchange(round_, {})) {
      if (blocksGiven_++ == input_.countedBlocks_) {
        ++input_.countedBlocks_;
        count_(block.report);
      }
      check_.add(block);
      for (auto& table : block.tables) {
        chunk.rows.push_back({std::move(table)});
      }
    }
    if (hasEnded_) {
      context_.report({.note = check_.conclude()});
    }
    return chunk;
  }

 private:
  bool parseBlock() {
    state_.context.throwIfStopped();
    std::unique_lock reading(mutex_);
    if (hasEnded_ || bytesInRound_ >= roundBytes_) {
      return false;
    }
    const auto block = blocks_.next();
    if (hasEnded_ = !block; hasEnded_) {
      return false;
    }
    // Many small files make many tables, whose columns each cost more than their rows.
    bytesInRound_ += std::max(block->bytes, 16 * kKiB);
    memory_.resize(kExternalBlockCopies * bytesInRound_);
    auto& parsed = round_.emplace_back();
    reading.unlock();

    ExternalRows rows(input_.table_);
    block->parse(rows);
    parsed = rows.finish();
    parsed.report.bytes = block->bytes;
    for (auto& table : std::exchange(parsed.tables, {})) {
      addRowsOf(steps_, std::move(table), state_, parsed.tables);
    }
    return true;
  }

  ExternalInput& input_;
  const IngestContext& context_;
  Plan steps_;
  QueryState state_;
  Counter count_;
  InputBlocks blocks_;
  std::size_t roundBytes_;
  Reservation memory_;
  ExternalCheck check_;
  std::mutex mutex_;
  /// The blocks that are parsed at once, in the order of the input.
  std::deque<ExternalBlock> round_;
  std::size_t bytesInRound_ = 0;
  std::size_t blocksGiven_ = 0;
  bool hasEnded_ = false;
};

ExternalInput::ExternalInput(const sql::ExternalTable& table)
    : table_(table),
      source_(readArgument(table, "input source", [&] { return readExternalSource(table.inputSource); })),
      format_(readArgument(table, "input format", [&] {
        return readInputFormat(JsonDocument(table.inputFormat).root(), FormatUse::Files);
      })) {
  readArgument(table, "columns", [&] { return ExternalRows(table).finish(); });
}

ChunkReader ExternalInput::read(Plan steps, const QueryState& state, const IngestContext& context,
                                std::size_t blockBytes, Counter count) {
  if (!files_) {
    files_ = source_(context);
  }
  return [pass = std::make_shared<Pass>(*this, std::move(steps), state, context, blockBytes,
                                        std::move(count))] { return pass->next(); };
}

}  // namespace henge
