#include "ingest/build/pile_merger.hpp"

#include <atomic>

#include "query/order/concatenate.hpp"

namespace henge {
namespace {

/// More destinations take several passes, since pieces would otherwise be too small to pay.
constexpr std::uint32_t kFanOut = 64;

/// Each of the piles takes `stride` neighbouring destinations, counting from `first`.
std::vector<Pile> dealOnce(const PileMerger& merger, const Pile& pile, std::uint32_t first,
                           std::uint32_t stride, const PileMerger::Router& route) {
  // The merged rows and their copies are in memory beside what was merged.
  const auto batches = chop(pile, {merger.limit.rows, merger.limit.bytes / 2});
  PieceStore store(merger.context, {UINT64_MAX, merger.context.memoryShare() / 2});
  std::vector<std::map<std::uint32_t, Slice>> dealt(batches.size());
  merger.mergeEach(batches, [&](std::size_t batch, const RowMerger& merged) {
    const auto table = merged.table();
    const auto destinations = route(table);
    std::vector<Buffer<std::uint32_t>> rows(kFanOut);
    for (std::uint32_t row = 0; row < table.rows; ++row) {
      rows.at((destinations[row] - first) / stride).push_back(row);
    }
    for (std::uint32_t at = 0; at < kFanOut; ++at) {
      if (!rows[at].empty()) {
        dealt[batch].emplace(at, store.keep(table, rows[at]));
      }
    }
  });
  store.flush();
  std::vector<Pile> piles(kFanOut);
  for (auto& slices : dealt) {
    for (auto& [at, slice] : slices) {
      piles[at].push_back(std::move(slice));
    }
  }
  return piles;
}

/// Fills `piles`, which stand for the destinations from `first` on.
void dealInto(const PileMerger& merger, Pile pile, std::uint32_t first, std::span<Pile> piles,
              const PileMerger::Router& route) {
  if (piles.size() == 1 || pile.empty()) {
    piles[0] = std::move(pile);
    return;
  }
  const auto count = static_cast<std::uint32_t>(piles.size());
  const auto stride = ((count - 1) / kFanOut) + 1;
  auto coarse = dealOnce(merger, std::exchange(pile, {}), first, stride, route);
  for (std::uint32_t at = 0; at < count; at += stride) {
    dealInto(merger, std::move(coarse[at / stride]), first + at,
             piles.subspan(at, std::min(stride, count - at)), route);
  }
}

}  // namespace

ColumnPtr PileMerger::keyColumn(const Table& table, const std::string& name) const {
  auto column = table.find(name);
  const auto known = types.find(name);
  const auto type = known == types.end() ? std::nullopt : known->second;
  if (!column) {
    return constantColumn({}, type.value_or(ValueType::String), table.rows);
  }
  return type && column->type() != *type ? conformColumn(std::move(column), *type) : column;
}

void PileMerger::mergeEach(std::span<const Pile> piles,
                           const std::function<void(std::size_t, const RowMerger&)>& use) const {
  std::uint64_t largestBytes = 1;
  for (const auto& pile : piles) {
    largestBytes = std::max(largestBytes, sizeOf(pile).bytes);
  }
  const auto& work = context.work;
  const auto lanes = std::min({work.executor.lanes(), piles.size(), 2 * limit.bytes / largestBytes});
  std::atomic<std::size_t> next = 0;
  runLanes(work.executor, std::max<std::size_t>(lanes, 1), [&](std::size_t /*lane*/) {
    work.throwIfStopped();
    const auto index = next++;
    if (index < piles.size()) {
      const Reservation memory(work.memory, "Merging segments", sizeOf(piles[index]).bytes);
      std::vector<Table> tables;
      for (const auto& slice : piles[index]) {
        auto& table = tables.emplace_back(slice.read());
        for (auto& [name, column] : table.columns) {
          column = keyColumn({table.rows, {{name, column}}}, name);
        }
      }
      use(index, RowMerger(std::move(tables), rollup));
    }
    return index + 1 < piles.size();
  });
}

std::vector<Pile> PileMerger::deal(Pile pile, std::uint32_t count, const Router& route) const {
  std::vector<Pile> piles(count);
  dealInto(*this, std::move(pile), 0, piles, route);
  return piles;
}

}  // namespace henge
