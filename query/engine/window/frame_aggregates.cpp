// Any aggregator over frames, in one of three ways: each frame by itself, from a tree of states, or by going
// on from the frame before.
#include "query/aggregators/registry.hpp"
#include "query/engine/window/state_tree.hpp"
#include "query/engine/window/window_functions.hpp"
#include "query/expression/functions.hpp"
#include "query/filter/filter.hpp"
#include "query/order/concatenate.hpp"

namespace henge {
namespace {

/// Up to this many frames for each value, adding the value to them all beats building a tree.
constexpr std::size_t kMostOverlapWithoutTree = 8;

/// What the aggregator takes of the rows that pass its filter.
struct FrameInput {
  AggregatorBatch batch;
  /// For each row and the one past the last, how many values come before it.
  Buffer<std::uint32_t> starts;
};

ColumnPtr timesFor(const AggregatorSpec& spec, const Table& table) {
  // An aggregator that is not about time follows the window's order.
  const auto unnamed =
      functionOf(spec).takesTimeColumn ? Expr::column(kTimeColumn) : Expr::literal(std::int64_t{0});
  return bindTimes(spec.time.value_or(unnamed), table);
}

FrameInput readFrameInput(const AggregatorSpec& spec, const Aggregator& aggregator, const Table& table) {
  const auto passing = Condition(spec.filter).bind(table)->passingRows(table.rows);
  std::vector<ColumnPtr> fields;
  for (const auto& expr : fieldsOf(spec)) {
    fields.push_back(bindExpr(expr, table));
  }
  FrameInput input{{}, Buffer<std::uint32_t>(table.rows + 1, 0)};
  auto& batch = input.batch;
  if (!fields.empty()) {
    const auto column = aggregator.bindFields(fields);
    batch = {column->take(passing), column->dictionary()};
  }
  Buffer<std::uint32_t> rowOfValue;
  for (std::size_t at = 0; at < passing.size(); ++at) {
    rowOfValue.resize(batch.values.rowStart(at + 1), passing[at]);
    input.starts[passing[at] + 1] = batch.values.rowStart(at + 1);
  }
  for (std::size_t row = 0; row < table.rows; ++row) {
    input.starts[row + 1] = std::max(input.starts[row], input.starts[row + 1]);
  }
  batch.values.rowEnds = {};
  if (aggregator.traits().readsOrder) {
    batch.times = timesFor(spec, table)->take(rowOfValue);
    batch.places.assign(rowOfValue.begin(), rowOfValue.end());
  }
  return input;
}

/// Leaves each distinct frame once, as a range of values, and says which is each row's.
Buffer<std::uint32_t> numberFrames(std::vector<Range>& frames, const FrameInput& input) {
  Buffer<std::uint32_t> numbers(frames.size());
  std::uint32_t distinct = 0;
  for (std::size_t row = 0; row < frames.size(); ++row) {
    const Range values{input.starts[frames[row].begin], input.starts[frames[row].end]};
    if (distinct == 0 || values != frames[distinct - 1]) {
      frames[distinct++] = values;
    }
    numbers[row] = distinct - 1;
  }
  frames.resize(distinct);
  return numbers;
}

/// Gathers results, and states if they are kept.
class FrameResults {
 public:
  FrameResults(const AggregatorSpec& spec, Reservation& memory) : spec_(spec), memory_(memory) {}

  void add(const Accumulator& accumulator, std::size_t count) {
    const auto groups = sequence(count);
    auto& part = recent_.emplace_back(count);
    part.set(spec_.name, accumulator.results(groups));
    if (spec_.keepsState) {
      part.set(stateColumnOf(spec_.name), accumulator.states(groups));
    }
    memory_.grow(2 * part.decodedBytes());
    // A table costs far more than one row.
    if (recent_.size() == kBlockRows) {
      parts_.push_back(concatenate(std::exchange(recent_, {})));
    }
  }

  Table take() {
    std::ranges::move(recent_, std::back_inserter(parts_));
    return concatenate(parts_);
  }

 private:
  const AggregatorSpec& spec_;
  Reservation& memory_;
  std::vector<Table> parts_;
  std::vector<Table> recent_;
};

/// How many values the frames take.
struct FrameCosts {
  explicit FrameCosts(std::span<const Range> frames) {
    for (Range last; const auto frame : frames) {
      widest = std::max<std::size_t>(widest, frame.size());
      eachAlone += frame.size();
      running += frame.end - (frame.begin == last.begin ? last.end : frame.begin);
      last = frame;
    }
  }

  std::size_t widest = 0;
  std::size_t eachAlone = 0;
  /// If a frame that starts where the last one did goes on from its state.
  std::size_t running = 0;
};

void aggregateRunning(const StateTree& tree, std::span<const Range> frames, FrameResults& results) {
  std::unique_ptr<ChargedStates> states;
  for (Range last; const auto frame : frames) {
    if (states && frame.begin == last.begin) {
      tree.extend(*states, {last.end, frame.end});
    } else {
      states = tree.statesOf({&frame, 1});
    }
    results.add(*states->accumulator, 1);
    last = frame;
  }
}

}  // namespace

Table aggregateFrames(const AggregatorSpec& spec, const Table& table, std::vector<Range> frames,
                      const WorkContext& context, Reservation& memory) {
  const auto aggregator = makeAggregator(spec);
  const bool isFixedSize = aggregator->traits().isFixedSize;
  const auto input = readFrameInput(spec, *aggregator, table);
  const auto frameOfRow = numberFrames(frames, input);
  const FrameCosts costs(frames);
  const bool overlaps = costs.eachAlone > kMostOverlapWithoutTree * input.starts.back();
  // Merging a set costs as much as adding its values, so a tree would not save it from quadratic work.
  const bool runs = overlaps && !isFixedSize && costs.running <= input.starts.back();
  const StateTree tree(*aggregator, input.batch, input.starts.back(), overlaps && !runs ? costs.widest : 0,
                       context);

  FrameResults results(spec, memory);
  if (runs) {
    aggregateRunning(tree, frames, results);
  } else {
    const std::size_t framesAtOnce = isFixedSize ? kBlockRows : kBlockRows / 8;
    for (std::size_t first = 0; first < frames.size(); first += framesAtOnce) {
      const auto count = std::min(framesAtOnce, frames.size() - first);
      results.add(*tree.statesOf(std::span(frames).subspan(first, count))->accumulator, count);
    }
  }
  return results.take().take(frameOfRow);
}

}  // namespace henge
