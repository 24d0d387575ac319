// Pairs each row of a table with any number of partners, a bounded number of pairs at a time.
#pragma once

#include "segment/table.hpp"

namespace henge {

class FanOut {
 public:
  struct Pairs {
    /// The table's rows, each as often as it has partners here.
    Table table;
    Buffer<std::uint32_t> partners;
  };

  FanOut() = default;
  /// `partners` has a range for each row.
  FanOut(Table table, std::vector<Range> partners)
      : table_(std::move(table)), partners_(std::move(partners)) {}

  [[nodiscard]] bool done() const { return row_ == partners_.size(); }

  /// May be empty.
  Pairs next() {
    Buffer<std::uint32_t> rows;
    Buffer<std::uint32_t> partners;
    // A repeated row repeats all its multi-value cells.
    const auto bytesPerRow = (table_.decodedBytes() / partners_.size()) + 1;
    const auto most = std::clamp<std::size_t>(kPairBytes / bytesPerRow, 1, kMostPairs);
    while (!done() && rows.size() < most) {
      if (auto& left = partners_[row_]; left.size() > 0) {
        rows.push_back(row_);
        partners.push_back(left.begin++);
      }
      row_ += partners_[row_].size() == 0 ? 1 : 0;
    }
    const bool unchanged = rows.size() == table_.rows && std::ranges::adjacent_find(rows) == rows.end();
    return {unchanged ? table_ : table_.take(rows), std::move(partners)};
  }

 private:
  static constexpr std::size_t kMostPairs = 32 * std::size_t{kBlockRows};
  static constexpr std::size_t kPairBytes = 2 * kMiB;

  Table table_;
  std::vector<Range> partners_;
  std::uint32_t row_ = 0;
};

}  // namespace henge
