#include "query/aggregate/aggregation.hpp"

#include "query/aggregate/group_lane.hpp"
#include "query/aggregate/group_output.hpp"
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

struct Morsel {
  std::size_t table;
  Range rows;
};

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
        laneCount_(std::min(context.executor.lanes(), morsels_.size())),
        shape_(chooseShape(binder.aggregators())),
        laneSetting_{spec, shape_, context, overflow, laneCount_},
        isAll_(binder.done()) {
    std::generate_n(std::back_inserter(lanes_), laneCount_, [this] { return GroupLane(laneSetting_); });
  }

  std::vector<Table> run() {
    parallelFor(context_.executor, morsels_.size(),
                [&](std::size_t index, std::size_t lane) { addMorsel(morsels_[index], lanes_[lane]); });
    std::erase_if(lanes_, std::mem_fn(&GroupLane::empty));
    const bool sheds = !isAll_ || !overflow_.empty();
    const bool hasRuns = std::ranges::any_of(lanes_, &GroupLane::hasRuns);
    parallelFor(sheds || hasRuns || !shape_.isFixedSize() ? context_.executor : oneThread_, lanes_.size(),
                [&](std::size_t lane, std::size_t) {
                  if (sheds) {
                    lanes_[lane].shed();
                  } else if (hasRuns) {
                    lanes_[lane].closeRun();
                  } else {
                    lanes_[lane].groups().settle();
                  }
                });
    if (sheds) {
      return {};
    }
    if (hasRuns) {
      mergeRuns();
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
    const auto keys = shape.keys.keyCount().value_or(UINT64_MAX);
    const auto rows = keys > kOutputRows && keys <= kGiB ? estimatePassingRows() : rowsOf(bound_.rows);
    // Every lane clears and reads its whole array, which must not cost more than hashing the rows would.
    const auto worthwhile = std::max<std::size_t>(kOutputRows, 8 * rows / laneCount_);
    shape.isArray = keys <= std::min(worthwhile, kGiB) &&
                    (keys == 1 || !overflow_.isTooMuch((laneCount_ + 1) * keys * shape.bytesPerGroup()));
    // Counts are slower to read back than marks.
    if (keys > rows / 16) {
      shape.rowCounter.reset();
    }
    return shape;
  }

  /// From a few blocks that are evenly spread.
  [[nodiscard]] std::size_t estimatePassingRows() const {
    constexpr std::size_t kSamples = 16;
    std::size_t tried = 0;
    std::size_t passed = 0;
    for (std::size_t at = 0; at < morsels_.size(); at += (morsels_.size() / kSamples) + 1) {
      const auto& [table, rows] = morsels_[at];
      auto selection = Selection::of(cutRange(rows, kBlockRows)[0], bound_.rows[table].table->rows);
      tried += selection.count();
      bound_.tables[table].filter->narrow(selection);
      passed += selection.count();
    }
    return rowsOf(bound_.rows) * passed / tried;
  }

  void addMorsel(const Morsel& morsel, GroupLane& lane) {
    context_.throwIfStopped();
    const expression::WorkScope scope(context_);
    for (const auto piece : cutRange(morsel.rows, kBlockRows)) {
      aggregateBlock(bound_.tables[morsel.table], Selection::of(piece, bound_.rows[morsel.table].table->rows),
                     shape_.keys, lane.groups(), context_.memory);
      lane.keepSmall();
    }
  }

  /// Threads cannot share states that grow, but each can have a small array for its partition of them.
  [[nodiscard]] bool mergesInPlace() {
    const auto places = lanes_[0].groups().numberLimit();
    return lanes_.size() == 1 ||
           (shape_.isArray && (shape_.isFixedSize() || places == 1 || places > kOutputRows));
  }

  /// In arrays a group has the same place in every lane, so ranges of places merge independently.
  void mergeByPlace() {
    auto& merged = lanes_[0].groups();
    const auto pieces = piecesOf(merged);
    parallelFor(shape_.isFixedSize() ? context_.executor : oneThread_, pieces.size(),
                [&](std::size_t piece, std::size_t) {
                  for (auto& other : std::span(lanes_).subspan(1)) {
                    merged.merge(other.groups(), other.groups().groupsIn(pieces[piece]));
                  }
                  emit(merged, pieces[piece]);
                });
  }

  void mergeByPartition() {
    parallelFor(context_.executor, lanes_.size(), [&](std::size_t partition, std::size_t) {
      GroupTable merged(shape_, context_.memory);
      for (auto& lane : lanes_) {
        const auto& own = lane.groups();
        for (const auto piece : piecesOf(own)) {
          context_.throwIfStopped();
          if (const auto groups = own.inPartition(own.groupsIn(piece), partition, lanes_.size());
              !groups.empty()) {
            merged.merge(own, groups);
          }
        }
      }
      emitAll(merged);
    });
  }

  void mergeRuns() {
    GroupRuns runs;
    for (auto& lane : lanes_) {
      std::ranges::move(lane.takeRuns(), std::back_inserter(runs));
    }
    parallelFor(context_.executor, GroupRun::kPartitions, [&](std::size_t partition, std::size_t) {
      emitAll(*mergePartition(runs, partition, shape_, context_.memory));
    });
  }

  void emitAll(GroupTable& source) {
    for (const auto piece : piecesOf(source)) {
      emit(source, piece);
    }
  }

  void emit(GroupTable& source, Range numbers) {
    auto groups = source.groupsIn(numbers);
    for (std::size_t at = 0; spec_.leaders && at < spec_.aggregators.size(); ++at) {
      if (spec_.aggregators[at].name == spec_.leaders->column) {
        keepLeaders(groups, source.accumulator(at), *spec_.leaders);
      }
    }
    if (groups.empty()) {
      return;
    }
    context_.throwIfStopped();
    auto table = tableOf(spec_, shape_, source, groups, spec_.phase == Aggregate::Phase::Partial);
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
  std::size_t laneCount_;
  GroupShape shape_;
  GroupLane::Setting laneSetting_;
  std::vector<GroupLane> lanes_;
  /// False if more tables are still to be bound.
  bool isAll_;
  InlineExecutor oneThread_;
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
