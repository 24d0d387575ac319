// The state of exactDistinct as it travels: the values themselves. Two values are the same if their texts
// are, so text that spells an integer is held as that integer.
#pragma once

#include <optional>

#include "base/bytes.hpp"

namespace henge {

/// Null unless the text is exactly how the integer prints: "7", but not "07" or "+7".
std::optional<std::int64_t> integerSpelledBy(std::string_view text);

struct DistinctValues {
  /// Ascending, as their bits.
  std::vector<std::uint64_t> integers{};
  /// In any order. They point into a dictionary, or into the state that they were read from.
  std::vector<std::string_view> texts{};

  [[nodiscard]] std::size_t size() const { return integers.size() + texts.size(); }

  void write(ByteWriter& out) const;
  /// Replaces the values. Throws Corrupt.
  void read(ByteReader& in);
};

}  // namespace henge
