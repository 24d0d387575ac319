// Any aggregator over frames. Where wide frames overlap, each is merged from the few nodes that cover it in a
// tree of states, so the work grows with the logarithm of their width.
#include "query/aggregators/registry.hpp"
#include "query/engine/window/window_functions.hpp"
#include "query/expression/cast.hpp"
#include "query/expression/functions.hpp"
#include "query/filter/filter.hpp"
#include "query/order/concatenate.hpp"

namespace henge {
namespace {

constexpr std::uint32_t kTreeFanOut = 4;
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
  auto times = castColumn(bindExpr(spec.time.value_or(unnamed), table), ValueType::Long);
  if (times->shape().multiValue) {
    fail(ErrorKind::InvalidInput, "The timeColumn has several values in a row");
  }
  return times;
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

/// An accumulator that is charged for.
struct ChargedStates {
  ChargedStates(const Aggregator& aggregator, std::size_t groups, MemoryBudget& budget)
      : fixedBytes(groups * aggregator.traits().bytesPerGroup),
        memory(budget, "A window's aggregate", fixedBytes),
        accumulator(aggregator.makeAccumulator(true)) {
    accumulator->resize(groups);
  }

  std::size_t fixedBytes;
  Reservation memory;
  std::unique_ptr<Accumulator> accumulator;
};

/// Level 0 is the values themselves, and each node above covers kTreeFanOut of the level below.
class StateTree {
 public:
  /// Has only the nodes that fit in a frame of `widest` values.
  StateTree(const Aggregator& aggregator, const FrameInput& input, std::size_t widest,
            const WorkContext& context)
      : aggregator_(aggregator), values_(input.batch), context_(context) {
    for (auto nodes = input.starts.back(); widest >= kTreeFanOut; widest /= kTreeFanOut) {
      nodes /= kTreeFanOut;
      std::vector<Range> children(nodes);
      for (std::uint32_t node = 0; node < nodes; ++node) {
        children[node] = {node * kTreeFanOut, (node + 1) * kTreeFanOut};
      }
      auto level = std::make_unique<ChargedStates>(aggregator, nodes, context.memory);
      addNodes(levels_.size(), children, *level);
      levels_.push_back(std::move(level));
    }
  }

  /// A group for each range of values, which it gets in their order.
  [[nodiscard]] std::unique_ptr<ChargedStates> statesOf(std::span<const Range> frames) const {
    auto states = std::make_unique<ChargedStates>(aggregator_, frames.size(), context_.memory);
    addCover(0, frames, *states);
    return states;
  }

 private:
  void addCover(std::size_t level, std::span<const Range> ranges, ChargedStates& states) const {
    if (level == levels_.size()) {
      addNodes(level, ranges, states);
      return;
    }
    std::vector<Range> heads(ranges.begin(), ranges.end());
    std::vector<Range> parents(ranges.size());
    std::vector<Range> tails(ranges.size());
    for (std::size_t at = 0; at < ranges.size(); ++at) {
      const Range whole{(ranges[at].begin + kTreeFanOut - 1) / kTreeFanOut, ranges[at].end / kTreeFanOut};
      if (whole.begin < whole.end) {
        heads[at].end = whole.begin * kTreeFanOut;
        parents[at] = whole;
        tails[at] = {whole.end * kTreeFanOut, ranges[at].end};
      }
    }
    addNodes(level, heads, states);
    addCover(level + 1, parents, states);
    addNodes(level, tails, states);
  }

  /// Adds each range of that level's nodes to the group of its place.
  void addNodes(std::size_t level, std::span<const Range> ranges, ChargedStates& states) const {
    // Merging states of any size may take long, and much memory, so it is checked more often.
    const auto most = level == 0 || aggregator_.traits().isFixedSize ? kBlockRows : 64;
    Buffer<std::uint32_t> nodes;
    Buffer<std::uint32_t> groups;
    const auto flush = [&] {
      context_.throwIfStopped();
      if (level == 0) {
        states.accumulator->add(batchOf(nodes), groups);
      } else {
        states.accumulator->mergeFrom(*levels_[level - 1]->accumulator, nodes, groups);
      }
      states.memory.resize(states.fixedBytes + states.accumulator->heapBytes());
      nodes.clear();
      groups.clear();
    };
    for (std::uint32_t group = 0; group < ranges.size(); ++group) {
      for (auto node = ranges[group].begin; node < ranges[group].end; ++node) {
        nodes.push_back(node);
        groups.push_back(group);
        if (nodes.size() == most) {
          flush();
        }
      }
    }
    if (!nodes.empty()) {
      flush();
    }
  }

  [[nodiscard]] AggregatorBatch batchOf(std::span<const std::uint32_t> places) const {
    AggregatorBatch batch{values_.values.valueCount() == 0 ? Vector() : values_.values.takeValues(places),
                          values_.dictionary};
    if (!values_.places.empty()) {
      batch.times = values_.times.take(places);
      batch.places = gather(values_.places, places);
    }
    return batch;
  }

  const Aggregator& aggregator_;
  const AggregatorBatch& values_;
  const WorkContext& context_;
  /// From level 1.
  std::vector<std::unique_ptr<ChargedStates>> levels_;
};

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

}  // namespace

Table aggregateFrames(const AggregatorSpec& spec, const Table& table, std::vector<Range> frames,
                      const WorkContext& context, Reservation& memory) {
  const auto aggregator = makeAggregator(spec);
  const auto input = readFrameInput(spec, *aggregator, table);
  const auto frameOfRow = numberFrames(frames, input);
  std::size_t widest = 0;
  std::size_t total = 0;
  for (const auto frame : frames) {
    widest = std::max<std::size_t>(widest, frame.size());
    total += frame.size();
  }
  const StateTree tree(*aggregator, input, total > kMostOverlapWithoutTree * input.starts.back() ? widest : 0,
                       context);

  const std::size_t framesAtOnce = aggregator->traits().isFixedSize ? kBlockRows : kBlockRows / 8;
  std::vector<Table> parts;
  for (std::size_t first = 0; first < frames.size(); first += framesAtOnce) {
    const auto groups = sequence(std::min(framesAtOnce, frames.size() - first));
    const auto states = tree.statesOf(std::span(frames).subspan(first, groups.size()));
    auto& part = parts.emplace_back(groups.size());
    part.set(spec.name, states->accumulator->results(groups));
    if (spec.keepsState) {
      part.set(stateColumnOf(spec.name), states->accumulator->states(groups));
    }
    memory.grow(2 * part.decodedBytes());
  }
  return concatenate(parts).take(frameOfRow);
}

}  // namespace henge
