#include "query/spill/partial_store.hpp"

#include "query/aggregators/sketches/mix_bits.hpp"
#include "query/order/held_bytes.hpp"

namespace henge {
namespace {

/// By value, since ids differ from table to table.
void mixInto(Buffer<std::uint64_t>& hashes, const Column& key) {
  const auto values = key.readAll();
  const auto dictionary = key.dictionary();
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    std::uint64_t bits = 0;
    if (values.isNullAt(row)) {
      bits = 1;
    } else if (dictionary) {
      bits = checksum((*dictionary)[values.ids[row]]);
    } else {
      bits = values.type == ValueType::Long ? static_cast<std::uint64_t>(values.longs[row])
                                            : std::bit_cast<std::uint64_t>(values.doubles[row]);
    }
    hashes[row] = mixBits(hashes[row] ^ bits);
  }
}

}  // namespace

PartialStore::PartialStore(const Aggregate& spec, const SpillSpace& space, MemoryBudget& memory,
                           std::optional<std::uint32_t> depth)
    : spec_(spec),
      space_(space),
      depth_(depth.value_or(0) + 1),
      writer_(space),
      memory_(memory, "Grouping"),
      piles_(depth ? kPiles : 0) {}

void PartialStore::add(const Table& states) {
  expectsStates_ = true;
  std::unique_lock lock(mutex_);
  held_.inMemory.push_back(states);
  held_.rows += states.rows;
  held_.decodedBytes += bytesToHold(states);
  if (piles_.empty() && !isTooMuch(kCopiesToMerge * held_.decodedBytes)) {
    memory_.resize(held_.decodedBytes);
    return;
  }
  piles_.resize(kPiles);
  auto tables = std::exchange(held_, {}).inMemory;
  memory_.resize(0);
  lock.unlock();
  for (auto& table : tables) {
    deal(std::exchange(table, {}));
  }
}

void PartialStore::deal(const Table& states) {
  Buffer<std::uint64_t> hashes(states.rows, mixBits(depth_));
  if (!spec_.granularity.isAll()) {
    mixInto(hashes, *states.find(kBucketColumn));
  }
  for (const auto& key : spec_.keys) {
    mixInto(hashes, *states.find(key.name));
  }
  std::array<Buffer<std::uint32_t>, kPiles> rowsOfPile;
  for (std::uint32_t row = 0; row < states.rows; ++row) {
    rowsOfPile[hashes[row] % kPiles].push_back(row);
  }
  for (std::size_t number = 0; number < kPiles; ++number) {
    if (rowsOfPile[number].empty()) {
      continue;
    }
    const auto table = states.take(rowsOfPile[number]);
    auto spilled = writer_.add(table);
    const std::scoped_lock lock(mutex_);
    auto& pile = piles_[number];
    pile.rows += table.rows;
    pile.decodedBytes += spilled.size + bytesOfWidth(table);
    pile.depth = depth_;
    pile.onDisk.push_back(std::move(spilled));
  }
}

std::vector<Pile> PartialStore::takePiles() {
  writer_.flush();
  auto piles = std::exchange(piles_, {});
  piles.push_back(std::exchange(held_, {}));
  std::erase_if(piles, [](const Pile& pile) { return pile.rows == 0; });
  memory_.resize(0);
  return piles;
}

}  // namespace henge
