#include "query/spill/sorted_runs.hpp"

#include <numeric>

#include "query/order/concatenate.hpp"

namespace henge {
namespace {

/// Merging holds two pieces of each run, so this many runs merge in the memory that one took.
constexpr std::size_t kRunsToMerge = 128;
constexpr std::size_t kFewestRowsToSplit = 256;
constexpr std::size_t kMostRowsPerPiece = 4 * std::size_t{kBlockRows};

}  // namespace

SortedRuns::SortedRuns(std::vector<SortKey> keys, const SpillSpace& space, const WorkContext& context)
    : keys_(std::move(keys)), context_(context), writer_(space), memory_(context.memory, "Sorting") {
  keys_.push_back({std::string(kPlaceColumn)});
}

void SortedRuns::add(const Table& table, std::span<const std::uint32_t> order) {
  const auto rowsPerPiece =
      std::clamp(order.size() / (2 * kRunsToMerge), std::min((order.size() / 4) + 1, kFewestRowsToSplit),
                 kMostRowsPerPiece);
  Buffer<std::uint32_t> firstRows;
  Buffer<std::int64_t> firstPlaces;
  for (std::size_t first = 0; first < order.size(); first += rowsPerPiece) {
    context_.throwIfStopped();
    auto piece = table.take(order.subspan(first, std::min(rowsPerPiece, order.size() - first)));
    Buffer<std::int64_t> places(piece.rows);
    std::iota(places.begin(), places.end(), rows_);
    piece.set(kPlaceColumn, makeColumn({.longs = std::move(places)}));
    pieces_.push_back(writer_.add(piece));
    firstRows.push_back(order[first]);
    firstPlaces.push_back(std::exchange(rows_, rows_ + static_cast<std::int64_t>(piece.rows)));
  }
  auto& firsts = firstRows_.emplace_back(Table{firstRows.size()});
  for (const auto& key : keys_) {
    if (const auto column = table.find(key.column)) {
      firsts.set(key.column, copyRows(*column, firstRows));
    }
  }
  firsts.set(kPlaceColumn, makeColumn({.longs = std::move(firstPlaces)}));
}

std::optional<Table> SortedRuns::next() {
  if (piecesRead_ == pieces_.size()) {
    return std::nullopt;
  }
  if (piecesRead_ == 0) {
    writer_.flush();
    firstRows_ = {concatenate(firstRows_)};
    readingOrder_ = sortedRows(firstRows_[0], {keys_}, context_);
  }
  std::vector<Table> tables{std::exchange(waiting_, {})};
  // As many new rows as are waiting, so that no row is sorted more than a few times.
  for (std::size_t rows = 0; piecesRead_ < pieces_.size() && rows <= tables[0].rows;
       rows += tables.back().rows) {
    tables.push_back(std::exchange(pieces_[readingOrder_[piecesRead_++]], {}).read());
  }
  const bool more = piecesRead_ < pieces_.size();
  if (more) {
    tables.push_back(firstRows_[0].take(std::span(readingOrder_).subspan(piecesRead_, 1)));
  }
  const auto all = concatenate(std::exchange(tables, {}));
  memory_.resize(bytesToSort(all));
  const auto order = sortedRows(all, {keys_}, context_);
  const auto boundary = more ? std::ranges::find(order, all.rows - 1) : order.end();
  if (more) {
    waiting_ = all.take({std::next(boundary), order.end()});
  }
  return all.take({order.begin(), boundary});
}

}  // namespace henge
