#include "query/aggregate/aggregation.hpp"

#include "query/aggregate/block_aggregator.hpp"
#include "query/expression/cast.hpp"
#include "query/expression/functions.hpp"
#include "query/order/concatenate.hpp"

namespace henge {
namespace {

/// Long enough to hide the cost of scheduling it, short enough to share cores and stop promptly.
constexpr std::uint32_t kMorselRows = 64 * kBlockRows;
constexpr std::uint32_t kOutputRows = 16 * kBlockRows;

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

class Aggregation {
 public:
  Aggregation(const Aggregate& spec, const AggregateInput& input, const WorkContext& context,
              Reservation& output)
      : spec_(spec),
        input_(input),
        context_(context),
        output_(output),
        keyMemory_(context.memory, "Grouping") {
    for (std::size_t table = 0; table < input.tables.size(); ++table) {
      for (const auto range : input.tables[table].ranges) {
        rows_ += range.size();
        for (const auto piece : cutRange(range, kMorselRows)) {
          morsels_.push_back({table, piece});
        }
      }
    }
  }

  std::vector<Table> run() {
    if (morsels_.empty()) {
      return {};
    }
    const auto tables = bindTables();
    const auto shape = chooseShape(tables);
    std::vector<std::unique_ptr<GroupTable>> lanes(context_.executor.lanes());
    parallelFor(context_.executor, morsels_.size(), [&](std::size_t index, std::size_t lane) {
      context_.throwIfStopped();
      if (!lanes[lane]) {
        lanes[lane] = std::make_unique<GroupTable>(shape, context_.memory);
      }
      const auto [table, rows] = morsels_[index];
      for (const auto piece : cutRange(rows, kBlockRows)) {
        Selection selection(piece.begin / kBlockRows, input_.tables[table].table.rows);
        if (piece.size() < selection.count()) {
          selection.keep(RowMask::of({piece.begin - selection.firstRow(), piece.end - selection.firstRow()}));
        }
        aggregateBlock(tables[table], selection, shape.keys, *lanes[lane], context_.memory);
      }
    });
    std::erase(lanes, nullptr);
    if (shape.isArray || lanes.size() == 1) {
      mergeByPlace(shape, lanes);
    } else {
      mergeByHash(shape, lanes);
    }
    return std::move(results_);
  }

 private:
  using Lanes = std::vector<std::unique_ptr<GroupTable>>;

  [[nodiscard]] bool readsStates() const { return spec_.phase == Aggregate::Phase::Final; }

  [[nodiscard]] std::vector<BoundTable> bindTables() const {
    const Condition filter(input_.filter);
    std::vector<Condition> aggregatorFilters;
    aggregatorFilters.reserve(spec_.aggregators.size());
    for (const auto& aggregator : spec_.aggregators) {
      aggregatorFilters.emplace_back(aggregator.filter);
    }
    std::vector<BoundTable> bound(input_.tables.size());
    parallelFor(context_.executor, bound.size(), [&](std::size_t number, std::size_t) {
      context_.throwIfStopped();
      const auto& table = input_.tables[number].table;
      bound[number] = {.number = number, .filter = filter.bind(table), .holdsStates = readsStates()};
      for (std::size_t at = 0; at < spec_.aggregators.size(); ++at) {
        const auto& aggregator = spec_.aggregators[at];
        auto& input = bound[number].inputs.emplace_back();
        if (readsStates()) {
          input.values = table.find(aggregator.name);
          continue;
        }
        if (const auto type = functionOf(aggregator).inputType; type && aggregator.input) {
          input.values = castColumn(bindExpr(*aggregator.input, table), *type);
        }
        input.filter = aggregator.filter ? aggregatorFilters[at].bind(table) : nullptr;
      }
    });
    return bound;
  }

  [[nodiscard]] std::vector<ColumnPtr> bindEverywhere(const Expr& expr, ValueType type) {
    std::vector<ColumnPtr> columns;
    for (const auto& [table, ranges] : input_.tables) {
      context_.throwIfStopped();
      const auto source = bindExpr(expr, table);
      keyMemory_.grow(bytesToCast(*source, type));
      const auto& column = columns.emplace_back(castColumn(source, type));
      if (column != source && !isNumeric(type)) {
        // Once for itself, and once for its part of the common dictionary.
        keyMemory_.grow(2 * column->dictionary()->heapBytes());
      }
    }
    return columns;
  }

  [[nodiscard]] KeyCoderPtr bucketCoder() {
    auto times = bindEverywhere(Expr::column(readsStates() ? kBucketColumn : kTimeColumn), ValueType::Long);
    Interval extent{kEternity.end, kEternity.start};
    for (const auto& [table, rows] : morsels_) {
      for (auto block = rows.begin / kBlockRows; block < blocksFor(rows.end); ++block) {
        const auto bounds = times[table]->longBoundsOf(block).value_or(
            Bounds{toMillis(kEternity.start), toMillis(kEternity.end) - 1});
        extent = {std::min(extent.start, fromMillis(bounds.least)),
                  std::max(extent.end, fromMillis(bounds.most + 1))};
      }
    }
    return makeBucketCoder(std::move(times), spec_.granularity, extent);
  }

