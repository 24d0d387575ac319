#include "query/aggregate/aggregation.hpp"

#include "query/aggregate/leaders.hpp"
#include "query/aggregate/table_binder.hpp"
#include "query/expression/work_scope.hpp"

namespace henge {
namespace {

/// Long enough to hide the cost of scheduling it, short enough to share cores and stop promptly.
constexpr std::size_t kMostMorselBlocks = 64;
constexpr std::size_t kLeastMorselBlocks = 16;
/// Lanes end together if each takes this many.
constexpr std::size_t kMorselsPerLane = 12;
constexpr std::uint32_t kOutputRows = 16 * kBlockRows;
constexpr std::size_t kOutputStateBytes = 2 * kMiB;
/// Merging the lanes' tables copies them, and a hash table also doubles as it grows.
constexpr std::size_t kArrayCopies = 2;
constexpr std::size_t kHashCopies = 3;

struct Morsel {
  std::size_t table;
  Range rows;
};

std::vector<Range> cutRange(Range range, std::uint32_t step) {
  std::vector<Range> pieces;
  for (auto begin = range.begin; begin < range.end; begin = pieces.back().end) {
    pieces.push_back({begin, std::min(range.end, ((begin / step) + 1) * step)});
  }
  return pieces;
}

std::size_t rowsOf(std::span<const TableRows> tables) {
  std::size_t rows = 0;
  for (const auto& table : tables) {
    for (const auto range : table.ranges) {
      rows += range.size();
    }
  }
  return rows;
}

std::vector<Morsel> morselsOf(std::span<const TableRows> tables, std::size_t lanes) {
  const auto blocks = std::clamp(blocksFor(rowsOf(tables)) / (lanes * kMorselsPerLane), kLeastMorselBlocks,
                                 kMostMorselBlocks);
  std::vector<Morsel> morsels;
  for (std::size_t table = 0; table < tables.size(); ++table) {
    for (const auto range : tables[table].ranges) {
      for (const auto piece : cutRange(range, blocks * kBlockRows)) {
        morsels.push_back({table, piece});
      }
    }
  }
  return morsels;
}

/// Of the tables that are bound at one time.
class Aggregation {
 public:
  Aggregation(const Aggregate& spec, TableBinder& binder, const WorkContext& context, Overflow& overflow,
              Reservation& output)
      : spec_(spec),
        context_(context),
        overflow_(overflow),
        output_(output),
        bound_(binder.bindNext()),
        morsels_(morselsOf(bound_.rows, context.executor.lanes())),
        lanes_(std::min(context.executor.lanes(), morsels_.size())),
        shape_(chooseShape(binder.aggregators())),
        isAll_(binder.done()) {}

  std::vector<Table> run() {
    parallelFor(context_.executor, morsels_.size(),
                [&](std::size_t index, std::size_t lane) { addMorsel(morsels_[index], lanes_[lane]); });
    std::erase(lanes_, nullptr);
    if (!isAll_ || !overflow_.empty()) {
      parallelFor(context_.executor, lanes_.size(),
                  [&](std::size_t lane, std::size_t) { shed(lanes_[lane]); });
    } else if (mergesInPlace()) {
      mergeByPlace();
    } else {
      mergeByPartition();
    }
    return std::move(results_);
  }

 private:
  [[nodiscard]] GroupShape chooseShape(const std::vector<AggregatorPtr>& aggregators) {
    GroupShape shape{.keys = KeyLayout(std::move(bound_.coders)), .isArray = true};
    for (std::size_t at = 0; at < aggregators.size(); ++at) {
      const bool skipsRows = std::ranges::any_of(bound_.tables, [&](const BoundTable& table) {
        const auto& input = table.inputs[at];
        return input.filter || (input.values && input.values->shape().nullable);
      });
      shape.aggregators.push_back({aggregators[at], skipsRows});
      if (aggregators[at]->traits().countsRows && !skipsRows && spec_.phase != Aggregate::Phase::Final) {
        shape.rowCounter = at;
      }
    }
    const auto rows = rowsOf(bound_.rows);
    // Every lane clears and reads its whole array, which must not cost more than hashing the rows would.
    const auto worthwhile = std::max<std::size_t>(kOutputRows, 4 * rows / lanes_.size());
    const auto keys = shape.keys.keyCount().value_or(UINT64_MAX);
    shape.isArray = keys <= std::min(worthwhile, kGiB) &&
                    (keys == 1 || !overflow_.isTooMuch((lanes_.size() + 1) * keys * shape.bytesPerGroup()));
    // Counts are slower to read back than marks.
    if (keys > rows / 16) {
      shape.rowCounter.reset();
    }
    return shape;
  }

  void addMorsel(const Morsel& morsel, std::unique_ptr<GroupTable>& groups) {
    context_.throwIfStopped();
    const expression::WorkScope scope(context_);
    for (const auto piece : cutRange(morsel.rows, kBlockRows)) {
      if (!groups) {
        groups = std::make_unique<GroupTable>(shape_, context_.memory);
      }
      Selection selection(piece.begin / kBlockRows, bound_.rows[morsel.table].table.rows);
      if (piece.size() < selection.count()) {
        selection.keep(RowMask::of({piece.begin - selection.firstRow(), piece.end - selection.firstRow()}));
      }
      aggregateBlock(bound_.tables[morsel.table], selection, shape_.keys, *groups, context_.memory);
      if (const auto bytes = groups->grownBytes();
          bytes > 0 &&
          overflow_.isTooMuch(bytes * (shape_.isArray ? kArrayCopies : kHashCopies) * lanes_.size())) {
        shed(groups);
      }
    }
  }

