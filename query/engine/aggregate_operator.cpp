#include "query/engine/aggregate_operator.hpp"

#include "query/engine/operators.hpp"
#include "query/engine/scan.hpp"
#include "query/order/concatenate.hpp"
#include "query/order/held_bytes.hpp"
#include "query/spill/partial_store.hpp"

namespace henge {
namespace {

/// A row's place is its origin, then a count in the bits below.
constexpr unsigned kPlaceBitsPerOrigin = 40;
/// Pulled rows are aggregated when this much has gathered, which is enough to keep all cores busy.
constexpr std::size_t kBatchBytes = 64 * kMiB;
/// Dealing out a pile again cannot split a group. Each time makes 32 piles of one.
constexpr std::uint32_t kMaxDepth = 3;
constexpr std::size_t kFewestRowsToDeal = 1024;

/// For groups that cannot be split further: they fit the memory limit, or the query fails.
class NoOverflow final : public Overflow {
 public:
  [[nodiscard]] bool isTooMuch(std::size_t /*bytes*/) const override { return false; }
  void add(const Table& /*states*/) override {
    fail(ErrorKind::Internal, "An aggregation overflowed unasked");
  }
  [[nodiscard]] bool empty() const override { return true; }
};

class AggregateOperator final : public BlockingOperator {
 public:
  AggregateOperator(const Aggregate& step, OperatorPtr pulled, AggregateInput stored, const QueryState& state)
      : BlockingOperator(std::move(pulled), state.context, "Grouping"),
        step_(step),
        merging_(step),
        state_(state),
        batch_(std::move(stored)),
        store_(step, state.spill, state.context.memory) {
    merging_.phase = Aggregate::Phase::Final;
  }

 private:
  void consume(Rows rows) override {
    if (step_.phase == Aggregate::Phase::Final) {
      store_.add(rows.table);
      return;
    }
    batchBytes_ += bytesToHold(rows.table) + (rows.table.rows * sizeof(std::uint32_t));
    memory().resize(batchBytes_);
    auto& added = batch_.tables.emplace_back(allRowsOf(std::move(rows.table)));
    added.firstPlace = (std::uint64_t{rows.origin} << kPlaceBitsPerOrigin) + rowsPulled_;
    rowsPulled_ += added.table->rows;
    if (batchBytes_ > kBatchBytes || state_.spill.isTooMuch(2 * batchBytes_)) {
      store_.expectStates();
      aggregate(step_, std::exchange(batch_, {}), state_.context, store_, memory());
      memory().resize(batchBytes_ = 0);
    }
  }

  std::optional<std::vector<Table>> produce() override {
    if (!std::exchange(allAdded_, true)) {
      auto groups = aggregate(step_, std::exchange(batch_, {}), state_.context, store_, memory());
      piles_ = store_.takePiles();
      return groups;
    }
    memory().resize(0);
    if (piles_.empty()) {
      return std::nullopt;
    }
    auto pile = std::move(piles_.back());
    piles_.pop_back();
    return step_.phase == Aggregate::Phase::Partial ? passOn(std::move(pile)) : merge(std::move(pile));
  }

  /// A few tables at a time. Merging them is left to the final phase.
  std::vector<Table> passOn(Pile pile) {
    auto tables = std::exchange(pile.inMemory, {});
    for (std::size_t bytes = 0; bytes < kMiB && !pile.onDisk.empty(); pile.onDisk.pop_back()) {
      bytes += pile.onDisk.back().size;
      tables.push_back(pile.onDisk.back().read());
    }
    if (!pile.onDisk.empty()) {
      piles_.push_back(std::move(pile));
    }
    return tables;
  }

  /// Gives the pile's groups, or deals them into smaller piles.
  std::vector<Table> merge(Pile pile) {
    const bool canDeal = pile.depth < kMaxDepth && pile.rows > kFewestRowsToDeal;
    PartialStore finer(step_, state_.spill, state_.context.memory, pile.depth);
    std::vector<Table> groups;
    if (canDeal && !pile.onDisk.empty() && finer.isTooMuch(kCopiesToMerge * pile.decodedBytes)) {
      dealAgain(std::move(pile), finer);
    } else {
      const Reservation states(state_.context.memory, "Grouping", pile.decodedBytes);
      NoOverflow none;
      groups = aggregate(merging_, load(std::move(pile)), state_.context,
                         canDeal ? static_cast<Overflow&>(finer) : none, memory());
    }
    auto piles = finer.takePiles();
    if (piles.size() == 1) {
      piles[0].depth = kMaxDepth;
    }
    std::ranges::move(piles, std::back_inserter(piles_));
    return groups;
  }

  /// Small tables are joined first, or each dealing would leave them smaller still.
  void dealAgain(Pile pile, PartialStore& finer) const {
    std::vector<Table> tables;
    for (std::size_t bytes = 0; !pile.onDisk.empty();) {
      state_.context.throwIfStopped();
      bytes += pile.onDisk.back().size;
      tables.push_back(pile.onDisk.back().read());
      pile.onDisk.pop_back();
      if (bytes > kMiB || pile.onDisk.empty()) {
        finer.add(concatenate(std::exchange(tables, {})));
        bytes = 0;
      }
    }
  }

  [[nodiscard]] AggregateInput load(Pile pile) const {
    pile.inMemory.resize(pile.inMemory.size() + pile.onDisk.size());
    parallelFor(state_.context.executor, pile.onDisk.size(), [&](std::size_t at, std::size_t) {
      pile.inMemory[pile.inMemory.size() - 1 - at] = pile.onDisk[at].read();
    });
    AggregateInput input;
    for (auto& table : pile.inMemory) {
      input.tables.push_back(allRowsOf(std::move(table)));
    }
    return input;
  }

  const Aggregate& step_;
  Aggregate merging_;
  const QueryState& state_;
  AggregateInput batch_;
  std::size_t batchBytes_ = 0;
  std::uint64_t rowsPulled_ = 0;
  PartialStore store_;
  bool allAdded_ = false;
  std::vector<Pile> piles_;
};

}  // namespace

TableRows allRowsOf(Table table) {
  const Range all{0, static_cast<std::uint32_t>(table.rows)};
  return {shareTable(std::move(table)), {all}};
}

AggregateInput storedInput(const Scan& scan, Sources sources, const QueryState& state) {
  AggregateInput stored{.filter = scan.filter, .idCache = state.idCache};
  for (const auto& name : scan.datasources) {
    stored.datasource.append(name).push_back('/');
  }
  std::uint64_t rowsBefore = 0;
  for (const auto& source : sources) {
    if (auto ranges = rowsToScan(source, scan.intervals); !ranges.empty()) {
      stored.tables.push_back({source.table, std::move(ranges),
                               (std::uint64_t{source.origin} << kPlaceBitsPerOrigin) + rowsBefore});
      rowsBefore += source.table->rows;
    }
  }
  return stored;
}

OperatorPtr makeAggregateOperator(const Aggregate& step, AggregateInput input, const QueryState& state) {
  return std::make_unique<AggregateOperator>(step, nullptr, std::move(input), state);
}

OperatorPtr makeOperator(const Aggregate& step, OperatorPtr input, QueryState& state) {
  return std::make_unique<AggregateOperator>(step, std::move(input), AggregateInput(), state);
}

OperatorPtr makeOperator(const Aggregate& step, const Scan& scan, Sources sources, QueryState& state) {
  return makeAggregateOperator(step, storedInput(scan, sources, state), state);
}

}  // namespace henge
