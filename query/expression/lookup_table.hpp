// A lookup's keys and values, searched in place in one blob, so that it is shared and sent without
// rebuilding.
#pragma once

#include <map>

#include "query/expression/expr.hpp"

namespace henge {

class LookupTable {
 public:
  using Entries = std::map<std::string, std::optional<std::string>>;

  static Blob encode(const Entries& entries);

  explicit LookupTable(Blob encoded);
  /// Throws InvalidInput for a named lookup that has been given no data.
  static LookupTable of(const Expr& lookup);

  /// Entries are numbered by ascending key.
  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view key) const;
  [[nodiscard]] std::string_view keyAt(std::uint32_t entry) const;
  [[nodiscard]] std::optional<std::string_view> valueAt(std::uint32_t entry) const;

 private:
  [[nodiscard]] ByteReader readerAt(std::uint32_t entry) const;

  Blob encoded_;
  std::uint32_t size_;
};

}  // namespace henge
