#include "ingest/build/pile.hpp"

#include "ingest/build/spilled_table.hpp"
#include "query/order/row_sorter.hpp"

namespace henge {
namespace {

/// A larger buffer would save few files, and cost page faults.
constexpr std::size_t kMaxPendingBytes = 32 * kMiB;

Slice describePiece(const Table& table, std::size_t decodedBytes, std::function<Table()> open) {
  const auto rows = static_cast<std::uint32_t>(table.rows);
  return {std::make_shared<const Piece>(Piece{rows,
                                              (decodedBytes / rows) + RowSorter::kBytesPerRow,
                                              {timeAt(table, 0), timeAt(table, rows - 1) + 1ms},
                                              std::move(open)}),
          {0, rows}};
}

}  // namespace

Table copyRows(const Table& table, std::span<const std::uint32_t> rows) {
  Table copy{rows.size()};
  for (const auto& [name, column] : table.columns) {
    copy.columns.push_back({name, copyRows(*column, rows)});
  }
  return copy;
}

std::uint64_t PileSize::sharesOf(const PileSize& limit) const {
  return rows == 0 ? 0 : 1 + std::max((rows - 1) / limit.rows, (bytes - 1) / limit.bytes);
}

Table Slice::read() const {
  return rows.size() == piece->rows ? piece->open()
                                    : copyRows(piece->open(), sequence(rows.size(), rows.begin));
}

Slice sliceOf(const Table& table, std::size_t decodedBytes) {
  return describePiece(table, decodedBytes, [table] { return Table(table); });
}

PileSize sizeOf(const Pile& pile) {
  PileSize size;
  for (const auto& slice : pile) {
    size += slice.size();
  }
  return size;
}

std::vector<Pile> chop(const Pile& pile, const PileSize& limit) {
  const auto total = sizeOf(pile);
  if (total.fits(limit)) {
    return {pile};
  }
  const auto rowsEach = ((total.rows - 1) / total.sharesOf(limit)) + 1;
  std::vector<Pile> runs(1);
  PileSize filled;
  for (auto rest : pile) {
    while (rest.rows.size() > 0) {
      const auto room = std::min(rowsEach - filled.rows, (limit.bytes - std::min(limit.bytes, filled.bytes)) /
                                                             rest.piece->bytesPerRow);
      if (room == 0 && filled.rows > 0) {
        runs.emplace_back();
        filled = {};
        continue;
      }
      const auto end =
          rest.rows.begin + static_cast<std::uint32_t>(std::clamp<std::uint64_t>(room, 1, rest.rows.size()));
      filled +=
          runs.back().emplace_back(Slice{rest.piece, {std::exchange(rest.rows.begin, end), end}}).size();
    }
  }
  return runs;
}

Slice PieceStore::keep(const Table& table, std::span<const std::uint32_t> rows) {
  const auto copy = rows.size() == table.rows ? table : copyRows(table, rows);
  const auto decodedBytes = copy.decodedBytes();
  // What a column costs however few its rows.
  constexpr std::size_t kColumnBytes = 512;
  const PileSize held{copy.rows, decodedBytes + (kColumnBytes * copy.columns.size())};
  auto& memory = context_.work.memory;

  std::unique_lock lock(mutex_);
  if ((inMemory_ + held).fits(allowance_)) {
    inMemory_ += held;
    return describePiece(copy, decodedBytes,
                         [copy, charge = std::make_shared<Reservation>(memory, "Ingestion", held.bytes)] {
                           return Table(copy);
                         });
  }
  lock.unlock();
  const auto encoded = encodeSpilled(copy);
  lock.lock();
  const auto open = [file = pendingFile_, offset = pending_.size(), size = encoded.size()] {
    return openSpilled(file->slice(offset, size));
  };
  const auto fileBytes = std::min(context_.memoryShare() / 4, kMaxPendingBytes);
  pending_.reserve(2 * fileBytes);
  pending_ += encoded;
  if (pending_.size() > fileBytes) {
    writePending(std::move(lock));
  }
  return describePiece(copy, decodedBytes, open);
}

void PieceStore::flush() {
  writePending(std::unique_lock(mutex_));
}

void PieceStore::writePending(std::unique_lock<std::mutex> lock) {
  const auto bytes = std::exchange(pending_, {});
  const auto file = std::exchange(pendingFile_, std::make_shared<Blob>());
  lock.unlock();
  if (!bytes.empty()) {
    *file = spillToDisk(context_.files, context_.spillFolder, bytes);
  }
}

}  // namespace henge