  void shed(std::unique_ptr<GroupTable>& groups) {
    for (const auto piece : piecesOf(*groups)) {
      if (const auto numbers = groups->groupsIn(piece); !numbers.empty()) {
        overflow_.add(tableOf(*groups, numbers, true));
      }
    }
    groups.reset();
  }

  /// Threads cannot share states that grow, but each can have a small array for its partition of them.
  [[nodiscard]] bool mergesInPlace() const {
    const auto places = lanes_[0]->numberLimit();
    return lanes_.size() == 1 ||
           (shape_.isArray && (shape_.isFixedSize() || places == 1 || places > kOutputRows));
  }

  /// In arrays a group has the same place in every lane, so ranges of places merge independently.
  void mergeByPlace() {
    InlineExecutor oneThread;
    const auto pieces = piecesOf(*lanes_[0]);
    parallelFor(shape_.isFixedSize() ? context_.executor : oneThread, pieces.size(),
                [&](std::size_t piece, std::size_t) {
                  for (const auto& other : std::span(lanes_).subspan(1)) {
                    lanes_[0]->merge(*other, other->groupsIn(pieces[piece]));
                  }
                  emit(*lanes_[0], pieces[piece]);
                });
  }

  void mergeByPartition() {
    parallelFor(context_.executor, lanes_.size(), [&](std::size_t partition, std::size_t) {
      GroupTable merged(shape_, context_.memory);
      for (const auto& lane : lanes_) {
        for (const auto piece : piecesOf(*lane)) {
          context_.throwIfStopped();
          if (const auto groups = lane->inPartition(lane->groupsIn(piece), partition, lanes_.size());
              !groups.empty()) {
            merged.merge(*lane, groups);
          }
        }
      }
      for (const auto piece : piecesOf(merged)) {
        emit(merged, piece);
      }
    });
  }

  /// Fewer groups to a table where their states are large.
  static std::vector<Range> piecesOf(const GroupTable& groups) {
    const auto fitting = kOutputStateBytes * groups.numberLimit() / (groups.grownBytes() + 1);
    return cutRange({0, groups.numberLimit()}, std::clamp<std::size_t>(fitting, 1, kOutputRows));
  }

  [[nodiscard]] Table tableOf(GroupTable& source, GroupNumbers groups, bool asStates) const {
    context_.throwIfStopped();
    Table table{groups.size()};
    const auto keys = shape_.keys.unpack(source.keysOf(groups));
    auto key = keys.begin();
    if (!spec_.granularity.isAll()) {
      table.set(kBucketColumn, *key++);
    }
    for (const auto& named : spec_.keys) {
      table.set(named.name, *key++);
    }
    for (std::size_t at = 0; at < spec_.aggregators.size(); ++at) {
      const auto& aggregator = spec_.aggregators[at];
      const auto& accumulator = source.accumulator(at);
      table.set(aggregator.name, asStates ? accumulator.states(groups) : accumulator.results(groups));
      if (aggregator.keepsState && !asStates) {
        table.set(stateColumnOf(aggregator.name), accumulator.states(groups));
      }
    }
    return table;
  }

  void emit(GroupTable& source, Range numbers) {
    auto groups = source.groupsIn(numbers);
    if (spec_.leaders) {
      keepLeaders(groups, source.accumulator(spec_.leaders->aggregator), *spec_.leaders);
    }
    if (groups.empty()) {
      return;
    }
    auto table = tableOf(source, groups, spec_.phase == Aggregate::Phase::Partial);
    const std::scoped_lock lock(resultsMutex_);
    output_.grow(table.decodedBytes());
    results_.push_back(std::move(table));
  }

  const Aggregate& spec_;
  const WorkContext& context_;
  Overflow& overflow_;
  Reservation& output_;
  BoundTables bound_;
  std::vector<Morsel> morsels_;
  std::vector<std::unique_ptr<GroupTable>> lanes_;
  GroupShape shape_;
  /// False if more tables are still to be bound.
  bool isAll_;
  std::mutex resultsMutex_;
  std::vector<Table> results_;
};

}  // namespace

std::vector<Table> aggregate(const Aggregate& spec, const AggregateInput& input, const WorkContext& context,
                             Overflow& overflow, Reservation& output) {
  std::vector<Table> tables;
  for (TableBinder binder(spec, input, context, overflow); !binder.done();) {
    tables = Aggregation(spec, binder, context, overflow, output).run();
  }
  std::size_t groups = 0;
  for (const auto& table : tables) {
    groups += table.rows;
  }
  if (spec.phase != Aggregate::Phase::Partial || groups == 0 || groups > kOutputRows) {
    return tables;
  }
  // A few groups should not make the final phase merge whole dictionaries.
  for (auto& table : tables) {
    for (auto& [name, column] : table.columns) {
      column = copyRows(*column, sequence(table.rows));
    }
  }
  return tables;
}

}  // namespace henge
