// Merges piles and deals them out, on as many cores as memory allows.
#pragma once

#include "ingest/build/pile.hpp"
#include "ingest/build/row_merger.hpp"

namespace henge {

/// For each dimension, the type that holds its values in all of a load's tables. Null if it has none.
using DimensionTypes = std::map<std::string, std::optional<ValueType>>;

struct PileMerger {
  /// Gives each row of a table its destination.
  using Router = std::function<Buffer<std::uint32_t>(const Table&)>;

  const RollupSpec& rollup;
  const DimensionTypes& types;
  /// Of one merge.
  PileSize limit;
  const IngestContext& context;

  /// A dimension or the time, alike whichever of the load's tables it is read from.
  [[nodiscard]] ColumnPtr keyColumn(const Table& table, const std::string& name) const;

  /// Calls `use` once for each pile, on any thread.
  void mergeEach(std::span<const Pile> piles,
                 const std::function<void(std::size_t index, const RowMerger&)>& use) const;

  /// Gives a pile for each of `count` destinations. Rows that roll up together must go to the same one.
  [[nodiscard]] std::vector<Pile> deal(Pile pile, std::uint32_t count, const Router& route) const;
};

}  // namespace henge
