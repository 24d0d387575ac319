// Rows that wait to be merged, as a list of pieces that are decoded only when their turn comes.
#pragma once

#include <mutex>

#include "ingest/context.hpp"
#include "segment/table.hpp"

namespace henge {

/// Those rows, with dictionaries of only the values that they use.
Table copyRows(const Table& table, std::span<const std::uint32_t> rows);

/// What merging some rows takes.
struct PileSize {
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;

  PileSize& operator+=(const PileSize& other) { return *this = {rows + other.rows, bytes + other.bytes}; }
  friend PileSize operator+(PileSize left, const PileSize& right) { return left += right; }

  /// How many shares it takes for none to pass the limit.
  [[nodiscard]] std::uint64_t sharesOf(const PileSize& limit) const;
  [[nodiscard]] bool fits(const PileSize& limit) const { return sharesOf(limit) <= 1; }
};

/// Some rows, sorted by time.
struct Piece {
  std::size_t rows = 0;
  /// To decode and sort one.
  std::size_t bytesPerRow = 0;
  Interval extent;
  std::function<Table()> open;
};

struct Slice {
  std::shared_ptr<const Piece> piece;
  Range rows;

  [[nodiscard]] PileSize size() const { return {rows.size(), rows.size() * piece->bytesPerRow}; }
  [[nodiscard]] Table read() const;
};

/// In the order that the rows came, which breaks ties.
using Pile = std::vector<Slice>;

/// All of a table that stays where it is.
Slice sliceOf(const Table& table, std::size_t decodedBytes);

PileSize sizeOf(const Pile& pile);

/// Into runs of about equal size that each fit the limit.
std::vector<Pile> chop(const Pile& pile, const PileSize& limit);

/// Keeps pieces in memory up to an allowance, and the rest in files without a name. Thread-safe.
class PieceStore {
 public:
  PieceStore(const IngestContext& context, const PileSize& allowance)
      : context_(context), allowance_(allowance) {}

  /// Those rows of a table, ascending by time. They cannot be read before the next flush.
  Slice keep(const Table& table, std::span<const std::uint32_t> rows);
  void flush();

 private:
  void writePending(std::unique_lock<std::mutex> lock);

  const IngestContext& context_;
  PileSize allowance_;
  std::mutex mutex_;
  PileSize inMemory_;
  /// Small pieces share a file, since a process can map only so many.
  std::string pending_;
  std::shared_ptr<Blob> pendingFile_ = std::make_shared<Blob>();
};

}  // namespace henge
