// Pairs each row of a table with any number of partners, a bounded number of pairs at a time.
#pragma once

#include "segment/table.hpp"

namespace henge {

struct RowPairs {
  /// Ascending.
  Buffer<std::uint32_t> rows{};
  Buffer<std::uint32_t> partners{};

  void add(std::uint32_t row, std::uint32_t partner) {
    rows.push_back(row);
    partners.push_back(partner);
  }
};

class FanOut {
 public:
  FanOut() = default;
  /// `partners` has a range for each row.
  FanOut(Table table, std::vector<Range> partners)
      : table_(std::move(table)), partners_(std::move(partners)) {}

  [[nodiscard]] const Table& table() const { return table_; }
  /// How many rows have had all their partners.
  [[nodiscard]] std::uint32_t rowsDone() const { return row_; }
  [[nodiscard]] bool done() const { return row_ == partners_.size(); }

  /// May be empty.
  RowPairs nextPairs() {
    RowPairs pairs;
    // A repeated row repeats all its multi-value cells.
    const auto bytesPerRow = (table_.decodedBytes() / partners_.size()) + 1;
    const auto most = std::clamp<std::size_t>(kPairBytes / bytesPerRow, 1, kMostPairs);
    while (!done() && pairs.rows.size() < most) {
      if (auto& left = partners_[row_]; left.size() > 0) {
        pairs.add(row_, left.begin++);
      }
      row_ += partners_[row_].size() == 0 ? 1 : 0;
    }
    return pairs;
  }

  /// Those rows, which ascend but may repeat.
  [[nodiscard]] Table take(std::span<const std::uint32_t> rows) const {
    const bool unchanged = rows.size() == table_.rows && std::ranges::adjacent_find(rows) == rows.end();
    return unchanged ? table_ : table_.take(rows);
  }

 private:
  static constexpr std::size_t kMostPairs = 32 * std::size_t{kBlockRows};
  static constexpr std::size_t kPairBytes = 2 * kMiB;

  Table table_;
  std::vector<Range> partners_;
  std::uint32_t row_ = 0;
};

}  // namespace henge
