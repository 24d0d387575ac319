// Where the partitions, peers and frames of a window's sorted rows lie.
#pragma once

#include "query/plan/window_spec.hpp"

namespace henge {

/// Covers the table's rows with the runs that are equal in those columns.
std::vector<Range> runsOf(const Table& table, std::span<const std::string> columns);

/// Whole partitions, one after another.
class Partitions {
 public:
  /// What it, and the work of one function, may take for each row.
  static constexpr std::size_t kBytesPerRow = 96;

  /// `window` must outlive it.
  Partitions(const Window& window, Table table);

  [[nodiscard]] const Table& table() const { return table_; }
  [[nodiscard]] const std::vector<Range>& ranges() const { return ranges_; }
  /// The rows of its partition that sort as it does.
  [[nodiscard]] Range peersOf(std::uint32_t row) const { return peers_[row]; }

  /// One for each row. Neither edge ever moves back from one row to the next.
  [[nodiscard]] std::vector<Range> frames(const WindowFrame& frame) const;

 private:
  /// One of Range's members.
  using Edge = std::uint32_t Range::*;

  void placeByRows(std::span<Range> frames, Edge edge, std::int64_t offset) const;
  void placeByDistance(std::span<Range> frames, Edge edge, const Value& offset) const;

  const Window& window_;
  Table table_;
  std::vector<Range> ranges_;
  std::vector<Range> peers_;
};

}  // namespace henge