  [[nodiscard]] KeyCoderPtr keyCoder(const GroupKey& key) {
    auto columns = bindEverywhere(readsStates() ? Expr::column(key.name) : key.expr, key.type);
    if (isNumeric(key.type)) {
      return makeNumberCoder(std::move(columns));
    }
    // A cast makes a new column for every query, which a cache could never find again.
    const bool stored =
        key.expr.kind == Expr::Kind::Column && input_.tables[0].table.find(key.expr.name) == columns[0];
    auto ids = input_.idCache != nullptr && stored && columns.size() > 1
                   ? input_.idCache->find(input_.datasource, key.expr.name, columns)
                   : commonIdsOf(columns);
    return makeTextCoder(std::move(columns), std::move(ids));
  }

  [[nodiscard]] GroupShape chooseShape(const std::vector<BoundTable>& tables) {
    std::vector<KeyCoderPtr> coders;
    if (!spec_.granularity.isAll()) {
      coders.push_back(bucketCoder());
    }
    for (const auto& key : spec_.keys) {
      coders.push_back(keyCoder(key));
    }
    GroupShape shape{.keys = KeyLayout(std::move(coders)), .isArray = true};
    for (std::size_t at = 0; at < spec_.aggregators.size(); ++at) {
      const bool skipsRows = std::ranges::any_of(tables, [&](const BoundTable& table) {
        const auto& [values, filter] = table.inputs[at];
        return filter || (values && values->shape().nullable);
      });
      shape.aggregators.push_back({&functionOf(spec_.aggregators[at]), skipsRows});
    }
    // Every lane clears and reads its whole array, which must not cost more than hashing the rows would.
    const auto lanes = std::min(context_.executor.lanes(), morsels_.size());
    const auto worthwhile = std::max<std::size_t>(kOutputRows, 4 * rows_ / lanes);
    const auto affordable = context_.memory.availableBytes() / 4 / lanes / shape.bytesPerGroup();
    shape.isArray = shape.keys.keyCount().value_or(UINT64_MAX) <= std::min({worthwhile, affordable, kGiB});
    return shape;
  }

  /// In arrays a group has the same place in every lane, so ranges of places merge independently.
  void mergeByPlace(const GroupShape& shape, const Lanes& lanes) {
    const auto pieces = cutRange({0, lanes[0]->numberLimit()}, kOutputRows);
    parallelFor(context_.executor, pieces.size(), [&](std::size_t piece, std::size_t) {
      for (const auto& other : std::span(lanes).subspan(1)) {
        lanes[0]->merge(*other, other->groupsIn(pieces[piece]));
      }
      emit(shape, *lanes[0], pieces[piece]);
    });
  }

  void mergeByHash(const GroupShape& shape, const Lanes& lanes) {
    parallelFor(context_.executor, lanes.size(), [&](std::size_t partition, std::size_t) {
      GroupTable merged(shape, context_.memory);
      for (const auto& lane : lanes) {
        for (const auto piece : cutRange({0, lane->numberLimit()}, kOutputRows)) {
          context_.throwIfStopped();
          if (const auto groups = lane->inPartition(lane->groupsIn(piece), partition, lanes.size());
              !groups.empty()) {
            merged.merge(*lane, groups);
          }
        }
      }
      for (const auto piece : cutRange({0, merged.numberLimit()}, kOutputRows)) {
        emit(shape, merged, piece);
      }
    });
  }

  void emit(const GroupShape& shape, GroupTable& source, Range numbers) {
    context_.throwIfStopped();
    const auto groups = source.groupsIn(numbers);
    if (groups.empty()) {
      return;
    }
    Table table{groups.size()};
    const auto keys = shape.keys.unpack(source.keysOf(groups));
    auto key = keys.begin();
    if (!spec_.granularity.isAll()) {
      table.set(kBucketColumn, *key++);
    }
    for (const auto& named : spec_.keys) {
      table.set(named.name, *key++);
    }
    for (std::size_t at = 0; at < spec_.aggregators.size(); ++at) {
      const auto& accumulator = source.accumulator(at);
      table.set(spec_.aggregators[at].name,
                makeColumn(spec_.phase == Aggregate::Phase::Partial ? accumulator.states(groups)
                                                                    : accumulator.results(groups)));
    }
    const std::scoped_lock lock(resultsMutex_);
    output_.grow(table.decodedBytes());
    results_.push_back(std::move(table));
  }

  const Aggregate& spec_;
  const AggregateInput& input_;
  const WorkContext& context_;
  Reservation& output_;
  /// For keys that are read as another type than they are stored in.
  Reservation keyMemory_;
  std::vector<Morsel> morsels_;
  std::size_t rows_ = 0;
  std::mutex resultsMutex_;
  std::vector<Table> results_;
};

}  // namespace

std::vector<Table> aggregate(const Aggregate& spec, const AggregateInput& input, const WorkContext& context,
                             Reservation& output) {
  auto tables = Aggregation(spec, input, context, output).run();
  std::size_t groups = 0;
  for (const auto& table : tables) {
    groups += table.rows;
  }
  if (spec.phase != Aggregate::Phase::Partial || groups == 0 || groups > kOutputRows) {
    return tables;
  }
  // A few groups should not make the final phase merge whole dictionaries.
  auto few = concatenate(tables);
  for (auto& [name, column] : few.columns) {
    column = copyRows(*column, sequence(groups));
  }
  return {few};
}

}  // namespace henge
