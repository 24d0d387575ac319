// Turns each part of a group's key into a small number where it can, and back into a value at the end.
#pragma once

#include "base/granularity.hpp"
#include "query/aggregate/common_ids.hpp"

namespace henge {

/// One key part for the selected rows of a block.
struct KeyCodes {
  /// Each is below the coder's radix.
  Buffer<std::uint32_t> digits{};
  /// Only from a wide coder.
  Buffer<std::uint64_t> words{};
  /// As in Vector.
  Buffer<std::uint32_t> rowEnds{};
  /// If set, the digit of every row, and the arrays are empty.
  std::optional<std::uint32_t> constant{};
};

/// Knows the key's column in every table of the query. Immutable, so safe to share between threads.
class KeyCoder {
 public:
  virtual ~KeyCoder() = default;

  [[nodiscard]] virtual std::uint64_t radix() const = 0;
  /// Whether values need a whole word besides their digit.
  [[nodiscard]] virtual bool isWide() const { return false; }

  [[nodiscard]] virtual KeyCodes encode(std::size_t table, const Selection& selection) const = 0;
  [[nodiscard]] virtual ColumnPtr decode(KeyCodes codes) const = 0;
};

using KeyCoderPtr = std::unique_ptr<const KeyCoder>;

// Each takes a column for each table, of which there is at least one.
KeyCoderPtr makeTextCoder(std::vector<ColumnPtr> columns, CommonIds ids);
KeyCoderPtr makeNumberCoder(std::vector<ColumnPtr> columns);
/// Decodes to the start of the bucket. No selected row lies outside `extent`.
KeyCoderPtr makeBucketCoder(std::vector<ColumnPtr> times, const Granularity& granularity, Interval extent);

}  // namespace henge
